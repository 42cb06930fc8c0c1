//! Bare graphs for tests.

use std::vec;
use std::vec::Vec;

use super::{Block, Cfg};
use crate::mem::Handle;
use crate::testing::Rng;

/// Ifs in a row; overlapping ifs; deep loops that are left many at a time; near jumps; and jumps to anywhere.
pub(crate) const SHAPES: [&str; 5] = ["diamonds", "ladder", "nest", "local", "tangle"];

/// The successors of each block. Block 0 is the entry.
pub(crate) struct Lists(pub Vec<Vec<usize>>);

impl Lists {
    pub fn random(rng: &mut Rng, count: usize) -> Self {
        Self((0..count).map(|_| (0..rng.pick(&[0, 1, 1, 2, 2, 2, 2, 4])).map(|_| rng.below(count)).collect()).collect())
    }

    /// A chain in which each block may also jump up to `reach` blocks either way, switch, or stop.
    pub fn random_chain(rng: &mut Rng, count: usize, reach: usize) -> Self {
        let successors = |block: usize| {
            let mut near = |_| (block + rng.below(2 * reach + 1)).saturating_sub(reach).min(count - 1);
            let mut list: Vec<usize> = (0..6).map(&mut near).collect();
            list.truncate(rng.pick(&[0, 0, 1, 1, 1, 1, 2, 6]));
            if rng.below(8) > 0 && block + 1 < count {
                list.insert(rng.below(list.len() + 1), block + 1);
            }
            list
        };
        Self((0..count).map(successors).collect())
    }

    /// A graph of about `count` blocks in one of the `SHAPES`.
    pub fn shaped(shape: &str, rng: &mut Rng, count: usize) -> Self {
        let (last, depth) = (count - 1, (count - 2) / 2);
        let successors = |block: usize| match shape {
            _ if block == last => vec![],
            "diamonds" if block.is_multiple_of(3) => vec![block + 1, (block + 2).min(last)],
            "diamonds" => vec![(block / 3 * 3 + 3).min(last)],
            "ladder" => vec![(block + 2).min(last), block + 1],
            "nest" if block == 0 || block > 2 * depth => vec![block + 1],
            "nest" if block <= depth => vec![2 * depth + 1 - rng.below(block), block + 1],
            "nest" => vec![2 * depth + 1 - block, block + 1],
            "local" => vec![(block + rng.below(17)).saturating_sub(8).clamp(1, last), block + 1],
            "tangle" => vec![1 + rng.below(last), block + 1],
            _ => panic!("no shape is called {shape}"),
        };
        Self((0..count).map(successors).collect())
    }

    /// Which blocks the entry reaches without entering `removed`.
    pub fn reachable_without(&self, removed: usize) -> Vec<bool> {
        let mut seen = vec![false; self.0.len()];
        self.mark_reachable(0, removed, &mut seen);
        seen
    }

    pub fn mark_reachable(&self, start: usize, removed: usize, seen: &mut [bool]) {
        let mut work = vec![start];
        while let Some(block) = work.pop() {
            if block != removed && !core::mem::replace(&mut seen[block], true) {
                work.extend(&self.0[block]);
            }
        }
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

/// A graph that names a merge block for some of its blocks.
pub(crate) struct Hinted {
    pub graph: Lists,
    pub merges: Vec<Option<usize>>,
}

impl Hinted {
    /// `Demanding::nested`, with only the merge blocks of its loops.
    pub fn nested(rng: &mut Rng, statements: usize) -> Self {
        let Demanding { graph, merges, continues } = Demanding::nested(rng, statements);
        Self { graph, merges: continues.iter().zip(merges).map(|(latch, merge)| latch.and(merge)).collect() }
    }
}

/// A graph whose merge and continue blocks must be obeyed.
pub(crate) struct Demanding {
    pub graph: Lists,
    pub merges: Vec<Option<usize>>,
    pub continues: Vec<Option<usize>>,
}

impl Demanding {
    /// It demands nothing yet.
    pub fn new(graph: Lists) -> Self {
        Self { merges: vec![None; graph.0.len()], continues: vec![None; graph.0.len()], graph }
    }

    /// The graph of a random program of ifs, switches and loops, with `break`, `continue` and `return`.
    pub fn nested(rng: &mut Rng, statements: usize) -> Self {
        let mut program = Self::new(Lists(vec![vec![], vec![]]));
        // Code to make: its first block, what follows it, where it may jump to, and its number of statements.
        let mut work = vec![(0, 1, Jumps { breaking: None, continuing: None }, statements)];
        while let Some((first, after, jumps, size)) = work.pop() {
            if size == 0 {
                let jump = rng.pick(&[jumps.breaking, jumps.continuing, None, None, None]);
                program.graph.0[first] = if rng.below(12) == 0 { vec![] } else { vec![jump.unwrap_or(after)] };
                continue;
            }
            let (inner, merge) = (rng.below(size), program.add());
            work.push((merge, after, jumps, size - 1 - inner));
            let (left, right) = (program.add(), program.add());
            let part = rng.below(inner + 1);
            program.merges[first] = Some(merge);
            match rng.below(10) {
                0..3 => {
                    program.graph.0[first] = vec![left, merge];
                    work.push((left, merge, jumps, inner));
                }
                3..6 => {
                    program.graph.0[first] = vec![left, right];
                    work.extend([(left, merge, jumps, part), (right, merge, jumps, inner - part)]);
                }
                6 => {
                    program.graph.0[first] = vec![rng.pick(&[merge, right]), left, right, left, merge];
                    let jumps = Jumps { breaking: Some(merge), ..jumps };
                    work.extend([(left, merge, jumps, part), (right, merge, jumps, inner - part)]);
                }
                _ => {
                    let (header, latch, tests) = (right, program.add(), rng.below(4));
                    program.graph.0[first] = vec![header];
                    program.graph.0[header] = if tests < 2 { vec![left, merge] } else { vec![left] };
                    program.graph.0[latch] = if tests == 2 { vec![header, merge] } else { vec![header] };
                    program.merges.swap(first, header);
                    program.continues[header] = Some(latch);
                    work.push((left, latch, Jumps { breaking: Some(merge), continuing: Some(latch) }, inner));
                }
            }
        }
        program
    }

    fn add(&mut self) -> usize {
        self.graph.0.push(vec![]);
        self.merges.push(None);
        self.continues.push(None);
        self.merges.len() - 1
    }
}

#[derive(Clone, Copy)]
struct Jumps {
    breaking: Option<usize>,
    continuing: Option<usize>,
}

/// The methods of `Cfg` that the field `graph` answers.
macro_rules! edges_of_graph {
    () => {
        fn block_count(&self) -> usize {
            self.graph.block_count()
        }

        fn entry(&self) -> Block {
            self.graph.entry()
        }

        fn successor_count(&self, block: Block) -> usize {
            self.graph.successor_count(block)
        }

        fn successor(&self, block: Block, index: usize) -> Block {
            self.graph.successor(block, index)
        }
    };
}

impl Cfg for Hinted {
    edges_of_graph!();

    fn loop_merge(&self, header: Block) -> Option<Block> {
        self.merges[header.index()].map(Block::new)
    }
}

impl Cfg for Demanding {
    edges_of_graph!();

    fn given_merge(&self, header: Block) -> Option<Block> {
        self.merges[header.index()].map(Block::new)
    }

    fn given_continue(&self, header: Block) -> Option<Block> {
        self.continues[header.index()].map(Block::new)
    }
}
