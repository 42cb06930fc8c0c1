//! Algorithms on a bare control-flow graph. They see an IR only through [`Cfg`].

mod dominators;
mod flow;
mod loops;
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
}
