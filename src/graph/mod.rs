//! Algorithms on a bare control-flow graph. They see an IR only through [`Cfg`].

mod dominators;
mod flow;
mod loops;
pub(crate) mod plan;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use dominators::Dominators;
pub(crate) use flow::{Flow, Predecessor};
pub(crate) use loops::{Loop, Loops};

use crate::mem::handle;

handle! {
    /// A basic block, numbered within its function.
    pub(crate) struct Block
}

/// A control-flow graph. Blocks may be unreachable, and edges may be parallel.
pub(crate) trait Cfg {
    /// Every block's number is below this.
    fn block_count(&self) -> usize;

    fn entry(&self) -> Block;

    fn successor_count(&self, block: Block) -> usize;

    /// A two-way branch has its true edge first, and a switch its default.
    fn successor(&self, block: Block, index: usize) -> Block;

    /// Whether the block ends in a switch, which may have just two successors.
    fn is_switch(&self, block: Block) -> bool {
        self.successor_count(block) > 2
    }

    /// The block that the input says follows the loop headed by `header`. It is a hint, and may be nonsense.
    fn loop_merge(&self, _header: Block) -> Option<Block> {
        None
    }

    /// The block that must follow the loop, if or switch of `header`. A plan obeys it, or fails.
    fn given_merge(&self, _header: Block) -> Option<Block> {
        None
    }

    /// The block that must end each iteration of a loop at `header`. A plan obeys it, or fails.
    fn given_continue(&self, _header: Block) -> Option<Block> {
        None
    }
}
