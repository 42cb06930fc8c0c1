//! Picks the loops to unroll, and notes which of their exits the counts decide.

use crate::analysis::{Analysis, Stepping, Trips};
use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{Function, FunctionId, FunctionSsa, Globals, List, Module, Value};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;
use crate::op::spv::{loop_control, storage};
use crate::pass::budget::Budget;

/// What the `Unroll` hint raises the limits to, at least.
const HINTED_TRIPS: u64 = 1024;
const HINTED_COST: u64 = 1 << 15;
/// Unrolling a loop whose counter indexes a local array lets the array leave memory, which is worth more code.
const ARRAY_BONUS: u64 = 4;
/// A loop that halves or doubles its way to an unknown limit is bounded by little more than the width of its counter,
/// and no copy of it folds. It gets this share of the trips.
const UNCOUNTED_SHARE: u64 = 8;
/// Each exit that stays nests the later iterations one deeper.
const MOST_EXITS_KEPT: u64 = 128;

#[derive(Clone, Copy)]
pub(super) struct Chosen {
    pub header: Block,
    /// The back edge is taken at most this often.
    pub trips: u32,
    /// A run of `Choices::exits`.
    pub exits: List,
}

/// A two-way branch that leaves a loop.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub branch: Value,
    /// The value of its condition that leaves.
    pub leaves_if: bool,
    /// It is not taken before this iteration.
    pub earliest: u64,
    /// It is taken in this iteration, if control gets that far.
    pub latest: u64,
}

pub(super) struct Choices<'s> {
    pub loops: Vec<'s, Chosen>,
    pub exits: Vec<'s, Exit>,
}

pub(super) fn choose<'s>(module: &Module<'s>, id: FunctionId, budget: &mut Budget) -> Result<Choices<'s>> {
    let (globals, function, scratch) = (&module.globals, &module.functions[id], module.arena.scratch());
    let headers = function.layout.iter().filter(|&&block| function[block].is_loop_header());
    let (count, exits) =
        headers.fold((0, 0), |(count, exits), &it| (count + 1, exits + function.incoming(function[it].merge).count()));
    let mut choices =
        Choices { loops: Vec::with_capacity(scratch, count)?, exits: Vec::with_capacity(scratch, exits)? };
    if count == 0 {
        return Ok(choices);
    }
    let ssa = FunctionSsa::new(module, id);
    let (mut analysis, sizes) = (Analysis::boxed(&ssa, scratch)?, sizes_before(function, scratch)?);
    let mut counters = Table::filled(scratch, function.nodes.len(), Block::NONE)?;
    let mut nearest_chosen = u32::MAX;
    for &header in function.layout.iter().rev().filter(|&&block| function[block].is_loop_header()) {
        let (data, end) = (&function[header], function[function[header].merge].position);
        let hints = function.list(data.control).first().map_or(0, |&control| globals.word(control));
        if nearest_chosen < end || hints & loop_control::DONT_UNROLL != 0 {
            continue;
        }
        let natural = analysis.control().loops.headed_by(header);
        let (trips, is_exact) = match natural.map(|of| analysis.trips(&ssa, of)).transpose()? {
            Some(Trips::Exact(trips)) => (trips, true),
            Some(Trips::Max(trips)) => (trips, false),
            None if !function[data.continue_target].is_reachable => (0, false),
            _ => continue,
        };
        let (mut most_trips, mut most_cost) =
            (u64::from(module.target.unroll_trips), u64::from(module.target.unroll_cost));
        if !is_exact && trips > most_trips / UNCOUNTED_SHARE && !counts_by_sums(&mut analysis, &ssa, header)? {
            most_trips /= UNCOUNTED_SHARE;
        }
        if hints & loop_control::UNROLL != 0 {
            (most_trips, most_cost) = (most_trips.max(HINTED_TRIPS), most_cost.max(HINTED_COST));
        }
        let ([cost, size], [cost_before, size_before]) = (sizes[end as usize], sizes[data.position as usize]);
        let cost = trips.saturating_mul(cost - cost_before);
        let breaks = (function.incoming(data.merge).count() as u64).saturating_sub(is_exact.into());
        let continues = function.incoming(data.continue_target).count() as u64;
        let is_worth_it = trips <= most_trips
            && (trips + 1) * breaks + continues <= MOST_EXITS_KEPT
            && (cost <= most_cost
                || cost <= most_cost * ARRAY_BONUS && indexes_local_array(globals, function, header, &mut counters));
        if !is_worth_it || !budget.spend(trips * (size - size_before)) {
            continue;
        }
        let start = choices.exits.len() as u32;
        if let Some(of) = natural {
            for exit in analysis.exits(&ssa, of)?.filter(|exit| function.terminator(Block(exit.block)) == Op::Branch) {
                let (earliest, latest) = match exit.trips {
                    None => (u64::MAX, u64::MAX),
                    Some(Trips::Exact(trips)) if exit.is_tested_every_iteration => (trips, trips),
                    Some(Trips::Max(trips)) if exit.is_tested_every_iteration => (0, trips),
                    _ => continue,
                };
                choices.exits.push(Exit {
                    branch: function[Block(exit.block)].last,
                    leaves_if: exit.successor == 0,
                    earliest,
                    latest,
                })?;
            }
        }
        choices.loops.push(Chosen {
            header,
            trips: trips as u32,
            exits: List { start, len: choices.exits.len() as u32 - start },
        })?;
        nearest_chosen = data.position;
    }
    Ok(choices)
}

fn counts_by_sums(analysis: &mut Analysis, ssa: &FunctionSsa, header: Block) -> Result<bool> {
    for &param in ssa.function.params(header) {
        for component in 0..ssa.shape_of(param).map_or(0, |shape| shape.components) {
            if analysis.induction(ssa, ssa.term(param, component))?.is_some_and(|it| it.stepping == Stepping::Add) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// For each place in the layout, the instructions before it that do work, and all the values.
fn sizes_before<'s>(function: &Function, scratch: Region<'s>) -> Result<Vec<'s, [u64; 2]>> {
    let (mut sizes, mut cost, mut size) = (Vec::with_capacity(scratch, function.layout.len())?, 0, 0);
    for &block in function.layout.iter() {
        sizes.push([cost, size])?;
        size += u64::from(function[block].params.len);
        for node in function.instructions(block).map(|value| &function[value]) {
            cost += u64::from(node.does_work());
            size += 1;
        }
    }
    Ok(sizes)
}

/// Whether an index into a local array follows from a parameter that starts as a constant. `counters` marks such
/// values with the header.
fn indexes_local_array(
    globals: &Globals,
    function: &Function,
    header: Block,
    counters: &mut Table<Value, Block>,
) -> bool {
    for edge in function.incoming(header).filter(|&edge| !function.is_back_edge(edge)) {
        for (&param, _) in
            function.params(header).iter().zip(function.args(edge)).filter(|pair| globals.is_known(*pair.1))
        {
            counters[param] = header;
        }
    }
    let blocks =
        &function.layout[function[header].position as usize..function[function[header].merge].position as usize];
    blocks.iter().flat_map(|&block| function.instructions(block)).any(|value| {
        let node = &function[value];
        let follows = function.operands(value).iter().any(|&operand| counters.get(operand) == Some(&header));
        if follows && node.op.is_pure() {
            counters[value] = header;
        }
        follows
            && node.op.is_memory()
            && matches!(globals.storage_class(node.ty), Some(storage::FUNCTION | storage::PRIVATE))
    })
}
