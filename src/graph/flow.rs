//! The depth-first orders and the predecessors of a graph, over its reachable blocks.

use super::{Block, Cfg};
use crate::cause::Result;
use crate::mem::{Handle, Region, Stack, Table, Vec};

/// The source of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predecessor {
    pub block: Block,
    /// Which of that block's successors the edge is.
    pub index: u32,
}

/// What one depth-first search finds. It depends on the order of successors, never on block numbers.
pub(crate) struct Flow<'a> {
    /// The reachable blocks in reverse postorder. Where that leaves a choice, a first successor comes first.
    pub order: Vec<'a, Block>,
    /// The reachable blocks in preorder, each with its parent's place in this list.
    pub(super) preorder: Vec<'a, (Block, u32)>,
    positions: Table<'a, Block, u32>,
    /// Where each block's predecessors start, and one more entry for the end.
    starts: Vec<'a, u32>,
    predecessors: Vec<'a, Predecessor>,
}

const UNREACHED: u32 = u32::MAX;

impl<'a> Flow<'a> {
    pub fn new(cfg: &impl Cfg, region: Region<'a>) -> Result<Self> {
        let count = cfg.block_count();
        let mut flow = Self {
            order: Vec::with_capacity(region, count)?,
            preorder: Vec::with_capacity(region, count)?,
            positions: Table::filled(region, count, UNREACHED)?,
            starts: Vec::filled(region, count + 1, 0)?,
            predecessors: Vec::new(region),
        };
        flow.search(cfg, region)?;
        let mut total = 0;
        for start in flow.starts.iter_mut() {
            total += *start;
            *start = total;
        }
        flow.predecessors = Vec::filled(region, total as usize, Predecessor { block: Block::NONE, index: 0 })?;
        for (position, &block) in flow.order.iter().enumerate().rev() {
            flow.positions[block] = position as u32;
            for index in (0..cfg.successor_count(block)).rev() {
                let start = &mut flow.starts[cfg.successor(block, index).index()];
                *start -= 1;
                flow.predecessors[*start as usize] = Predecessor { block, index: index as u32 };
            }
        }
        Ok(flow)
    }

    /// Fills in both orders, and leaves each block's number of predecessors in `starts`.
    fn search(&mut self, cfg: &impl Cfg, region: Region<'a>) -> Result {
        // A block, its preorder number, and how many of its successors are left.
        let mut path: Stack<(Block, u32, u32)> = Stack::new(region, cfg.block_count())?;
        let entry = cfg.entry();
        self.positions[entry] = 0;
        self.preorder.push((entry, 0))?;
        path.push((entry, 0, cfg.successor_count(entry) as u32))?;
        while let Some((block, number, left)) = path.last_mut() {
            if *left == 0 {
                self.order.push(*block)?;
                path.pop();
                continue;
            }
            *left -= 1;
            let (next, parent) = (cfg.successor(*block, *left as usize), *number);
            self.starts[next.index()] += 1;
            if self.positions[next] == UNREACHED {
                self.positions[next] = 0;
                path.push((next, self.preorder.len() as u32, cfg.successor_count(next) as u32))?;
                self.preorder.push((next, parent))?;
            }
        }
        self.order.reverse();
        Ok(())
    }

    /// Every block's number is below this.
    pub fn block_count(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions[block] != UNREACHED
    }

    /// The block's place in `order`.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block]
    }

    /// The edges into `block` from reachable blocks, with their sources in `order`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}
