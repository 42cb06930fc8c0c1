//! Ranks edges, so that running the invocations of least rank first makes them meet as early as they can.
//!
//! In a structured function the layout does that: a construct is a run of blocks before its merge, and a back edge
//! leaves the last block of its loop. In any other, each natural loop is made a run, and those who take a back
//! edge wait at the end of it. Cycles with several entries get no such care.

use crate::error::Result;
use crate::graph::{Block, Dominators, Flow, Loops};
use crate::ir::{Edge, Function, Structure};
use crate::mem::{Handle, Region, Table, Vec};

pub(super) fn rank_edges<'r>(function: &Function, region: Region<'r>) -> Result<Table<'r, Edge, u32>> {
    let mut ranks = Table::filled(region, function.edges.len(), 0)?;
    let edges = function.layout.iter().flat_map(|&block| function.outgoing(block));
    if function.structure != Structure::Unstructured {
        edges.for_each(|edge| ranks[edge] = function[function[edge].to].position);
        return Ok(ranks);
    }
    let flow = Flow::new(function, region)?;
    let loops = Loops::new(&flow, &Dominators::new(&flow, region)?, region)?;
    // The function itself counts as one more loop, around the others.
    let level = |of: Option<_>| of.map_or(loops.count(), Handle::index);
    let mut lengths = Vec::filled(region, loops.count() + 1, 1u32)?;
    flow.order.iter().for_each(|&block| lengths[level(loops.innermost(block))] += 1);
    for inner in loops.all().rev() {
        lengths[level(loops.parent(inner))] += lengths[inner.index()];
    }
    let mut next_places = Vec::filled(region, loops.count() + 1, 0u32)?;
    let mut places: Table<Block, u32> = Table::filled(region, function.blocks.len(), 0)?;
    for &block in flow.order.iter() {
        if let Some(inner) = loops.headed_by(block) {
            let outer = level(loops.parent(inner));
            next_places[inner.index()] = next_places[outer];
            next_places[outer] += lengths[inner.index()];
        }
        let next = &mut next_places[level(loops.innermost(block))];
        places[block] = core::mem::replace(next, *next + 1);
    }
    for edge in edges {
        let repeated = loops.headed_by(function[edge].to).filter(|&it| loops.contains(it, function[edge].from));
        ranks[edge] = repeated.map_or(places[function[edge].to], |it| next_places[it.index()]);
    }
    Ok(ranks)
}
