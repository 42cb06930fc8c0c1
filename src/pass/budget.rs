//! How many instructions unrolling and index lowering may add to a module, together.

use crate::ir::Module;

const ALLOWANCE: usize = 1 << 16;
const GROWTH: usize = 8;

pub(super) struct Budget(usize);

impl Budget {
    pub fn new(module: &Module) -> Self {
        let size: usize = module.functions.iter().map(|function| function.nodes.len()).sum();
        Self(size.saturating_mul(GROWTH).saturating_add(ALLOWANCE))
    }

    /// Takes `cost` from the budget, if it has that much.
    pub fn spend(&mut self, cost: u64) -> bool {
        let left = usize::try_from(cost).ok().and_then(|cost| self.0.checked_sub(cost));
        left.map(|left| self.0 = left).is_some()
    }
}
