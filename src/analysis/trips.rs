//! Trip counts: for each exit, the first iteration in which it is taken, and from those the loop's count.
//!
//! They use ranges that know no counts. The ranges that queries get then use the counts, as [`Drift`]s.

use super::conditions::Claim;
use super::control::{Control, Exit};
use super::counters::{Affine, Plain, sum_of_steps};
use super::facts::Fact;
use super::graph::{Counters, Drift, Graph, Store};
use super::node::{BACK, ENTRY, Input, NodeId, Rule};
use super::progression::{NEVER, Progression, Span, first_float};
use super::range::{Order, Relation};
use super::{IntRange, Lane, Precision, Range, Ssa, Term};
use crate::error::Result;
use crate::graph::Loop;
use crate::mem::{Table, Vec};
use crate::op::Op;

/// How often a loop takes its back edge, each time that it is entered.
///
/// A `for` loop runs its body that many times, and a `do` loop once more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trips {
    /// Always this many times.
    Exact(u64),
    /// At most this many times. So the loop is proved to end.
    Max(u64),
    /// No bound is known, and the loop may never end.
    Unknown,
}

impl Span {
    pub fn trips(self) -> Trips {
        match u64::try_from(self.latest) {
            Ok(count) if self.earliest >= self.latest => Trips::Exact(count),
            Ok(count) => Trips::Max(count),
            Err(_) => Trips::Unknown,
        }
    }
}

/// The counts that have been asked for, and the graph that they come from.
pub(super) struct Counts<'a> {
    store: Store<'a>,
    cache: Cache<'a>,
}

struct Cache<'a> {
    /// Each loop's span, and where those of its exits start in `exits`.
    loops: Table<'a, Loop, Option<(Span, usize)>>,
    exits: Vec<'a, Span>,
}

impl<'a> Counts<'a> {
    pub fn new(store: Store<'a>) -> Self {
        Self { cache: Cache { loops: Table::new(store.region), exits: Vec::new(store.region) }, store }
    }

    /// When the loop is left, and when each of its exits is taken.
    pub fn spans(&mut self, ssa: &impl Ssa, control: &Control<'a>, of: Loop) -> Result<(Span, &[Span])> {
        self.cache.spans(&mut Graph { ssa, control, store: &mut self.store, counters: &mut () }, of)
    }
}

impl Cache<'_> {
    #[inline(never)]
    fn spans<S: Ssa>(&mut self, graph: &mut Plain<S>, of: Loop) -> Result<(Span, &[Span])> {
        let (control, exits) = (graph.control, graph.control.exits(of));
        self.loops.resize(control.loops.count(), None)?;
        let (span, start) = match self.loops[of] {
            Some(known) => known,
            None => {
                let start = self.exits.len();
                let mut whole = if control.has_exit_from_inner_loop(of) { Span::UNKNOWN } else { Span::at(NEVER) };
                for exit in exits {
                    let span = graph.exit_span(of, exit)?;
                    self.exits.push(span)?;
                    whole = whole.or(span);
                }
                *self.loops[of].insert((whole, start))
            }
        };
        Ok((span, &self.exits[start..][..exits.len()]))
    }

    /// What a whole run of an inner loop may add to one of its phis.
    fn added_by_run<S: Ssa>(&mut self, graph: &mut Plain<S>, phi: NodeId) -> Result<Option<IntRange>> {
        let Some(of) = graph.control.regular_loop(graph.store.nodes[phi].block) else { return Ok(None) };
        let count = self.spans(graph, of)?.0.latest;
        Ok(graph.step(of, phi, |_, _| Ok(None))?.and_then(|step| sum_of_steps(&step, count)))
    }
}

impl<'a, S: Ssa> Counters<'a, S> for Counts<'a> {
    #[inline(never)]
    fn drift(&mut self, ssa: &S, control: &Control<'a>, phi: Lane) -> Result<Option<Drift>> {
        let (graph, cache) = (&mut Graph { ssa, control, store: &mut self.store, counters: &mut () }, &mut self.cache);
        let phi = NodeId(graph.identify(Term::Lane(phi))?.0);
        let Some(of) = graph.store.nodes.get(phi).and_then(|node| control.regular_loop(node.block)) else {
            return Ok(None);
        };
        if cache.spans(graph, of)?.0.latest == NEVER {
            return Ok(None);
        }
        let Some(step) = graph.step(of, phi, |graph, inner| cache.added_by_run(graph, inner))? else { return Ok(None) };
        let (span, exits) = cache.spans(graph, of)?;
        let Some(at_header) = sum_of_steps(&step, span.latest) else { return Ok(None) };
        let starts_alike = graph.store.nodes[phi].inputs[ENTRY].as_fact().is_some_and(|fact| !fact.is_any());
        let is_tight = step.as_constant().is_some() && (starts_alike || span.is_exact());

        let (mut in_body, mut most) = (heapless::Vec::new(), span.latest);
        for (exit, span) in control.exits(of).iter().zip(exits).filter(|(_, span)| span.latest != 0) {
            // Such a range hides the guards from above its block, which only a tight one can afford.
            if span.latest <= most && !in_body.is_full() {
                let body = ssa.successor(exit.edge.block, 1 - exit.edge.index as usize);
                if control.sole_source(body).is_some_and(|edges| edges[0].block == exit.edge.block) {
                    most = span.latest - 1;
                    in_body.extend(sum_of_steps(&step, most).map(|drift| (body, drift)));
                }
            }
            if !is_tight && exit.is_tested_every_iteration {
                break;
            }
        }
        Ok(Some(Drift { at_header, is_tight, in_body }))
    }
}

impl<S: Ssa> Plain<'_, '_, S> {
    fn exit_span(&mut self, of: Loop, exit: &Exit) -> Result<Span> {
        let Some((condition, truth)) = self.claim_of(exit.edge)? else { return Ok(Span::UNKNOWN) };
        // Staying needs all of some claims, so the first of them to fail takes the exit.
        let staying = self.implied_by((condition, !truth))?;
        let mut span = Span::at(NEVER);
        for &(value, truth) in &staying.claims {
            span = span.or(self.claim_span(of, (value, !truth))?);
        }
        if !staying.is_complete {
            span.earliest = 0;
        }
        // Leaving may need all of several claims too, and then it waits for the last.
        let leaving = self.implied_by((condition, truth))?;
        if !span.is_exact() && leaving.claims.len() > 1 {
            for &claim in &leaving.claims {
                span = span.narrowed(Span { latest: NEVER, ..self.claim_span(of, claim)? });
            }
        }
        Ok(if exit.is_tested_every_iteration { span } else { Span { latest: NEVER, ..span } })
    }

    /// When a claim first holds.
    fn claim_span(&mut self, of: Loop, claim: Claim) -> Result<Span> {
        if let Some(fact) = claim.0.as_fact() {
            let spans = [(Fact::truth(claim.1), Span::at(0)), (Fact::truth(!claim.1), Span::at(NEVER))];
            return Ok(spans.iter().find(|row| row.0 == fact).map_or(Span::UNKNOWN, |row| row.1));
        }
        if let Some(comparison) = self.comparison(claim)?.filter(|it| !it.precision.is_relaxed()) {
            for (side, relation) in [comparison.relation, comparison.relation.mirrored()].into_iter().enumerate() {
                let test = Test { node: NodeId(claim.0.0), side, sides: comparison.sides, relation };
                let solved = if relation.order == Order::Float {
                    self.float_span(of, &test)?
                } else {
                    self.int_span(of, &test)?
                };
                match solved {
                    Some((span, true)) if !span.is_exact() => return Ok(span.narrowed(self.simulate(of, claim)?)),
                    Some((span, _)) => return Ok(span),
                    None => {}
                }
            }
        }
        self.simulate(of, claim)
    }

    /// Gives also whether simulation might do better.
    #[inline(never)]
    fn int_span(&mut self, of: Loop, test: &Test) -> Result<Option<(Span, bool)>> {
        let Some(Affine { phi, scale, offset, is_ahead }) = self.affine(of, test.sides[test.side])? else {
            return Ok(None);
        };
        let Some(step) = self.step(of, phi, |_, _| Ok(None))? else { return Ok(None) };
        let (Some(entry), Some(limit)) = (self.int_input(phi, ENTRY)?, self.int_input(test.node, 1 - test.side)?)
        else {
            return Ok(None);
        };
        let is_scaled = scale.as_constant() != Some(1);
        let scaled = |range: IntRange| if is_scaled { range.multiply(&scale) } else { range };
        let (step, other) = (scaled(step), test.sides[1 - test.side]);
        let offset = if is_ahead { offset.add(&step) } else { offset };
        let start = scaled(entry).add(&offset);

        let mut distance = None;
        if limit.as_constant().is_some() || self.is_invariant(of, other)? {
            distance = Some(limit.subtract(&start));
            let entry = self.sole_input(phi, ENTRY)?;
            if let Some(difference) = self.difference(other, entry)?.filter(|_| !is_scaled) {
                distance = distance.and_then(|distance| distance.meet(&difference.subtract(&offset)));
            }
        }
        let is_concrete = start.as_constant().and(step.as_constant()).is_some();
        let is_moving = distance.is_none() && self.affine(of, other)?.is_some();
        let span = Progression { start, step, limit, distance }.first(test.relation);
        Ok(Some((span, is_moving || is_concrete && limit.as_constant().is_some())))
    }

    #[inline(never)]
    fn float_span(&mut self, of: Loop, test: &Test) -> Result<Option<(Span, bool)>> {
        let tested = test.sides[test.side];
        let is_ahead = !self.is_phi_of(of, tested);
        let sum = if is_ahead { tested } else { self.sole_input(NodeId(tested.0), BACK)? };
        let (Some(node), id) = (self.inside(of, sum), NodeId(sum.0)) else { return Ok(None) };
        let Some(op @ (Op::FAdd | Op::FSub)) = node.full_width_op() else { return Ok(None) };
        for place in 0..if op == Op::FAdd { 2 } else { 1 } {
            let phi = self.operand(id, place)?;
            if !self.is_phi_of(of, phi) || !is_ahead && phi != tested || self.sole_input(NodeId(phi.0), BACK)? != sum {
                continue;
            }
            let start = self.solve_input(NodeId(phi.0), ENTRY)?;
            let ranges = (start, self.solve_input(id, 1 - place)?, self.solve_input(test.node, 1 - test.side)?);
            let (Range::Float(start), Range::Float(step), Range::Float(limit)) = ranges else { break };
            if step.grouping.is_sum() {
                break;
            }
            let step = if op == Op::FSub { step.negate() } else { step };
            let is_pinned_down = node.rule == Rule::Operation(op, Precision::Exact);
            let span = first_float([start, step, limit], test.relation.outcomes, is_ahead.into());
            return Ok(span.map(|span| (span, is_pinned_down)));
        }
        Ok(None)
    }
}

/// A comparison, seen from the side that may be a counter.
struct Test {
    node: NodeId,
    side: usize,
    sides: [Input; 2],
    /// Of that side to the other.
    relation: Relation,
}
