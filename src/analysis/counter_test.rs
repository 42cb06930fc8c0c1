//! When a test of an integer counter first holds, from all that has been found out about its two sides.

use super::counters::Affine;
use super::facts::{Fact, Facts};
use super::progression::{NEVER, Progression, Span, steps};
use super::range::{Order, Relation};
use super::{IntRange, Precision, Ssa};
use crate::op::Op;

/// A loop's phi, and what a value that follows from it is compared with.
pub(super) struct Counter {
    /// Of the phi itself.
    pub entry: Fact,
    pub step: Fact,
    /// The operation that takes the step, if it has a wrap flag.
    pub stepping: Option<(Op, Precision)>,
    /// Whether there is such an operation, and its result is what is tested.
    pub is_next: bool,
    pub limit: Fact,
    /// How the tested side is widened for the test.
    pub extension: Option<Op>,
    /// Whether the limit is invariant, and if it is, how far it lies from the phi's entry, or else `EMPTY`.
    pub is_fixed: bool,
    pub difference: Fact,
}

impl Counter {
    /// When the test first holds, and whether it is all constants.
    ///
    /// That is no later than a wrap flag allows. A wrapped value may not be tested, though it may be made and carried
    /// into an iteration that another exit ends.
    #[inline(never)]
    pub fn first<S: Ssa>(&self, affine: &Affine, relation: Relation, facts: &Facts) -> Option<(Span, bool)> {
        let (entry, step) = (&facts.int(self.entry)?, &facts.int(self.step)?);
        let true_step = |is_signed| if S::IS_TRUSTED { self.true_step(step, is_signed) } else { None };
        let found = self.progression(affine, [entry, step], relation, facts).map(|(mut progression, relation)| {
            let is_itself = affine.scale.as_constant() == Some(1) && affine.offset.as_constant() == Some(0);
            progression.never_wraps = (self.is_next || is_itself)
                && affine.scale.bits == step.bits
                && true_step(relation.is_signed()) == Some(step.signed());
            let Progression { start, step, limit, .. } = &progression;
            (progression.first(relation), [start, step, limit].iter().all(|range| range.as_constant().is_some()))
        });
        let until_wrap = |is_signed| true_step(is_signed).map_or(NEVER, |it| steps_until_wrap(entry, it, is_signed));
        let latest = until_wrap(false).min(until_wrap(true));
        if latest == NEVER || found.is_some_and(|(span, _)| span.earliest == NEVER) {
            return found;
        }
        let (span, is_concrete) = found.unwrap_or((Span::UNKNOWN, false));
        Some((span.narrowed(Span { earliest: 0, latest: latest - u128::from(self.is_next) }), is_concrete))
    }

    /// What each step adds as a true number, if a flag says that it does not wrap.
    fn true_step(&self, step: &IntRange, is_signed: bool) -> Option<(i128, i128)> {
        let (op, _) = self.stepping.filter(|(_, precision)| precision.never_wraps(is_signed))?;
        let (low, high) = if op == Op::IAdd { *step } else { step.negate() }.ends(is_signed);
        Some(if op == Op::IAdd { (low, high) } else { (-high, -low) })
    }

    /// How the tested value moves, and the test at its width.
    fn progression(
        &self,
        Affine { scale, offset, is_ahead, .. }: &Affine,
        [entry, step]: [&IntRange; 2],
        relation: Relation,
        facts: &Facts,
    ) -> Option<(Progression, Relation)> {
        let (limit, relation) = match (facts.int(self.limit)?, self.extension) {
            (limit, Some(op)) => narrowed(op, scale.bits, &limit, relation)?,
            (limit, None) => (limit, relation),
        };
        let scaled = |range: &IntRange| if scale.as_constant() == Some(1) { *range } else { range.multiply(scale) };
        let step = scaled(&step.cut(scale.bits));
        let offset = if *is_ahead { offset.add(&step) } else { *offset };
        let start = scaled(&entry.cut(scale.bits)).add(&offset);
        let mut distance = self.is_fixed.then(|| limit.subtract(&start));
        if let Some(difference) = facts.int(self.difference) {
            distance = distance?.meet(&difference.subtract(&offset));
        }
        Some((Progression { start, step, limit, distance, never_wraps: false }, relation))
    }
}

fn steps_until_wrap(entry: &IntRange, step: (i128, i128), is_signed: bool) -> u128 {
    let ((low, high), (least, most)) = (entry.ends(is_signed), IntRange::any(entry.bits).ends(is_signed));
    match step {
        (slowest @ 1.., _) => steps(most - low + 1, slowest),
        (_, slowest @ ..0) => steps(high - least + 1, -slowest),
        _ => NEVER,
    }
}

/// A test of an extended integer as one of the integer itself, if every limit is such an extension too.
fn narrowed(extension: Op, bits: u8, limit: &IntRange, relation: Relation) -> Option<(IntRange, Relation)> {
    let ends = |range: &IntRange| range.ends(extension == Op::SConvert);
    let ((low, high), (least, most)) = (ends(limit), ends(&IntRange::any(bits)));
    let order = if extension == Op::SConvert { relation.order } else { Order::Unsigned };
    (least <= low && high <= most).then(|| (IntRange::between(bits, low, high), Relation { order, ..relation }))
}
