//! Which values stay the same throughout a loop, so that computing them once before it would do.
//!
//! Each node gets a home: the last block, of those that dominate it, that gives it anything new. For an operation
//! that is the deepest of its operands' homes. The value is invariant in the loops that do not hold its home.
//! Homes are kept, so all queries together take linear time.

use super::Ssa;
use super::facts::Fact;
use super::graph::Graph;
use super::node::{Input, NodeId, Rule};
use crate::cause::{Cause, Result, require};
use crate::graph::{Block, Loop};
use crate::mem::Table;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Unseen,
    /// Its operands are being looked at, for this node.
    WantedBy(NodeId),
    In(Block),
}

pub(super) type Homes<'a> = Table<'a, NodeId, Home>;

impl<S: Ssa> Graph<'_, '_, S> {
    /// Unlike `is_invariant`, which counting relies on, this passes an undefined result: one choice would do for it.
    /// An undefined operand does not pass, since it may stand for a value that a driver has withdrawn.
    pub fn can_be_hoisted(&mut self, homes: &mut Homes, of: Loop, value: Input) -> Result<bool> {
        if self.inside(of, value).is_none() {
            return Ok(value != Fact::UNDEFINED.into());
        }
        let home = self.home(homes, NodeId(value.0))?;
        Ok(!self.control.loops.contains(of, home))
    }

    fn home(&mut self, homes: &mut Homes, start: NodeId) -> Result<Block> {
        let (mut id, mut user) = (start, NodeId::NONE);
        'nodes: loop {
            homes.resize(self.store.nodes.len(), Home::Unseen)?;
            match homes[id] {
                Home::In(block) => return Ok(block),
                Home::WantedBy(earlier) => user = earlier,
                Home::Unseen => homes[id] = Home::WantedBy(user),
            }
            let node = self.store.nodes[id];
            let (mut home, places) = match node.rule {
                Rule::Operation(..) => (self.ssa.entry(), 0..node.arity.into()),
                // A phi with one source is a copy.
                Rule::Join if node.inputs[0] == Fact::EMPTY.into() && self.has_one_way_in(node.block) => {
                    (self.ssa.entry(), 1..2)
                }
                Rule::Leaf => {
                    (node.inputs[0].as_lane().and_then(|lane| self.ssa.fixed_in(lane)).unwrap_or(node.block), 0..0)
                }
                _ => (node.block, 0..0),
            };
            for place in places {
                let operand = self.operand(id, place)?;
                if operand == Fact::UNDEFINED.into() {
                    home = node.block;
                }
                let Some(operand) = operand.as_node() else { continue };
                match homes.get(operand).unwrap_or(&Home::Unseen) {
                    &Home::In(block) if self.control.number(block) > self.control.number(home) => home = block,
                    Home::In(_) => {}
                    seen => {
                        require(*seen == Home::Unseen, Cause::CycleOfValues)?;
                        (user, id) = (id, operand);
                        continue 'nodes;
                    }
                }
            }
            homes[id] = Home::In(home);
            let Some(next) = user.some() else { return Ok(home) };
            id = next;
        }
    }

    fn has_one_way_in(&self, block: Block) -> bool {
        self.control.flow.predecessors(block).len() == 1
    }
}
