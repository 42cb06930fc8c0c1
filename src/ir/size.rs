//! How much room a function needs, so that tables can be sized once.

use super::Function;
use crate::cause::Result;
use crate::graph::Block;

/// How many items a piece of code takes in each of a function's tables. Sums saturate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub nodes: u32,
    pub operands: u32,
    pub blocks: u32,
    pub edges: u32,
}

impl Size {
    pub fn plus(self, other: Self) -> Self {
        Self {
            nodes: self.nodes.saturating_add(other.nodes),
            operands: self.operands.saturating_add(other.operands),
            blocks: self.blocks.saturating_add(other.blocks),
            edges: self.edges.saturating_add(other.edges),
        }
    }

    pub fn total(self) -> usize {
        self.nodes.saturating_add(self.operands) as usize
    }
}

impl Function<'_> {
    /// The layout, or for an imported function the block that holds its parameters.
    pub fn blocks_in_use(&self) -> &[Block] {
        if self.has_body() { &self.layout } else { &[Self::ENTRY] }
    }

    /// What a copy of it needs, without what has been removed.
    pub fn size(&self) -> Size {
        let mut size = Size::default();
        for &block in self.blocks_in_use() {
            let data = &self[block];
            size.blocks += 1;
            size.nodes += data.params.len;
            size.operands += data.params.len + data.control.len;
            size.edges += data.edges.len;
            self.outgoing(block).for_each(|edge| size.operands += self[edge].args.len);
            for value in self.instructions(block) {
                size.nodes += 1;
                size.operands += self[value].operands().len;
            }
        }
        size
    }

    pub fn reserve(&mut self, more: Size) -> Result {
        self.nodes.reserve_exact(more.nodes as usize)?;
        self.pool.reserve_exact(more.operands as usize)?;
        self.blocks.reserve_exact(more.blocks as usize)?;
        self.edges.reserve_exact(more.edges as usize)
    }
}
