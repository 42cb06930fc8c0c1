//! The order, the dominator tree and the loop forest of a driver's graph, block by block.

use super::FlatCfg;
use crate::error::Result;
use crate::graph::{Block, Dominators, Flow, Loop, Loops};
use crate::mem::{Region, Table};

/// Each answer is an item of the array of the same name in `tepui_cfg_tables`, for a number below `block_count`.
pub struct Forest<'a> {
    flow: Flow<'a>,
    dominators: Dominators<'a>,
    loops: Loops<'a>,
    depths: Table<'a, Loop, u32>,
}

impl<'a> Forest<'a> {
    pub fn new(cfg: &FlatCfg, region: Region<'a>) -> Result<Self> {
        let flow = Flow::new(cfg, region)?;
        let dominators = Dominators::new(&flow, region)?;
        let loops = Loops::new(&flow, &dominators, region)?;
        let mut depths: Table<Loop, u32> = Table::with_capacity(region, loops.count())?;
        for current in loops.all() {
            depths.add(loops.parent(current).map_or(1, |parent| depths[parent] + 1))?;
        }
        Ok(Self { flow, dominators, loops, depths })
    }

    pub fn block_count(&self) -> usize {
        self.flow.block_count()
    }

    pub fn is_reducible(&self) -> bool {
        self.loops.is_reducible()
    }

    pub fn order(&self, position: u32) -> u32 {
        self.flow.order.get(position as usize).unwrap_or(&Block::NONE).0
    }

    pub fn immediate_dominator(&self, block: u32) -> u32 {
        self.dominators.parent(Block(block)).unwrap_or(Block::NONE).0
    }

    pub fn subtree_start(&self, block: u32) -> u32 {
        self.dominators.subtree(Block(block)).start
    }

    pub fn subtree_end(&self, block: u32) -> u32 {
        self.dominators.subtree(Block(block)).end
    }

    pub fn loop_header(&self, block: u32) -> u32 {
        self.header_of(self.loops.innermost(Block(block)))
    }

    pub fn loop_parent(&self, block: u32) -> u32 {
        self.header_of(self.loops.headed_by(Block(block)).and_then(|own| self.loops.parent(own)))
    }

    pub fn loop_depth(&self, block: u32) -> u32 {
        self.loops.innermost(Block(block)).map_or(0, |innermost| self.depths[innermost])
    }

    fn header_of(&self, found: Option<Loop>) -> u32 {
        found.map_or(Block::NONE, |it| self.loops.header(it)).0
    }
}
