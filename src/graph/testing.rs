//! Bare graphs for tests.

use std::vec;
use std::vec::Vec;

use super::{Block, Cfg};
use crate::mem::Handle;
use crate::testing::Rng;

/// The successors of each block. Block 0 is the entry.
pub(crate) struct Lists(pub Vec<Vec<usize>>);

impl Lists {
    pub fn random(rng: &mut Rng, count: usize) -> Self {
        Self((0..count).map(|_| (0..rng.pick(&[0, 1, 1, 2, 2, 2, 2, 4])).map(|_| rng.below(count)).collect()).collect())
    }

    /// Which blocks the entry reaches without entering `removed`.
    pub fn reachable_without(&self, removed: usize) -> Vec<bool> {
        let (mut seen, mut work) = (vec![false; self.0.len()], vec![0]);
        while let Some(block) = work.pop() {
            if block != removed && !core::mem::replace(&mut seen[block], true) {
                work.extend(&self.0[block]);
            }
        }
        seen
    }
}

impl Cfg for Lists {
    fn block_count(&self) -> usize {
        self.0.len()
    }

    fn entry(&self) -> Block {
        Block(0)
    }

    fn successor_count(&self, block: Block) -> usize {
        self.0[block.index()].len()
    }

    fn successor(&self, block: Block, index: usize) -> Block {
        Block::new(self.0[block.index()][index])
    }
}
