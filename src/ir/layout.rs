//! Puts a function's blocks in order, and works out all that follows from its edges.
//!
//! The order is a reverse postorder in which a header counts its merge block as its first-visited
//! successor, and its continue block as the next. That makes each construct one run of blocks.

use super::{Edge, Function, Globals, Structure};
use crate::cause::{Cause, Result};
use crate::graph::{Block, Cfg, Dominators, Flow};
use crate::mem::{Handle, Region, Stack, Vec};

const UNPLACED: u32 = u32::MAX;
const WAITING: u32 = u32::MAX - 1;

impl Function<'_> {
    /// Recomputes `layout`, `structure`, and each block's position, construct and incoming edges.
    ///
    /// Unreachable blocks leave the layout, except the merge and continue blocks of constructs, which
    /// are emptied. Linear in the blocks and edges.
    pub fn relayout(&mut self, globals: &mut Globals, scratch: Region) -> Result {
        let mut stack = Stack::new(scratch, self.blocks.len())?;
        if self.order_as_nested(&mut stack)? && self.check_structure(globals, scratch)? == Structure::Structured {
            self.structure = Structure::Structured;
        } else {
            self.order_by_search(&mut stack, globals, scratch)?;
        }
        let (blocks, edges) = (&mut **self.blocks, &mut **self.edges);
        for &block in self.layout.iter().rev() {
            let outgoing = blocks[block.index()].edges;
            for (index, edge) in edges[outgoing.range()].iter_mut().enumerate().rev() {
                let first = &mut blocks[edge.to.index()].first_incoming;
                edge.next_incoming = core::mem::replace(first, Edge(outgoing.start + index as u32));
            }
        }
        Ok(())
    }

    /// `relayout`, after a change that keeps structure.
    pub fn relayout_structured(&mut self, globals: &mut Globals, scratch: Region) -> Result {
        self.relayout(globals, scratch)?;
        if self.structure == Structure::Structured { Ok(()) } else { Err(Cause::BrokenStructure) }
    }

    /// `relayout`, after a change that keeps structure if there was any `before`.
    pub fn relayout_keeping(&mut self, before: Structure, globals: &mut Globals, scratch: Region) -> Result {
        if before == Structure::Structured {
            self.relayout_structured(globals, scratch)
        } else {
            self.relayout(globals, scratch)
        }
    }

    /// The dominator tree of a function that is laid out.
    #[inline(never)]
    pub fn dominators<'s>(&self, scratch: Region<'s>) -> Result<Dominators<'s>> {
        let sources = |block| self.incoming(block).map(|edge| self[edge].from);
        if self.structure != Structure::Unstructured
            && let Some(found) = Dominators::of_reducible(self.blocks.len(), &self.layout, sources, scratch)?
        {
            return Ok(found);
        }
        Dominators::new(&Flow::new(self, scratch)?, scratch)
    }

    /// The reachable blocks in a preorder of the dominator tree, and that tree.
    pub fn dominator_order<'s>(&self, scratch: Region<'s>) -> Result<(Vec<'s, Block>, Dominators<'s>)> {
        let dominators = self.dominators(scratch)?;
        let mut order = Vec::filled(scratch, dominators.subtree(Self::ENTRY).len(), Self::ENTRY)?;
        for &block in self.layout.iter() {
            if let Some(place) = order.get_mut(dominators.subtree(block).start as usize) {
                *place = block;
            }
        }
        Ok((order, dominators))
    }

    /// Makes `incoming` work in a function that has not been laid out yet.
    pub fn link_all_edges(&mut self) {
        for edge in self.edges.keys().rev() {
            let target = self[edge].to;
            self[edge].next_incoming = core::mem::replace(&mut self[target].first_incoming, edge);
        }
    }

    #[inline(never)]
    fn forget_layout(&mut self) -> Result {
        for block in self.blocks.iter_mut() {
            (block.position, block.is_reachable, block.is_in_continue) = (UNPLACED, false, false);
            (block.construct, block.first_incoming) = (Block::NONE, Edge::NONE);
        }
        self.layout.clear();
        self.layout.reserve(self.blocks.len())
    }

    /// Places each block as soon as the construct that first names it has no earlier one left. That finds what is
    /// reachable in the same walk, or else returns false. If the result is structured, it is the order of the search.
    #[inline(never)]
    fn order_as_nested(&mut self, stack: &mut Stack<(Block, u32)>) -> Result<bool> {
        self.forget_layout()?;
        let (blocks, edges) = (&mut **self.blocks, &**self.edges);
        let (mut block, mut is_exact) = (Self::ENTRY, true);
        blocks[block.index()].is_reachable = true;
        loop {
            let data = &mut blocks[block.index()];
            data.position = self.layout.len() as u32;
            self.layout.push(block)?;
            if data.is_reachable {
                let outgoing = data.edges;
                for named in [data.merge, data.continue_target] {
                    let Some(data) = blocks.get_mut(named.index()) else { break };
                    if data.position == UNPLACED {
                        data.position = WAITING;
                        stack.push((named, 0))?;
                    }
                }
                for edge in edges[outgoing.range()].iter().rev() {
                    let target = &mut blocks[edge.to.index()];
                    if target.position == UNPLACED {
                        target.position = WAITING;
                        stack.push((edge.to, 0))?;
                    } else if target.position != WAITING && !target.is_reachable {
                        is_exact = false;
                    }
                    target.is_reachable = true;
                }
            }
            let Some((next, _)) = stack.pop() else { return Ok(is_exact) };
            block = next;
        }
    }

    /// Orders any function, and finds its structure.
    #[inline(never)]
    fn order_by_search(&mut self, stack: &mut Stack<(Block, u32)>, globals: &mut Globals, scratch: Region) -> Result {
        self.forget_layout()?;
        self.find_reachable(stack)?;
        // Without its dangling hints a function may be structured after all. A second round finds none.
        loop {
            self.order(stack, true)?;
            self.structure = self.check_structure(globals, scratch)?;
            if self.structure != Structure::Unstructured {
                return Ok(());
            }
            self.order(stack, false)?;
            if !self.drop_dangling_hints() {
                return Ok(());
            }
        }
    }

    fn find_reachable(&mut self, stack: &mut Stack<(Block, u32)>) -> Result {
        self[Self::ENTRY].is_reachable = true;
        stack.push((Self::ENTRY, 0))?;
        while let Some((block, _)) = stack.pop() {
            for edge in self.outgoing(block) {
                let target = self[edge].to;
                if !core::mem::replace(&mut self[target].is_reachable, true) {
                    stack.push((target, 0))?;
                }
            }
        }
        Ok(())
    }

    /// `path` holds blocks with the number of successors that each has left to visit.
    fn order(&mut self, path: &mut Stack<(Block, u32)>, follows_merges: bool) -> Result {
        let successors = |function: &Self, block: Block| match &function[block] {
            data if !data.is_reachable => 0,
            data if follows_merges && data.is_header() => data.edges.len + 2,
            data => data.edges.len,
        };
        self.blocks.iter_mut().for_each(|block| block.position = UNPLACED);
        self.layout.clear();
        self[Self::ENTRY].position = 0;
        path.push((Self::ENTRY, successors(self, Self::ENTRY)))?;
        while let Some((block, left)) = path.last_mut() {
            if *left == 0 {
                self.layout.push(*block)?;
                path.pop();
                continue;
            }
            *left -= 1;
            let data = &self[*block];
            let next = match left.checked_sub(data.edges.len) {
                None => self.successor(*block, *left as usize),
                Some(0) => data.continue_target,
                Some(_) => data.merge,
            };
            if let Some(data) = self.blocks.get_mut(next).filter(|data| data.position == UNPLACED) {
                data.position = 0;
                path.push((next, successors(self, next)))?;
            }
        }
        self.layout.reverse();
        for (position, &block) in (0..).zip(self.layout.iter()) {
            self.blocks[block].position = position;
        }
        Ok(())
    }

    /// Returns whether there were any.
    fn drop_dangling_hints(&mut self) -> bool {
        let mut has_dropped = false;
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            let named = [self[block].merge, self[block].continue_target];
            if named.iter().any(|&other| self.blocks.get(other).is_some_and(|other| !other.is_reachable)) {
                self[block].clear_merge();
                has_dropped = true;
            }
            (self[block].construct, self[block].is_in_continue) = (Block::NONE, false);
        }
        has_dropped
    }
}
