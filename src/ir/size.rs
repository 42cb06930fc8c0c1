//! How much room a function needs, so that tables can be sized once, and how to make it less.

use super::{BlockData, Function, List, Node, Value};
use crate::cause::Result;
use crate::graph::Block;
use crate::mem::{Region, Vec};
use crate::op::Op;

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

    /// With what has been removed.
    pub fn size_of_tables(&self) -> Size {
        let [nodes, operands, blocks, edges] =
            [self.nodes.len(), self.pool.len(), self.blocks.len(), self.edges.len()].map(|len| len as u32);
        Size { nodes, operands, blocks, edges }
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

    /// Leaves in the pool only what the layout uses. What is outside the layout loses its operands.
    #[inline(never)]
    pub fn compact_pool(&mut self, scratch: Region) -> Result {
        let old = Vec::from_slice(scratch, &self.pool)?;
        self.pool.clear();
        for node in self.nodes.iter_mut() {
            if node.op != Op::Removed && self.blocks.get(node.block).is_some_and(|it| it.position != u32::MAX) {
                node.set_operands(List::new(&mut self.pool, &old[node.operands().range()])?)?;
            } else {
                *node = Node::removed(Value::NONE);
            }
        }
        for data in self.blocks.iter_mut() {
            if data.position == u32::MAX {
                *data = BlockData::EMPTY;
            }
            let edges = (**self.edges)[data.edges.range()].iter_mut().map(|edge| &mut edge.args);
            for list in edges.chain([&mut data.params, &mut data.control]).filter(|list| **list != List::EMPTY) {
                *list = List::new(&mut self.pool, &old[list.range()])?;
            }
        }
        Ok(())
    }

    pub fn reserve(&mut self, more: Size) -> Result {
        self.nodes.reserve_exact(more.nodes as usize)?;
        self.pool.reserve_exact(more.operands as usize)?;
        self.blocks.reserve_exact(more.blocks as usize)?;
        self.edges.reserve_exact(more.edges as usize)
    }
}
