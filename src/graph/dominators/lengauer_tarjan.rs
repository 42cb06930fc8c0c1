//! Immediate dominators in any graph, by Lengauer and Tarjan's algorithm with path compression: O(edges log blocks).

use super::TreeNode;
use crate::cause::Result;
use crate::graph::{Block, Flow};
use crate::mem::{Region, Stack, Table, Vec};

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

/// Sets the parent of each reachable block.
#[inline(never)]
pub(super) fn find_parents(flow: &Flow, tree: &mut Table<Block, TreeNode>, region: Region) -> Result {
    let count = flow.preorder.len();
    let mut vertices = Vec::with_capacity(region, count)?;
    for (number, &(block, ancestor)) in (0..).zip(flow.preorder.iter()) {
        tree[block].number = number;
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
