//! Trip counts: for each exit, the first iteration in which it is taken, and from those the loop's count.
//!
//! They are found on the graph whose ranges know no counts.

use super::conditions::{Claim, Implied};
use super::control::Exit;
use super::counters::Affine;
use super::facts::Fact;
use super::graph::Graph;
use super::node::{BACK, ENTRY, Input, Node, NodeId, Rule};
use super::progression::{NEVER, Progression, Span, first_float, steps};
use super::range::{Order, Relation};
use super::simulate::MOST_ITERATIONS;
use super::{IntRange, Precision, Range, Ssa};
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
        let (tested, extension) = self.without_extension(of, test.sides[test.side])?;
        let affine = &mut Affine::new(1);
        if !self.find_affine(of, tested, affine)? {
            return Ok(None);
        }
        let Some(step) = &self.own_step(of, affine.phi)? else { return self.bit_clearing_span(of, test) };
        let Range::Int(entry) = &self.solve_input(affine.phi, ENTRY)? else { return Ok(None) };
        let Some(limit) = &self.limit(test)? else { return Ok(None) };
        let other = test.sides[1 - test.side];
        let is_fixed = limit.as_constant().is_some() || self.is_invariant(of, other)?;
        let mut difference = None;
        if is_fixed && extension.is_none() && affine.scale.as_constant() == Some(1) {
            let entry = self.sole_input(affine.phi, ENTRY)?;
            difference = self.difference(other, entry)?;
        }
        let (difference, stepping) =
            (difference.as_ref(), if S::IS_TRUSTED { self.stepping(affine.phi)? } else { None });
        let is_next = stepping.is_some() && self.sole_input(affine.phi, BACK)? == tested;
        let counter = Counter { affine, entry, step, stepping, is_next, limit, extension, is_fixed, difference };
        let first =
            if stepping.is_some() { counter.first_unless_wrapped(test.relation) } else { counter.first(test.relation) };
        let Some((span, is_concrete)) = first else { return Ok(None) };
        Ok(Some((span, is_concrete || !is_fixed && self.find_affine(of, other, affine)?)))
    }

    /// The range of the other side. If that is a conversion, its operand may have been tested since it was made.
    #[inline(never)]
    fn limit(&mut self, test: &Test) -> Result<Option<IntRange>> {
        let Some(limit) = self.int_input(test.node, 1 - test.side)? else { return Ok(None) };
        let other = test.sides[1 - test.side];
        let Some(&node) = self.store.node(other).filter(|node| node.keeps_low_bits(1)) else { return Ok(Some(limit)) };
        let operand = self.identity(node.inputs[0])?;
        let guarded = self.guarded_in(operand, self.store.nodes[test.node].block)?;
        self.settle(guarded)?;
        Ok(self.converted(&node, guarded).and_then(|it| it.meet(&limit)).or(Some(limit)))
    }

    #[inline(never)]
    fn converted(&self, conversion: &Node, operand: Input) -> Option<IntRange> {
        conversion.evaluate::<S>(&self.store.modes, &mut [self.store.range(operand); 4]).as_int().copied()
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
        let Some(start) = self.int_input(NodeId(phi.0), ENTRY)? else { return Ok(None) };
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

/// All that has been found out about the two sides of a test.
struct Counter<'c> {
    affine: &'c Affine,
    /// Of the phi itself.
    entry: &'c IntRange,
    step: &'c IntRange,
    /// The operation that takes the step, if it has a wrap flag.
    stepping: Option<(Op, Precision)>,
    limit: &'c IntRange,
    /// Whether there is such an operation, and its result is what is tested.
    is_next: bool,
    /// How the tested side is widened for the test.
    extension: Option<Op>,
    /// Whether the limit is invariant, and if it is, how far it may be known to lie from the phi's entry.
    is_fixed: bool,
    difference: Option<&'c IntRange>,
}

impl Counter<'_> {
    /// As `first`, but no later than a wrap flag allows. A wrapped value may not be tested, though it may be made
    /// and carried into an iteration that another exit ends.
    fn first_unless_wrapped(&self, relation: Relation) -> Option<(Span, bool)> {
        let found = self.first(relation);
        let latest = self.steps_until_wrap(false).min(self.steps_until_wrap(true));
        if latest == NEVER || found.is_some_and(|(span, _)| span.earliest == NEVER) {
            return found;
        }
        let ((span, is_concrete), latest) =
            (found.unwrap_or((Span::UNKNOWN, false)), latest - u128::from(self.is_next));
        Some((span.narrowed(Span { earliest: 0, latest }), is_concrete))
    }

    /// What each step adds as a true number, if a flag says that it does not wrap.
    fn true_step(&self, is_signed: bool) -> Option<(i128, i128)> {
        let (op, _) = self.stepping.filter(|(_, precision)| precision.never_wraps(is_signed))?;
        let amount = if op == Op::IAdd { *self.step } else { self.step.negate() };
        let (low, high) = if is_signed { amount.signed() } else { amount.unsigned() };
        Some(if op == Op::IAdd { (low, high) } else { (-high, -low) })
    }

    fn steps_until_wrap(&self, is_signed: bool) -> u128 {
        let ends = |range: &IntRange| if is_signed { range.signed() } else { range.unsigned() };
        let ((low, high), (least, most)) = (ends(self.entry), ends(&IntRange::any(self.entry.bits)));
        match self.true_step(is_signed) {
            Some((slowest @ 1.., _)) => steps(most - low + 1, slowest),
            Some((_, slowest @ ..0)) => steps(high - least + 1, -slowest),
            _ => NEVER,
        }
    }

    /// When the test first holds, and whether it is all constants.
    #[inline(never)]
    fn first(&self, relation: Relation) -> Option<(Span, bool)> {
        let Affine { scale, offset, is_ahead, .. } = self.affine;
        let (limit, relation) = match self.extension {
            Some(op) => narrowed(op, scale.bits, self.limit, relation)?,
            None => (*self.limit, relation),
        };
        let scaled = |range: &IntRange| if scale.as_constant() == Some(1) { *range } else { range.multiply(scale) };
        let step = scaled(&self.step.cut(scale.bits));
        let offset = if *is_ahead { offset.add(&step) } else { *offset };
        let start = scaled(&self.entry.cut(scale.bits)).add(&offset);
        let mut distance = self.is_fixed.then(|| limit.subtract(&start));
        if let Some(difference) = self.difference {
            distance = distance?.meet(&difference.subtract(&offset));
        }
        let is_concrete = [start, step, limit].iter().all(|range| range.as_constant().is_some());
        let is_plain = self.is_next || scale.as_constant() == Some(1) && self.affine.offset.as_constant() == Some(0);
        let never_wraps =
            is_plain && scale.bits == self.step.bits && self.true_step(relation.is_signed()) == Some(step.signed());
        Some((Progression { start, step, limit, distance, never_wraps }.first(relation), is_concrete))
    }
}

/// A test of an extended integer as one of the integer itself, if every limit is such an extension too.
fn narrowed(extension: Op, bits: u8, limit: &IntRange, relation: Relation) -> Option<(IntRange, Relation)> {
    let ends = |range: &IntRange| if extension == Op::SConvert { range.signed() } else { range.unsigned() };
    let ((low, high), (least, most)) = (ends(limit), ends(&IntRange::any(bits)));
    let order = if extension == Op::SConvert { relation.order } else { Order::Unsigned };
    (least <= low && high <= most).then(|| (IntRange::between(bits, low, high), Relation { order, ..relation }))
}

/// A comparison, seen from the side that may be a counter.
struct Test {
    node: NodeId,
    side: usize,
    sides: [Input; 2],
    /// Of that side to the other.
    relation: Relation,
}
