//! Gives a driver's untyped values the types that the analyses need.
//!
//! A component has three lanes for three ways to read it: the way that its operation gives it, the other of integer
//! and float, and as a truth. A phi, a select or a copy reads its sources in the way that it is read itself, so a
//! float keeps its range through them. Further lanes hold the steps of an operation that is spelled out.

use super::Host;
use super::function::{HostFunction, Source};
use super::operations::Form;
use super::values::{Item, NO_FLOAT, Number, gives_float, is_float_width};
use crate::analysis::{Lane, Term};
use crate::error::{Result, require};
use crate::graph::Cfg;
use crate::op::{Kind, Op, Scalar, Signature};

pub(super) const OWN: u8 = 0;
pub(super) const OTHER: u8 = 1;
pub(super) const TRUTH: u8 = 2;
pub(super) const VIEWS: u8 = 3;

/// How many values are looked at to see that a wide one is zero or all ones.
const MOST_VALUES: usize = 32;

/// The type of so many bits, read in one way. A single bit is always a boolean.
#[inline]
pub(super) fn scalar(kind: Kind, bits: u8) -> Scalar {
    if kind == Kind::Bool || bits == 1 { Scalar::BOOL } else { Scalar { kind, bits } }
}

impl Item {
    /// How a lane below `VIEWS` reads it.
    #[inline]
    pub fn kind(&self, lane: u8) -> Kind {
        match lane {
            TRUTH => Kind::Bool,
            _ if gives_float(self.form, self.flags) == (lane == OWN) => Kind::Float,
            _ => Kind::Int,
        }
    }

    #[inline]
    pub fn is_test(&self) -> bool {
        matches!(self.form, Form::Operation(op) if matches!(op.signature(), Signature::Test(..) | Signature::Reduce(Kind::Bool, _)))
    }
}

impl Number {
    #[inline]
    pub fn lane(self, component: u8) -> Term {
        Term::Lane(Lane { value: self.0, component })
    }
}

impl Source {
    #[inline]
    pub fn read(&self, kind: Kind) -> Result<Term> {
        require(kind != Kind::Float || self.bits().is_none_or(is_float_width), NO_FLOAT)?;
        Ok(self.view(kind))
    }

    /// The same, for a kind that any width can have.
    #[inline]
    pub fn view(&self, kind: Kind) -> Term {
        match *self {
            Self::Undefined | Self::Item(_, Item { form: Form::Undefined, .. }) => Term::Undefined,
            Self::Constant(_, value) if kind == Kind::Bool => Term::Constant(Scalar::BOOL, (value != 0).into()),
            Self::Constant(bits, value) => Term::Constant(scalar(kind, bits), value),
            Self::Item(number, item) if item.bits == 1 || item.kind(OWN) == kind => number.lane(OWN),
            Self::Item(number, _) => number.lane(if kind == Kind::Bool { TRUTH } else { OTHER }),
        }
    }

    /// The same, for a source that must have a certain width.
    #[inline]
    pub fn read_as(&self, kind: Kind, bits: u8) -> Result<Term> {
        require(self.bits().is_none_or(|own| own == bits), "the width of a source does not match")?;
        self.read(kind)
    }
}

impl<H: Host> HostFunction<'_, H> {
    #[inline]
    pub(super) fn operand(&self, item: &Item, place: u32) -> Result<Source> {
        self.source(item.start + place, item.block, item.standing)
    }

    /// A phi uses a source at the end of the block that it comes from.
    pub(super) fn phi_operand(&self, phi: &Item, rank: u32) -> Result<Source> {
        self.source(phi.start + rank, self.blocks.predecessors(phi.block)[rank as usize].block, phi.standing)
    }

    /// Whether a wide value's truth follows from those of its sources, as in the logic of all-ones booleans.
    pub(super) fn is_logic(&self, number: Number, item: &Item) -> Result<bool> {
        match item.form {
            // One boolean is enough to mask the other source whole.
            Form::Operation(Op::And | Op::Or) => {
                Ok(self.is_boolean(self.operand(item, 0)?)? || self.is_boolean(self.operand(item, 1)?)?)
            }
            _ => self.is_boolean(Source::Item(number, *item)),
        }
    }

    /// Whether it is plainly zero or all ones.
    #[inline(never)]
    fn is_boolean(&self, source: Source) -> Result<bool> {
        let mut found: heapless::Vec<Number, MOST_VALUES> = heapless::Vec::new();
        if !may_be_boolean(source, &mut found) {
            return Ok(false);
        }
        let mut next = 0;
        while let Some(item) = found.get(next).map(|number| self.item(number.0)) {
            let places = match item.form {
                Form::Select => 1..3,
                Form::Phi if item.block == self.cfg.entry() || item.count as usize > MOST_VALUES => return Ok(false),
                Form::Copy | Form::Phi | Form::Operation(Op::And | Op::Or | Op::Xor | Op::Not) => 0..item.count,
                _ => return Ok(false),
            };
            for place in places {
                let source =
                    if item.form == Form::Phi { self.phi_operand(&item, place) } else { self.operand(&item, place) }?;
                if !may_be_boolean(source, &mut found) {
                    return Ok(false);
                }
            }
            next += 1;
        }
        Ok(true)
    }
}

/// A value that it cannot tell of yet is added to `found`.
fn may_be_boolean(source: Source, found: &mut heapless::Vec<Number, MOST_VALUES>) -> bool {
    match source {
        Source::Constant(bits, value) => value == 0 || value == Scalar::int(bits).mask(),
        Source::Item(number, item) => item.is_test() || found.contains(&number) || found.push(number).is_ok(),
        Source::Undefined => false,
    }
}
