//! The integer multiplies of a function, and which of their operands fit 16 bits.

use super::Facts;
use crate::analysis::MultiplyFacts;
use crate::error::{Error, Result};
use crate::ir::Value;
use crate::op::Op;

impl Facts<'_> {
    /// The multiplies of integers and of integer vectors in the code that can be reached, in order.
    pub fn multiplies(&mut self) -> impl Iterator<Item = Result<MultiplyFacts>> {
        let function = self.ssa.function;
        let all = function.all_instructions().filter(|&value| function[value].op == Op::IMul);
        all.filter(|&value| function[function[value].block].is_reachable).map(|value| self.multiply(value.0))
    }

    /// What is known of the multiply that defines `value`.
    pub fn multiply(&mut self, value: u32) -> Result<MultiplyFacts> {
        let found = match self.ssa.function.op(Value(value)) {
            Op::IMul => self.analysis.multiply(&self.ssa, value).map_err(|error| self.placed(error))?,
            _ => None,
        };
        found.ok_or(Error::argument("value {} is no integer multiply").with(value))
    }
}
