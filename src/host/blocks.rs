//! What reading a driver's values needs of its graph: the edges into each block, and dominance.
//!
//! The analysis has both, but is borrowed while it asks for values. So this is a copy.

use crate::analysis::Control;
use crate::error::{Error, Result};
use crate::graph::{Block, Cfg, Predecessor};
use crate::mem::{Handle, Region, Table, Vec};

#[derive(Clone, Copy)]
struct Row {
    /// Its run of the dominator tree's preorder, which is empty if it cannot be reached.
    first_below: u32,
    end_below: u32,
    first_predecessor: u32,
    first_successor: u32,
}

pub(super) struct Blocks<'a> {
    /// With one more for the ends.
    rows: Table<'a, Block, Row>,
    predecessors: Vec<'a, Predecessor>,
    /// For each edge, its place among its target's predecessors.
    ranks: Vec<'a, u32>,
}

impl<'a> Blocks<'a> {
    pub fn empty(region: Region<'a>) -> Self {
        Self { rows: Table::new(region), predecessors: Vec::new(region), ranks: Vec::new(region) }
    }

    pub fn fill(&mut self, cfg: &impl Cfg, control: &Control) -> Result {
        let blocks = (0..cfg.block_count()).map(Block::new);
        let edges = blocks.clone().map(|block| cfg.successor_count(block)).sum();
        self.rows.reserve_exact(blocks.len() + 1)?;
        self.predecessors.reserve_exact(edges)?;
        self.ranks.reserve_exact(edges)?;
        self.ranks.resize(edges, 0)?;
        let mut row = Row { first_below: 0, end_below: 0, first_predecessor: 0, first_successor: 0 };
        for block in blocks.clone() {
            let below = if control.flow.is_reachable(block) { control.dominators.subtree(block) } else { 0..0 };
            self.rows.add(Row { first_below: below.start, end_below: below.end, ..row })?;
            self.predecessors.extend_from_slice(control.flow.predecessors(block))?;
            row.first_predecessor = self.predecessors.len() as u32;
            row.first_successor += cfg.successor_count(block) as u32;
        }
        self.rows.add(row)?;
        for (rank, edge) in blocks.flat_map(|block| (0..).zip(control.flow.predecessors(block))) {
            self.ranks[(self.rows[edge.block].first_successor + edge.index) as usize] = rank;
        }
        Ok(())
    }

    pub fn edge_count(&self) -> usize {
        self.ranks.len()
    }

    #[inline]
    pub fn check(&self, block: u32) -> Result<Block> {
        match (block as usize) < self.rows.len() - 1 {
            true => Ok(Block(block)),
            false => Err(Error::invalid("its block, {}, is not below the count of blocks").with(block)),
        }
    }

    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        let [start, end] = [block, Block(block.0 + 1)].map(|it| self.rows[it].first_predecessor as usize);
        &self.predecessors[start..end]
    }

    pub fn rank(&self, edge: Predecessor) -> u32 {
        self.ranks[(self.rows[edge.block].first_successor + edge.index) as usize]
    }

    /// Whether a block may use what another defines. Anything goes in code that never runs.
    #[inline]
    pub fn can_use(&self, user: Block, definition: Block) -> bool {
        let (user, definition) = (&self.rows[user], &self.rows[definition]);
        (definition.first_below..definition.end_below).contains(&user.first_below) || user.end_below == 0
    }
}
