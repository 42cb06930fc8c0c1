//! Trip counts: for each exit, the first iteration in which it is taken, and from those the loop's count.
//!
//! They are found on the graph whose ranges know no counts.

use super::conditions::{Claim, Implied};
use super::control::Exit;
use super::counter_test::Counter;
use super::counters::Affine;
use super::facts::Fact;
use super::graph::Graph;
use super::node::{BACK, ENTRY, Input, NodeId, Rule};
use super::progression::{NEVER, Span, first_float};
use super::range::{Order, Relation};
use super::simulate::MOST_ITERATIONS;
use super::{Precision, Range, Ssa};
use crate::cause::Result;
use crate::graph::Loop;
use crate::op::{Op, Outcomes};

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

impl<S: Ssa> Graph<'_, '_, S> {
    #[inline(never)]
    pub fn exit_span(&mut self, of: Loop, exit: &Exit) -> Result<Span> {
        let claim = self.claim_of(exit.edge)?.map_or_else(|| self.claim_of_case(exit.edge), |claim| Ok(Some(claim)))?;
        let Some((condition, truth)) = claim else { return Ok(Span::UNKNOWN) };
        // Leaving may need all of several claims, and then it waits for the last.
        let (mut implied, mut earliest) = (Implied::default(), 0);
        self.imply((condition, truth), &mut implied)?;
        for &claim in implied.claims.iter().filter(|_| implied.claims.len() > 1) {
            earliest = earliest.max(self.claim_span(of, claim)?.earliest);
        }
        // Staying needs all of some claims, so the first of them to fail takes the exit.
        self.imply((condition, !truth), &mut implied)?;
        if earliest >= MOST_ITERATIONS && implied.claims[..] == [(condition, !truth)] {
            // Only simulation could say more, and it stops too soon.
            return Ok(Span { earliest, latest: NEVER });
        }
        let mut span = Span::at(NEVER);
        for &(value, truth) in &implied.claims {
            span = span.or(self.claim_span(of, (value, !truth))?);
        }
        if !implied.is_complete {
            span.earliest = 0;
        }
        span = span.narrowed(Span { earliest, latest: NEVER });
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
                let solved = match relation.order {
                    Order::Float if S::IS_TRUSTED => self.float_span(of, &test)?,
                    Order::Float => None,
                    _ => self.int_span(of, &test)?,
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
        let ((tested, extension), mut affine) = (self.without_extension(of, test.sides[test.side])?, Affine::NONE);
        if !self.find_affine(of, tested, &mut affine)? {
            return Ok(None);
        }
        let (phi, other) = (affine.phi, test.sides[1 - test.side]);
        let step = self.own_step(of, phi)?;
        if !step.has_range() {
            return self.bit_clearing_span(of, test);
        }
        let (entry, limit) = (self.settle_input(phi, ENTRY)?, self.limit(test)?);
        if !entry.has_range() || !limit.has_range() {
            return Ok(None);
        }
        let is_fixed = self.constant(limit.into()).is_some() || self.is_invariant(of, other)?;
        let mut difference = Fact::EMPTY;
        if is_fixed && extension.is_none() && affine.scale.as_constant() == Some(1) {
            let entry = self.sole_input(phi, ENTRY)?;
            difference = self.difference(other, entry)?;
        }
        let stepping = if S::IS_TRUSTED { self.stepping(phi)? } else { None };
        let is_next = stepping.is_some() && self.sole_input(phi, BACK)? == tested;
        let counter = Counter { entry, step, stepping, is_next, limit, extension, is_fixed, difference };
        let Some((span, is_concrete)) = counter.first::<S>(&affine, test.relation, &self.store.facts) else {
            return Ok(None);
        };
        Ok(Some((span, is_concrete || !is_fixed && self.find_affine(of, other, &mut affine)?)))
    }

    /// The range of the other side. If that is a conversion, its operand may have been tested since it was made.
    #[inline(never)]
    fn limit(&mut self, test: &Test) -> Result<Fact> {
        let (limit, other) = (self.settle_input(test.node, 1 - test.side)?, test.sides[1 - test.side]);
        if !limit.has_range() || !self.store.node(other).is_some_and(|node| node.keeps_low_bits(1)) {
            return Ok(limit);
        }
        let operand = self.operand(NodeId(other.0), 0)?;
        let guarded = self.guarded_in(operand, self.store.nodes[test.node].block)?;
        let operand = self.settle(guarded)?;
        self.converted_within(NodeId(other.0), operand, limit)
    }

    #[inline(never)]
    fn converted_within(&mut self, conversion: NodeId, operand: Fact, limit: Fact) -> Result<Fact> {
        let store = &mut *self.store;
        let converted = store.nodes[conversion].evaluate::<S>(&store.modes, &mut [store.facts.load(operand); 4]);
        let both = converted.as_int().zip(store.facts.int(limit)).and_then(|(converted, limit)| converted.meet(&limit));
        both.map_or(Ok(limit), |both| store.facts.store(&Range::Int(both)))
    }

    /// The one addition to a phi or subtraction from it that gives its next value, if that has a wrap flag.
    fn stepping(&mut self, phi: NodeId) -> Result<Option<(Op, Precision)>> {
        let next = self.sole_input(phi, BACK)?;
        let Some(Rule::Operation(op @ (Op::IAdd | Op::ISub), precision)) = self.store.node(next).map(|it| it.rule)
        else {
            return Ok(None);
        };
        let mut is_direct = false;
        for place in (0..if op == Op::IAdd { 2 } else { 1 }).filter(|_| precision.has_wrap_flag()) {
            is_direct ^= self.operand(NodeId(next.0), place)? == phi.into();
        }
        Ok(is_direct.then_some((op, precision)))
    }

    /// What a value is made wider from, and how.
    fn without_extension(&mut self, of: Loop, value: Input) -> Result<(Input, Option<Op>)> {
        let widened = self.inside(of, value).filter(|node| node.operand.0 < node.scalar.bits);
        match widened.and_then(|node| node.full_width_op()) {
            Some(op @ (Op::UConvert | Op::SConvert)) => Ok((self.operand(NodeId(value.0), 0)?, Some(op))),
            _ => Ok((value, None)),
        }
    }

    /// `x &= x - 1` clears one bit, so `x` is zero once each bit that it may start with has had its turn.
    #[inline(never)]
    fn bit_clearing_span(&mut self, of: Loop, test: &Test) -> Result<Option<(Span, bool)>> {
        let phi = test.sides[test.side];
        let is_zero_test = test.relation.order == Order::Unsigned
            && test.relation.outcomes.contains(Outcomes::EQUAL)
            && self.constant(test.sides[1 - test.side]) == Some(0);
        if !is_zero_test || !self.is_phi_of(of, phi) {
            return Ok(None);
        }
        let next = self.sole_input(NodeId(phi.0), BACK)?;
        let Some((Op::And, mut sides)) = self.binary(next)? else { return Ok(None) };
        if sides[0] != phi {
            sides.reverse();
        }
        let Some((op, [base, amount])) = self.binary(sides[1])? else { return Ok(None) };
        let start = self.settle_input(NodeId(phi.0), ENTRY)?;
        let Some(start) = &self.store.facts.int(start) else { return Ok(None) };
        let is_one_less = [(Op::ISub, Some(1)), (Op::IAdd, Some(start.mask()))].contains(&(op, self.constant(amount)));
        let span = Span { earliest: 0, latest: (!start.zeros & start.mask()).count_ones().into() };
        Ok((sides[0] == phi && base == phi && is_one_less).then_some((span, start.as_constant().is_some())))
    }

    fn binary(&mut self, value: Input) -> Result<Option<(Op, [Input; 2])>> {
        let Some(op) = self.store.node(value).and_then(|node| node.full_width_op()) else { return Ok(None) };
        Ok(Some((op, [self.operand(NodeId(value.0), 0)?, self.operand(NodeId(value.0), 1)?])))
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
            let (start, step) = (self.settle_input(NodeId(phi.0), ENTRY)?, self.settle_input(id, 1 - place)?);
            let facts = [start, step, self.settle_input(test.node, 1 - test.side)?];
            let is_pinned_down = node.rule == Rule::Operation(op, Precision::Exact);
            return Ok(self.first_float(facts, op, test, is_ahead).map(|span| (span, is_pinned_down)));
        }
        Ok(None)
    }

    #[inline(never)]
    fn first_float(&self, facts: [Fact; 3], op: Op, test: &Test, is_ahead: bool) -> Option<Span> {
        let [start, step, limit] = facts.map(|fact| self.store.facts.load(fact).as_float().copied());
        let step = step.filter(|step| !step.grouping.is_sum())?;
        let step = if op == Op::FSub { step.negate() } else { step };
        first_float([start?, step, limit?], test.relation.outcomes, is_ahead.into())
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
