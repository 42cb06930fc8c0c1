//! Structured control flow: ifs and loops that are pushed and popped, `break` and `continue`.
//!
//! A push in the middle of a block moves the rest of it to the construct's merge block, in time linear in that rest.

use super::Builder;
use super::draft::{Nest, Position};
use crate::error::{Error, Result, require};
use crate::graph::Block;
use crate::ir::{FunctionId, Value};
use crate::op::Op;
use crate::op::spv::loop_control;
use crate::spirv::DEEPEST_NESTING;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Then,
    Else,
    Body,
    Continuing,
}

/// One that has been pushed and not popped.
#[derive(Clone, Copy)]
pub(super) struct Construct {
    function: FunctionId,
    /// The one that is being built.
    part: Part,
    /// The start of the else arm, or of the continue construct.
    second: Block,
    /// Where the second part leads: the merge of an if, or the header of a loop.
    end: Block,
    merge: Block,
}

impl Builder<'_> {
    /// Starts an if, and its first arm. Like each push and pop, it gives the block that it ends, for a phi's source.
    pub fn push_if(&mut self, condition: u32) -> u32 {
        self.step(|builder| {
            let (condition, nest) = (builder.id(condition)?, builder.nest()?);
            let (first, second, merge) = (builder.add_block(nest)?, builder.add_block(nest)?, builder.split()?);
            builder.make_header(merge, Block::NONE, &[])?;
            builder.terminate(Op::Branch, &[condition], &[first, second])?;
            let Position { function, block, .. } = builder.position()?;
            builder.push(Construct { function, part: Part::Then, second, end: merge, merge })?;
            builder.enter(first).map(|()| block.0)
        })
    }

    /// Ends the first arm of an if and starts the other. Gives the last block of the first.
    ///
    /// Here and at a pop, the cursor must be at the end of the part that ends.
    pub fn push_else(&mut self) -> u32 {
        self.step(|builder| builder.start_second(Part::Then, "an else has no open if to belong to"))
    }

    /// Ends an if, and moves the cursor after it. Gives the last block of the else arm, which is there even if empty.
    pub fn pop_if(&mut self) -> u32 {
        self.step(|builder| {
            builder.pop(Part::Then, Part::Else, "an if is popped, but is not the innermost open construct")
        })
    }

    /// Starts a loop, and gives the block before it. The cursor is then in the header, where the counters' phis go.
    ///
    /// `control` is SPIR-V's loop control: 0, `Unroll` or `DontUnroll`.
    pub fn push_loop(&mut self, control: u32) -> u32 {
        self.step(|builder| {
            if !matches!(control, 0 | loop_control::UNROLL | loop_control::DONT_UNROLL) {
                return Err(Error::argument("the loop control is not 0, Unroll or DontUnroll"));
            }
            let (merge, header) = (builder.split()?, builder.add_block(builder.nest()?)?);
            builder.draft_mut()?.nests[header] = Some(Nest { header, is_continuing: false });
            let second = builder.add_block(Nest { header, is_continuing: true })?;
            builder.terminate(Op::Jump, &[], &[header])?;
            let Position { function, block, .. } = builder.position()?;
            builder.push(Construct { function, part: Part::Body, second, end: header, merge })?;
            builder.enter(header)?;
            builder.make_header(merge, second, (control != 0).then_some(Value::short(control as u16)).as_slice())?;
            Ok(block.0)
        })
    }

    /// Ends a loop's body and starts its continue construct. Gives the last block of the body.
    pub fn push_continue(&mut self) -> u32 {
        self.step(|builder| builder.start_second(Part::Body, "a continue construct has no open loop to belong to"))
    }

    /// Ends a loop, and moves the cursor after it. Gives the block that has the back edge.
    pub fn pop_loop(&mut self) -> u32 {
        let unbalanced = "a loop is popped, but is not the innermost open construct";
        self.step(|builder| builder.pop(Part::Body, Part::Continuing, unbalanced))
    }

    /// Leaves the innermost loop that was pushed, or that the module had. Gives the block that it ends.
    pub fn break_loop(&mut self) -> u32 {
        self.step(|builder| builder.leave_body(true))
    }

    /// Goes to the continue construct of that loop. Gives the block that it ends.
    pub fn continue_loop(&mut self) -> u32 {
        self.step(|builder| builder.leave_body(false))
    }

    fn leave_body(&mut self, is_break: bool) -> Result<u32> {
        let nest = self.nest()?;
        let header = self.function()?.blocks.get(nest.header);
        let header = header.ok_or(Error::invalid("a break or a continue is outside every loop"))?;
        require(!nest.is_continuing, "a break or a continue is in a continue construct")?;
        self.terminate(Op::Jump, &[], &[if is_break { header.merge } else { header.continue_target }])?;
        Ok(self.position()?.block.0)
    }

    /// Gives what follows the cursor to a new block, and leaves the cursor at the open end of what is left.
    fn split(&mut self) -> Result<Block> {
        let (position, nest) = (self.open_position()?, self.nest()?);
        let tail = self.add_block(nest)?;
        if position.next != Value::NONE {
            let function = self.function_mut()?;
            let block = function.split_before(position.next, tail)?;
            function.claim(tail, function[tail].first);
            self.adopt_blocks(nest)?;
            self.position = Some(Position { block, next: Value::NONE, ..position });
        }
        Ok(tail)
    }

    fn push(&mut self, construct: Construct) -> Result {
        if self.constructs.len() >= DEEPEST_NESTING as usize {
            return Err(Error::limit("constructs nest deeper than SPIR-V's limit of 1023"));
        }
        Ok(self.constructs.push(construct)?)
    }

    /// The innermost open construct, if it is in the cursor's function and at that part.
    fn innermost(&self, part: Part) -> Option<Construct> {
        let function = self.position?.function;
        self.constructs.last().copied().filter(|construct| construct.function == function && construct.part == part)
    }

    fn start_second(&mut self, first: Part, unbalanced: &'static str) -> Result<u32> {
        let construct = self.innermost(first).ok_or(Error::argument(unbalanced))?;
        let (part, target) = match first {
            Part::Then => (Part::Else, construct.merge),
            _ => (Part::Continuing, construct.second),
        };
        self.constructs.pop();
        self.constructs.push(Construct { part, ..construct })?;
        self.end_part(target, construct.second)
    }

    fn pop(&mut self, first: Part, second: Part, unbalanced: &'static str) -> Result<u32> {
        if self.innermost(second).is_none() {
            self.start_second(first, unbalanced)?;
        }
        let construct = self.constructs.pop().ok_or(Error::argument(unbalanced))?;
        self.end_part(construct.end, construct.merge)
    }

    /// Ends the cursor's block with a jump to `target`, unless it has ended, and moves on to `next`.
    fn end_part(&mut self, target: Block, next: Block) -> Result<u32> {
        let position = self.position()?;
        if self.terminator(position.block)? == Value::NONE {
            self.position = Some(Position { next: Value::NONE, ..position });
            self.terminate(Op::Jump, &[], &[target])?;
        }
        self.enter(next).map(|()| position.block.0)
    }
}
