//! Decides whether a function is structured, in one walk over its layout with a stack of constructs.
//!
//! An edge may go forward within its construct, or leave for: the merge of the innermost construct,
//! of the innermost loop, or of a switch inside that loop; that loop's continue block; or, from the
//! end of its continue construct, its header. A branch that heads no construct may have only one
//! target that is not such an exit.

use super::{BlockData, Function, Globals, List, Structure, Value};
use crate::cause::Result;
use crate::graph::Block;
use crate::mem::{Region, Stack, Table};
use crate::op::Op;

/// An open construct, or the function itself.
#[derive(Clone, Copy)]
struct Frame {
    header: Block,
    merge: Block,
    /// The header of the innermost loop, which may be this construct.
    innermost_loop: Block,
    /// The merge of the innermost switch within that loop.
    switch_merge: Block,
    /// Whether the walk has reached that loop's continue block.
    is_continuing: bool,
    /// Whether it has reached that of any open loop.
    is_in_continue: bool,
    has_back_edge: bool,
}

/// What earlier blocks have made of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Unseen,
    MergeOf(Block),
    ContinueOf(Block),
    CaseOf(Block),
    /// The target of one edge within the construct of this header.
    Within(Block),
}

struct Walk<'s> {
    roles: Table<'s, Block, Role>,
    outer: Stack<'s, Frame>,
    frame: Frame,
    verdict: Structure,
}

impl Function<'_> {
    /// Also records each block's construct, and empties the unreachable ones.
    pub(super) fn check_structure(&mut self, globals: &mut Globals, scratch: Region) -> Result<Structure> {
        let none = Block::NONE;
        let frame = Frame {
            header: none,
            merge: none,
            innermost_loop: none,
            switch_merge: none,
            is_continuing: false,
            is_in_continue: false,
            has_back_edge: false,
        };
        let headers = self.layout.iter().filter(|&&block| self[block].is_header()).count();
        let roles = Table::filled(scratch, self.blocks.len(), Role::Unseen)?;
        let mut walk = Walk { roles, outer: Stack::new(scratch, headers)?, frame, verdict: Structure::Structured };
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            if !walk.arrive(self, block) {
                return Ok(Structure::Unstructured);
            }
            if !self[block].is_reachable {
                self.empty_unreachable(globals, block, &walk.frame)?;
            }
            self[block].construct = walk.frame.header;
            if self[block].is_header() && !walk.open(self, block)? || !walk.leave(self, block) {
                return Ok(Structure::Unstructured);
            }
            self[block].is_in_continue = walk.frame.is_in_continue;
        }
        Ok(if walk.outer.is_empty() { walk.verdict } else { Structure::Unstructured })
    }

    /// Leaves only a terminator. In a continue construct that must still lead to the back edge.
    fn empty_unreachable(&mut self, globals: &mut Globals, block: Block, frame: &Frame) -> Result {
        let BlockData { first, last, params, .. } = self[block];
        let mut next = first;
        while next != last {
            let after = self[next].next();
            self.remove(next);
            next = after;
        }
        params.range().for_each(|at| self.remove(self.pool[at]));
        self[block].params = List::EMPTY;
        self[block].clear_merge();
        let target = match frame {
            Frame { is_continuing: true, .. } if frame.header == frame.innermost_loop => frame.header,
            Frame { is_in_continue: true, .. } => frame.merge,
            _ => return self.terminate(block, Op::Unreachable, &[]).map(|_| ()),
        };
        let count = if self[target].is_reachable { self[target].params.len } else { 0 };
        let edge = match self.outgoing(block).next() {
            Some(edge) if self.op(last) == Op::Jump && self[edge].to == target && self[edge].args.len == count => edge,
            _ => {
                let args = self.lengthened(List::EMPTY, count)?;
                self.jump(block, target, args)?
            }
        };
        for index in 0..count as usize {
            let param: Value = self.params(target)[index];
            self.args_mut(edge)[index] = globals.undef(self[param].ty)?;
        }
        Ok(())
    }
}

impl Walk<'_> {
    /// Closes the construct that ends at `block`. False if the block does not belong here.
    fn arrive(&mut self, function: &Function, block: Block) -> bool {
        let frame = &mut self.frame;
        match self.roles[block] {
            Role::Unseen => block == Function::ENTRY,
            Role::CaseOf(header) | Role::Within(header) => header == frame.header && !frame.has_back_edge,
            Role::ContinueOf(header) => {
                (frame.is_continuing, frame.is_in_continue) = (true, true);
                header == frame.header
            }
            Role::MergeOf(header) => {
                let is_closed = header == frame.header && function[header].is_loop_header() == frame.has_back_edge;
                is_closed && self.outer.pop().map(|outer| *frame = outer).is_some()
            }
        }
    }

    fn open(&mut self, function: &Function, header: Block) -> Result<bool> {
        let BlockData { merge, continue_target, position, .. } = function[header];
        let mut claim = |block: Block, role| {
            function[block].position > position && core::mem::replace(&mut self.roles[block], role) == Role::Unseen
        };
        self.outer.push(self.frame)?;
        self.frame = Frame { header, merge, has_back_edge: false, ..self.frame };
        let is_sound = match (continue_target.some(), function.terminator(header)) {
            (Some(target), Op::Jump | Op::Branch) => {
                (self.frame.innermost_loop, self.frame.switch_merge) = (header, Block::NONE);
                self.frame.is_continuing = target == header;
                self.frame.is_in_continue |= target == header;
                target == header || claim(target, Role::ContinueOf(header))
            }
            (None, Op::Switch) => {
                self.frame.switch_merge = merge;
                true
            }
            (None, Op::Branch) => true,
            _ => false,
        };
        Ok(is_sound && claim(merge, Role::MergeOf(header)))
    }

    /// Checks the edges out of `block`.
    fn leave(&mut self, function: &Function, block: Block) -> bool {
        let (frame, data) = (self.frame, &function[block]);
        let is_switch = function.terminator(block) == Op::Switch;
        let (loop_merge, continue_target) = match function.blocks.get(frame.innermost_loop) {
            Some(header) => (header.merge, header.continue_target),
            None => (Block::NONE, Block::NONE),
        };
        let (mut fresh, mut previous, mut breaks) = (0, Block::NONE, false);
        for target in function.outgoing(block).map(|edge| function[edge].to) {
            match self.roles[target] {
                _ if target == previous => {}
                _ if is_switch && target == frame.merge => {}
                Role::CaseOf(header) if header == frame.header && function[target].position > data.position => {}
                Role::Unseen if function[target].position > data.position => {
                    self.roles[target] = if is_switch { Role::CaseOf(block) } else { Role::Within(frame.header) };
                    fresh += 1;
                }
                _ if is_switch => return false,
                _ if target == frame.innermost_loop => {
                    if !frame.is_continuing || frame.header != target || frame.has_back_edge {
                        return false;
                    }
                    self.frame.has_back_edge = true;
                }
                _ if target == loop_merge => breaks = true,
                _ if target == frame.merge || target == frame.switch_merge => {}
                _ if target == continue_target && !frame.is_continuing => {}
                Role::Within(header) if header == frame.header && function[target].position > data.position => {
                    self.verdict = Structure::Loose;
                }
                _ => return false,
            }
            previous = target;
        }
        // Only the block with the back edge should leave a continue construct.
        if breaks && frame.is_continuing && !self.frame.has_back_edge || data.edges.len == 0 && frame.is_in_continue {
            self.verdict = Structure::Loose;
        }
        data.is_header() || !is_switch && fresh < 2
    }
}
