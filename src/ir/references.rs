//! Finds where a function calls or names others.

use super::{Flags, Function, FunctionId, Globals, Module, Value};
use crate::cause::Result;
use crate::mem::Vec;
use crate::op::Op;

/// An instruction that calls or names a function.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub user: Value,
    pub callee: FunctionId,
    /// Or else it takes the function's address.
    pub is_call: bool,
    pub is_in_continue: bool,
}

impl<'a> Module<'a> {
    /// Those of all functions.
    pub(crate) fn references(&self) -> Result<Vec<'a, Reference>> {
        let mut found = Vec::new(self.arena.scratch());
        self.functions.iter().try_for_each(|function| function.find_references(&self.globals, &mut found))?;
        Ok(found)
    }
}

impl Function<'_> {
    /// Appends them in layout order. Debug information does not count.
    #[inline(never)]
    pub fn find_references(&self, globals: &Globals, found: &mut Vec<Reference>) -> Result {
        for &block in self.layout.iter() {
            let mut user = self[block].first;
            while let Some(node) = self.nodes.get(user) {
                if matches!(node.op, Op::Call | Op::Opaque) {
                    self.add_references(globals, user, found)?;
                }
                user = node.next;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_references(&self, globals: &Globals, user: Value, found: &mut Vec<Reference>) -> Result {
        let node = &self[user];
        let operands = if node.flags.contains(Flags::HINT) { &[] } else { self.list(node.operands()) };
        for (place, &operand) in operands.iter().enumerate() {
            let Some(callee) = globals.function(operand) else { continue };
            let (is_call, is_in_continue) = (node.op == Op::Call && place == 0, self[node.block].is_in_continue);
            found.push(Reference { user, callee, is_call, is_in_continue })?;
        }
        Ok(())
    }
}
