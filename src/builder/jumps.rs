//! What concerns edges: terminators, merge instructions and phis.

use super::Builder;
use super::draft::Source;
use super::instruction::needs_type;
use crate::error::{Error, Result, require};
use crate::graph::Block;
use crate::ir::{Function, List, Type, Value};
use crate::mem::{Vec, sort_by_key};
use crate::op::spv::opcode;
use crate::op::{Grammar, Kind, Op};

const WRONG_COUNT: Error = Error::invalid("the instruction has the wrong number of operands");

impl Builder<'_> {
    /// Adds a phi to a block of the cursor's function, before or after the block has its edges.
    ///
    /// By the end it needs a source for each reachable block that leads there.
    pub fn phi(&mut self, block: u32, ty: u32) -> u32 {
        self.step(|builder| Ok(builder.add_phi(builder.label(block)?, builder.ty(ty)?)?.0))
    }

    /// Gives a phi, new or old, the value that it has on coming from `block`. The edge may come later.
    pub fn phi_source(&mut self, phi: u32, block: u32, value: u32) {
        self.act(|builder| builder.add_source(phi, block, value));
    }

    fn add_phi(&mut self, block: Block, ty: Type) -> Result<Value> {
        require(block != Function::ENTRY, "a function's first block can have no phi")?;
        require(self.module.globals.is_value_type(ty), "a phi needs the type of a value")?;
        let phi = self.function_mut()?.create_param(block, ty)?;
        Ok(self.draft_mut()?.phis.push(phi).map(|()| phi)?)
    }

    fn add_source(&mut self, phi: u32, block: u32, value: u32) -> Result {
        let (node, block, value) = (self.function()?[self.local(phi)?], self.label(block)?, self.id(value)?);
        if node.op != Op::Param || node.block == Function::ENTRY {
            return Err(Error::argument("value {} is no phi").with(phi));
        }
        require(self.type_of_operand(value) == node.ty, "a phi is given a value of another type")?;
        let source = Source { phi: Value(phi), value, block, terminator: self.terminator(block)? };
        Ok(self.draft_mut()?.sources.push(source)?)
    }

    pub(super) fn add_phi_with_sources(&mut self, ty: Type, words: &[u32]) -> Result<Value> {
        let (sources, []) = words.as_chunks() else { return Err(WRONG_COUNT) };
        let ty = match (ty.some(), sources) {
            (Some(ty), _) => ty,
            (None, &[[value, _], ..]) => self.type_of_operand(self.id(value)?),
            (None, []) => return Err(needs_type(opcode::PHI)),
        };
        let phi = self.add_phi(self.position()?.block, ty)?;
        sources.iter().try_for_each(|&[value, block]| self.add_source(phi.0, block, value)).map(|()| phi)
    }

    /// `control` is empty, for this to use.
    pub(super) fn add_merge(&mut self, opcode: u16, words: &[u32], control: &mut Vec<Value>) -> Result<Value> {
        let (labels, rest) =
            words.split_at_checked(1 + usize::from(opcode == opcode::LOOP_MERGE)).ok_or(WRONG_COUNT)?;
        let mut slots = Grammar::of(opcode)?.slots();
        labels.iter().try_for_each(|_| slots.expect().map(|_| ()))?;
        self.decode(slots, rest, control)?;
        let merge = self.label(labels[0])?;
        let continue_target = labels.get(1).map_or(Ok(Block::NONE), |&label| self.label(label))?;
        self.make_header(merge, continue_target, if rest == [0] { &[] } else { control }).map(|()| Value::NONE)
    }

    /// Makes the cursor's block the header of a construct.
    pub(super) fn make_header(&mut self, merge: Block, continue_target: Block, control: &[Value]) -> Result {
        if continue_target == Block::NONE {
            self.leave_loop_header()?;
        }
        let (block, function) = (self.end_position()?, self.function_mut()?);
        require(!function[block].is_header(), "a block has two merge instructions")?;
        let control = List::new(&mut function.pool, control)?;
        let header = &mut function[block];
        (header.merge, header.continue_target, header.control) = (merge, continue_target, control);
        Ok(())
    }

    /// `operands` is empty, for this to use.
    pub(super) fn add_branch(&mut self, opcode: u16, words: &[u32], operands: &mut Vec<Value>) -> Result<Value> {
        match (opcode, words) {
            (opcode::BRANCH, &[target]) => self.terminate(Op::Jump, &[], &[self.label(target)?]),
            (opcode::BRANCH_CONDITIONAL, &[condition, if_true, if_false, ref weights @ ..]) => {
                operands.push(self.id(condition)?)?;
                weights.iter().try_for_each(|&weight| operands.push(self.module.globals.literal(weight)?))?;
                self.terminate(Op::Branch, operands, &[self.label(if_true)?, self.label(if_false)?])
            }
            (opcode::SWITCH, &[selector, default, ref cases @ ..]) => {
                self.add_switch(self.id(selector)?, self.label(default)?, cases, operands)
            }
            _ => Err(WRONG_COUNT),
        }
    }

    fn add_switch(
        &mut self,
        selector: Value,
        default: Block,
        cases: &[u32],
        operands: &mut Vec<Value>,
    ) -> Result<Value> {
        let scalar = self.module.globals.shape(self.type_of_operand(selector)).map(|shape| shape.scalar);
        let scalar = scalar.filter(|it| it.kind == Kind::Int).ok_or(Error::invalid("a switch needs an integer"))?;
        let (cases, scratch) = (cases.chunks_exact(if scalar.bits > 32 { 3 } else { 2 }), self.module.arena.scratch());
        require(cases.remainder().is_empty(), "a switch's cases do not fit the width of its selector")?;
        let (mut targets, mut values) = (Vec::filled(scratch, 1 + cases.len(), default)?, Vec::new(scratch));
        operands.push(selector)?;
        for (case, target) in cases.zip(&mut targets[1..]) {
            let bits = (u64::from(case[0]) | u64::from(case[1]) << 32) & scalar.mask();
            let globals = &mut self.module.globals;
            operands.extend([globals.literal(bits as u32)?, globals.literal((bits >> 32) as u32)?])?;
            values.push(bits)?;
            *target = self.label(case[case.len() - 1])?;
        }
        sort_by_key(&mut values, |&bits| bits);
        require(values.windows(2).all(|pair| pair[0] != pair[1]), "a switch has two cases for one value")?;
        self.terminate(Op::Switch, operands, &targets)
    }

    /// Ends the cursor's block. The edges get their arguments when the builder finishes.
    pub(super) fn terminate(&mut self, op: Op, operands: &[Value], targets: &[Block]) -> Result<Value> {
        if !matches!(op, Op::Jump | Op::Branch) {
            self.leave_loop_header()?;
        }
        require(!targets.contains(&Function::ENTRY), "a branch leads to the function's first block")?;
        let (block, location) = (self.end_position()?, self.position()?.location);
        let function = self.function_mut()?;
        let is_selection = function[block].is_header() && !function[block].is_loop_header();
        require(
            !is_selection || matches!(op, Op::Branch | Op::Switch),
            "a selection merge needs a branch or a switch",
        )?;
        let terminator = function.terminate(block, op, operands)?;
        function[terminator].location = location;
        for &target in targets {
            let args = function.lengthened(List::EMPTY, function[target].params.len)?;
            function.add_edge(block, target, args)?;
        }
        self.check_types(terminator).map(|()| terminator)
    }

    /// The cursor's block, if the cursor is at its open end.
    fn end_position(&self) -> Result<Block> {
        let position = self.open_position()?;
        if position.next != Value::NONE {
            return Err(
                Error::invalid("code would follow a jump: block {} goes on after the cursor").with(position.block.0)
            );
        }
        Ok(position.block)
    }

    /// A loop's header can head nothing else, and must lead on. So at its open end, this starts another block.
    fn leave_loop_header(&mut self) -> Result {
        if !self.function()?[self.end_position()?].is_loop_header() {
            return Ok(());
        }
        let (header, body) = (self.position()?.block, self.add_block(self.nest()?)?);
        let location = self.position()?.location;
        let function = self.function_mut()?;
        function.jump(header, body, List::EMPTY)?;
        let jump = function[header].last;
        function[jump].location = location;
        self.enter(body)
    }
}
