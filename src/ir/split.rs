//! Splits a block, so that new control flow can go in its middle.

use super::{Edge, Function, List, Node, Value};
use crate::cause::Result;
use crate::graph::Block;
use crate::op::Op;

impl Function<'_> {
    /// Moves `first` and what follows it to the empty block `tail`, and returns the block that is left open.
    ///
    /// The instructions after `first` do not learn their new block. So split from the last place to the first,
    /// and then call `claim_all`.
    pub fn split_before(&mut self, first: Value, tail: Block) -> Result<Block> {
        if self[self[first].block].is_loop_header() {
            self.empty_loop_header(self[first].block)?;
        }
        let head = self[first].block;
        self.move_tail(head, first, tail);
        self.move_merge(head, tail);
        self[first].block = tail;
        if head == Self::ENTRY {
            self.take_back_variables(tail);
        }
        Ok(head)
    }

    /// A variable may stand anywhere in the first block, but in no other.
    fn take_back_variables(&mut self, tail: Block) {
        let mut next = self[tail].first;
        while let Some(node) = self.nodes.get(next) {
            let value = core::mem::replace(&mut next, node.next());
            if self.is_variable(value) {
                self[value].block = tail;
                self.unlink(value);
                self.insert(value, Self::ENTRY, self[Self::ENTRY].first);
            }
        }
    }

    pub fn claim_all(&mut self) {
        self.blocks.keys().for_each(|block| self.claim(block, self[block].first));
    }

    /// Leaves a loop's header with only a jump, to a new block that has its code.
    pub fn empty_loop_header(&mut self, header: Block) -> Result {
        let body = self.add_block()?;
        self.move_tail(header, self[header].first, body);
        self.claim(body, self[body].first);
        self.jump(header, body, List::EMPTY)?;
        if self[header].continue_target == header && self.outgoing(body).any(|edge| self[edge].to == header) {
            // Otherwise all that is added would lie in the continue construct.
            let (latch, mut args) = (self.add_block()?, List::EMPTY);
            for edge in self.outgoing(body) {
                if self[edge].to == header {
                    (self[edge].to, args) = (latch, core::mem::take(&mut self[edge].args));
                }
            }
            self.jump(latch, header, args)?;
            self[header].continue_target = latch;
        }
        // A loop's header may branch two ways into the loop. Another block needs a merge for that.
        let exits = [self[header].merge, self[header].continue_target];
        if self.outgoing(body).filter(|&edge| !exits.contains(&self[edge].to)).count() == 2 {
            self[body].merge = self.add_block()?;
        }
        Ok(())
    }

    /// Puts an empty block on an edge, and returns it.
    pub fn split_edge(&mut self, edge: Edge) -> Result<Block> {
        let (block, args) = (self.add_block()?, core::mem::take(&mut self[edge].args));
        let target = core::mem::replace(&mut self[edge].to, block);
        self.jump(block, target, args).map(|_| block)
    }

    /// A new block with parameters like those of `target`, which hands them on to it.
    pub fn add_passage(&mut self, target: Block) -> Result<Block> {
        let passage = self.add_block()?;
        let args = self.copy_params(target, passage)?;
        self.jump(passage, target, args).map(|_| passage)
    }

    /// Gives `block` more parameters, like those of `like`, and returns them as a list of arguments.
    pub fn copy_params(&mut self, like: Block, block: Block) -> Result<List> {
        let count = self[like].params.len;
        for at in self[like].params.range() {
            self.push_param(block, Node::new(Op::Param, self[self.pool[at]].ty))?;
        }
        self.lengthened(List { start: self[block].params.range().end as u32 - count, len: count }, 0)
    }
}
