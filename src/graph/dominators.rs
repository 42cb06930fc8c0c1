//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression: O(edges log blocks).

use super::{Block, Flow};
use crate::cause::Result;
use crate::mem::{Region, Stack, Table, Vec};

#[derive(Clone, Copy)]
struct TreeNode {
    parent: Block,
    /// The block's subtree is numbered `number..number + size`. An unreachable block has size zero.
    number: u32,
    size: u32,
}

/// Which blocks lie on every path from the entry to which.
pub(crate) struct Dominators<'a> {
    tree: Table<'a, Block, TreeNode>,
}

impl<'a> Dominators<'a> {
    pub fn new(flow: &Flow, region: Region<'a>) -> Result<Self> {
        let unreachable = TreeNode { parent: Block::NONE, number: u32::MAX, size: 0 };
        let mut tree = Table::filled(region, flow.block_count(), unreachable)?;
        for (number, &(block, _)) in flow.preorder.iter().enumerate() {
            tree[block] = TreeNode { parent: Block::NONE, number: number as u32, size: 1 };
        }
        find_parents(flow, &mut tree, region)?;
        // Sum the sizes upwards. A child meanwhile notes how much of its parent's subtree follows it.
        for &block in flow.order[1..].iter().rev() {
            let TreeNode { parent, size, .. } = tree[block];
            tree[parent].size += size;
            tree[block].number = tree[parent].size - 1;
        }
        for &block in &flow.order[1..] {
            let parent = tree[tree[block].parent];
            tree[block].number = parent.number + parent.size - tree[block].number;
        }
        Ok(Self { tree })
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.tree[block].parent.some()
    }

    /// A reachable block dominates itself. An unreachable one neither dominates nor is dominated.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.tree[above];
        self.tree[below].number.wrapping_sub(above.number) < above.size
    }

    /// The numbers of the block's subtree, its own first, in a preorder that takes children in reverse postorder.
    #[inline]
    pub fn subtree(&self, block: Block) -> core::ops::Range<u32> {
        let node = &self.tree[block];
        node.number..node.number + node.size
    }
}

/// The state of one block, indexed by its preorder number, as are all the fields.
#[derive(Clone, Copy)]
struct Vertex {
    semidominator: u32,
    /// An ancestor in the search tree, which compression moves up.
    ancestor: u32,
    /// The vertex with the least semidominator from here up to, but without, `ancestor`.
    best: u32,
    dominator: u32,
    /// A list of the vertices that have this one as their semidominator. Zero ends it.
    bucket: u32,
    next_in_bucket: u32,
}

fn find_parents(flow: &Flow, tree: &mut Table<Block, TreeNode>, region: Region) -> Result {
    let count = flow.preorder.len();
    let mut vertices = Vec::with_capacity(region, count)?;
    for (number, &(_, ancestor)) in (0..).zip(flow.preorder.iter()) {
        let (semidominator, best) = (number, number);
        vertices.push(Vertex { semidominator, ancestor, best, dominator: 0, bucket: 0, next_in_bucket: 0 })?;
    }
    let mut path = Stack::new(region, count)?;
    for number in (1..count).rev() {
        let mut waiting = vertices[number].bucket as usize;
        while waiting != 0 {
            let best = least_above(&mut vertices, &mut path, waiting, number)?;
            let is_lower = (vertices[best].semidominator as usize) < number;
            vertices[waiting].dominator = if is_lower { best } else { number } as u32;
            waiting = vertices[waiting].next_in_bucket as usize;
        }
        let (block, parent) = flow.preorder[number];
        let mut semidominator = parent;
        for predecessor in flow.predecessors(block) {
            let mut source = tree[predecessor.block].number;
            if source as usize > number {
                let best = least_above(&mut vertices, &mut path, source as usize, number)?;
                source = vertices[best].semidominator;
            }
            semidominator = semidominator.min(source);
        }
        vertices[number].semidominator = semidominator;
        if semidominator == parent {
            vertices[number].dominator = parent;
        } else {
            let bucket = &mut vertices[semidominator as usize].bucket;
            vertices[number].next_in_bucket = core::mem::replace(bucket, number as u32);
        }
    }
    for number in 1..count {
        let Vertex { semidominator, mut dominator, .. } = vertices[number];
        if dominator != semidominator {
            dominator = vertices[dominator as usize].dominator;
            vertices[number].dominator = dominator;
        }
        tree[flow.preorder[number].0].parent = flow.preorder[dominator as usize].0;
    }
    Ok(())
}

/// The vertex with the least semidominator among `start` and its ancestors numbered above `floor`.
fn least_above(vertices: &mut [Vertex], path: &mut Stack<u32>, start: usize, floor: usize) -> Result<usize> {
    let mut top = start;
    while vertices[top].ancestor as usize > floor {
        path.push(top as u32)?;
        top = vertices[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        let (Vertex { ancestor, best, .. }, below) = (vertices[top], below as usize);
        if vertices[best as usize].semidominator < vertices[vertices[below].best as usize].semidominator {
            vertices[below].best = best;
        }
        vertices[below].ancestor = ancestor;
        top = below;
    }
    Ok(vertices[start].best as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::testing::Lists;
    use crate::mem::Arena;
    use crate::testing::{Rng, seeds};

    #[test]
    fn a_block_dominates_what_its_removal_cuts_off() {
        for seed in seeds(3000) {
            let graph = Lists::random(&mut Rng(seed), 1 + seed as usize % 24);
            let arena = Arena::on_heap();
            let flow = Flow::new(&graph, arena.scratch()).unwrap();
            let dominators = Dominators::new(&flow, arena.scratch()).unwrap();
            let reachable = graph.reachable_without(usize::MAX);
            for above in 0..graph.0.len() {
                for (below, still_reached) in graph.reachable_without(above).into_iter().enumerate() {
                    let found = dominators.dominates(Block(above as u32), Block(below as u32));
                    assert_eq!(found, reachable[below] && !still_reached, "{above} over {below} in {:?}", graph.0);
                }
            }
        }
    }
}
