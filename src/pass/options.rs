//! What a caller can choose about the passes.

use crate::op::spv::storage;

/// Limits for the passes that make code larger. Start from [`Options::default`] and change fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The most trips of a loop that is unrolled without a hint. The default is 32.
    pub unroll_trips: u32,
    /// The most that such a loop's instructions times its trips may come to. The default is 832.
    pub unroll_cost: u32,
    /// The storage classes whose indirect indices are lowered: bit `n` stands for the class that SPIR-V numbers `n`.
    /// The default is Private and Function.
    pub indirect_storage: u64,
    /// The most elements that the indirect indices of a lowered access may choose from. The default is 16.
    pub indirect_elements: u32,
}

impl Default for Options {
    fn default() -> Self {
        let indirect_storage = 1 << storage::PRIVATE | 1 << storage::FUNCTION;
        Self { unroll_trips: 32, unroll_cost: 832, indirect_storage, indirect_elements: 16 }
    }
}
