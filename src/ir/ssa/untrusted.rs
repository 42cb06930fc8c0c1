//! What the analyses are not told of a shader that may be hostile.

use super::FunctionSsa;
use crate::analysis::{Definition, Term};
use crate::error::Result;
use crate::ir::{FunctionId, Module, Node, Value};
use crate::op::spv::{opcode, storage};
use crate::op::{Kind, Op, Scalar};

impl<'m> FunctionSsa<'m> {
    /// For proofs that a guard is needless. They rest on no float, and on no promise that memory stays the same.
    pub fn untrusted(module: &'m Module<'m>, id: FunctionId) -> Result<Self> {
        // The workgroup size is looked for in all the declarations.
        module.arena.spend(module.globals.len() + module.directives.len())?;
        Ok(Self { is_trusted: false, ..Self::new(module, id) })
    }

    /// The definition to give in place of the true one, if any.
    #[cold]
    pub(super) fn withheld(&self, value: Value, node: &Node, scalar: Scalar) -> Option<Definition> {
        let first = *self.function.list(node.operands()).first()?;
        let may_be_undefined = match node.op {
            Op::Load => matches!(self.class_of(first), Some(storage::WORKGROUP | storage::OUTPUT)),
            // Such as a texel past the edge, or the value of an inactive invocation.
            Op::Opaque => {
                let code = self.function.opaque_opcode(value);
                code != opcode::ARRAY_LENGTH && !opcode::is_atomic(code)
            }
            _ => false,
        };
        if may_be_undefined {
            return Some(Definition::Alias(Term::Undefined));
        }
        let is_of_floats = self.shape_of(first).is_some_and(|shape| shape.scalar.kind == Kind::Float);
        is_of_floats.then_some(Definition::Unknown(node.block, scalar))
    }

    /// Whether what a load reads stays the same if it is declared to. A buffer may be bound a second time, writably.
    pub(super) fn believes_read_only(&self, load: &Node) -> bool {
        self.is_trusted || self.class_of(self.function.list(load.operands())[0]) == Some(storage::PUSH_CONSTANT)
    }

    fn class_of(&self, pointer: Value) -> Option<u32> {
        self.globals.storage_class(self.function.type_of(self.globals, pointer))
    }
}
