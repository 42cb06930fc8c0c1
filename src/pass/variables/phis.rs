//! Gives each slot a block parameter wherever its stores meet: at their iterated dominance frontier.
//!
//! Two cheap tests spare most of the dead ones. A slot that no block reads before writing needs none.
//! A slot whose first store dominates all its accesses needs none outside that store's subtree, which
//! covers the locals of inner scopes and of inlined functions.

use super::paths::{Marks, Path};
use super::scan::Uses;
use crate::cause::Result;
use crate::graph::{Block, Dominators};
use crate::ir::{Function, Value};
use crate::mem::{Region, Stack, Table, Vec};
use crate::op::Op;

const END: u32 = u32::MAX;

pub(super) struct Phis<'s> {
    /// The new parameters. Their handles follow one another.
    pub params: Vec<'s, Value>,
    /// The slot of each.
    pub slots: Vec<'s, u32>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Its newest entry in the list of blocks that store to it.
    stores: u32,
    last_store: Block,
    /// The block that writes it first and dominates every access, or else the entry.
    scope: Block,
    is_read_across_blocks: bool,
}

/// Lists of blocks that share one vector.
struct Chains<'s>(Vec<'s, (Block, u32)>);

impl Chains<'_> {
    #[inline]
    fn push(&mut self, head: &mut u32, block: Block) -> Result {
        self.0.push((block, core::mem::replace(head, self.0.len() as u32)))
    }

    #[inline]
    fn iter(&self, head: u32) -> impl Iterator<Item = Block> {
        core::iter::successors(self.0.get(head as usize), |link| self.0.get(link.1 as usize)).map(|link| link.0)
    }
}

pub(super) fn place<'s>(
    function: &mut Function,
    uses: &Uses,
    dominators: &Dominators,
    scratch: Region<'s>,
) -> Result<Phis<'s>> {
    let mut phis = Phis { params: Vec::new(scratch), slots: Vec::new(scratch) };
    if function.layout.len() == 1 {
        return Ok(phis);
    }
    let mut stores = Chains(Vec::with_capacity(scratch, 2 * uses.tree.slots.len())?);
    let slots = summarize(function, uses, dominators, &mut stores, scratch)?;
    // A store in the scope's own block dominates the whole scope.
    let may_need_phis =
        |slot: &Slot| slot.is_read_across_blocks && stores.iter(slot.stores).any(|block| block != slot.scope);
    if !slots.iter().any(may_need_phis) {
        return Ok(phis);
    }
    let (heads, frontiers) = find_frontiers(function, dominators, scratch)?;
    // The last slot that gave each block a parameter, and that put it on the worklist.
    let mut visits: Table<Block, [u32; 2]> = Table::filled(scratch, function.blocks.len(), [END; 2])?;
    let (mut work, mut blocks) = (Stack::new(scratch, function.layout.len())?, Vec::new(scratch));
    for (number, slot) in (0..).zip(slots.iter()).filter(|(_, slot)| may_need_phis(slot)) {
        for block in stores.iter(slot.stores) {
            visits[block][1] = number;
            work.push(block)?;
        }
        while let Some(block) = work.pop() {
            for join in frontiers
                .iter(heads[block])
                .filter(|&join| join != slot.scope && dominators.dominates(slot.scope, join))
            {
                let [has_param, is_listed] =
                    core::mem::replace(&mut visits[join], [number; 2]).map(|last| last == number);
                if !has_param {
                    blocks.push(join)?;
                    phis.slots.push(number)?;
                }
                if !is_listed {
                    work.push(join)?;
                }
            }
        }
    }
    function.nodes.reserve(blocks.len())?;
    phis.params.reserve_exact(blocks.len())?;
    for (&block, &slot) in blocks.iter().zip(phis.slots.iter()) {
        phis.params.push(function.create_param(block, uses.tree.paths[uses.tree.slots[slot as usize]].ty)?)?;
    }
    function.attach_params(&phis.params, scratch)?;
    Ok(phis)
}

fn summarize<'s>(
    function: &Function,
    uses: &Uses,
    dominators: &Dominators,
    stores: &mut Chains,
    scratch: Region<'s>,
) -> Result<Vec<'s, Slot>> {
    let blank = Slot { stores: END, last_store: Block::NONE, scope: Block::NONE, is_read_across_blocks: false };
    let (tree, mut slots) = (&uses.tree, Vec::filled(scratch, uses.tree.slots.len(), blank)?);
    let mut access = |path: Path, block: Block, is_store: bool| {
        let (whole, is_partial) = (&tree.paths[tree.whole(path)], tree.has(path, Marks::COMPONENT));
        for slot in &mut slots[whole.first_slot as usize..whole.end_slot as usize] {
            if slot.last_store == block {
                continue;
            }
            let is_read = !is_store || is_partial;
            slot.is_read_across_blocks |= is_read;
            slot.scope = match slot.scope.some() {
                None if !is_read => block,
                Some(scope) if dominators.dominates(scope, block) => scope,
                _ => Function::ENTRY,
            };
            if is_store {
                slot.last_store = block;
                stores.push(&mut slot.stores, block)?;
            }
        }
        Ok(())
    };
    uses.initializers.iter().try_for_each(|&(path, _)| access(path, Function::ENTRY, true))?;
    for &(value, path) in uses.accesses.iter() {
        let node = &function[value];
        if matches!(node.op, Op::Load | Op::Store) && !tree.has(path, Marks::OUTSIDE) {
            access(path, node.block, node.op == Op::Store)?;
        }
    }
    Ok(slots)
}

/// For each block, the joins where its dominance ends. Those that follow from the header of a loop around it are left
/// out, as the iteration finds them, and a nest of loops would have quadratically many.
fn find_frontiers<'s>(
    function: &Function,
    dominators: &Dominators,
    scratch: Region<'s>,
) -> Result<(Table<'s, Block, u32>, Chains<'s>)> {
    let mut heads = Table::filled(scratch, function.blocks.len(), END)?;
    let mut frontiers = Chains(Vec::with_capacity(scratch, 2 * function.layout.len())?);
    for &join in function.layout.iter().rev().filter(|&&block| function[block].is_reachable) {
        for source in function.incoming(join).map(|edge| function[edge].from).filter(|&it| function[it].is_reachable) {
            let mut runner = Some(source);
            while let Some(block) = runner.filter(|_| runner != dominators.parent(join)) {
                let newest = frontiers.iter(heads[block]).next();
                runner = match newest {
                    Some(newest) if newest == join => None,
                    Some(header) if header != block && dominators.dominates(header, block) => Some(header),
                    _ => frontiers.push(&mut heads[block], join).map(|()| dominators.parent(block))?,
                };
            }
        }
    }
    Ok((heads, frontiers))
}
