//! Whether the operands of an integer multiply fit 16 bits. Intel's execution units multiply 32 by 16 bits at once.

use super::{Analysis, Definition, Lane, Range, Ssa};
use crate::error::Result;
use crate::op::Op;

/// The 16-bit types that hold every component of an operand, wherever the multiply runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fit {
    /// It is from -32,768 to 32,767, read as signed.
    pub signed: bool,
    /// It is from 0 to 65,535, read as unsigned.
    pub unsigned: bool,
}

/// What is known of an integer multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MultiplyFacts {
    /// The product.
    pub value: u32,
    /// The width of the product and of its operands.
    pub bits: u32,
    /// For the first operand and the second.
    pub operands: [Fit; 2],
}

impl MultiplyFacts {
    /// Whether some operand fits a 16-bit type.
    pub fn has_narrow_operand(&self) -> bool {
        self.operands.iter().any(|fit| fit.signed || fit.unsigned)
    }
}

impl Analysis<'_> {
    /// `None` if the value is no integer multiply. In code that never runs, everything fits.
    pub fn multiply(&mut self, ssa: &impl Ssa, value: u32) -> Result<Option<MultiplyFacts>> {
        let mut facts = MultiplyFacts { value, bits: 0, operands: [Fit { signed: true, unsigned: true }; 2] };
        for component in 0..ssa.lane_count(value) as u8 {
            let Definition::Operation { op: Op::IMul, block, result, operands, .. } =
                ssa.define(Lane { value, component })
            else {
                return Ok(None);
            };
            facts.bits = result.bits.into();
            for (fit, term) in facts.operands.iter_mut().zip(operands) {
                let range = self.range(ssa, term, Some(block))?;
                if let Range::Int(range) = if range == Range::Undefined { Range::any(result) } else { range } {
                    fit.signed &= i16::try_from(range.signed_min).is_ok() && i16::try_from(range.signed_max).is_ok();
                    fit.unsigned &= u16::try_from(range.unsigned_max).is_ok();
                }
            }
        }
        Ok((facts.bits != 0).then_some(facts))
    }
}
