//! The operands and types of memory accesses, calls and terminators, and which rule each operation is under.

use super::pure::check_pure;
use super::{Verdict, ensure};
use crate::graph::Block;
use crate::ir::{Function, GlobalFlags, Globals, Module, Node, Type, Value};
use crate::op::spv::{opcode, storage};
use crate::op::{Kind, Op, Signature};

pub(super) const WRONG_COUNT: &str = "the instruction has the wrong number of operands";
const STRAY_VARIABLE: &str = "a variable is outside the first block";
pub(super) const NO_PART: &str = "an index selects no part of the composite";

/// The type of an operand that is a value. `NONE` for a literal, a type or a function.
#[cfg_attr(not(for_size), inline(always))]
pub(super) fn value_type(globals: &Globals, function: &Function, operand: Value) -> Type {
    match function.nodes.get(operand) {
        Some(node) => node.ty,
        None => global_type(globals, operand),
    }
}

#[cfg_attr(not(for_size), inline(always))]
pub(super) fn global_type(globals: &Globals, operand: Value) -> Type {
    globals.get(operand).filter(|global| global.opcode != opcode::FUNCTION).map_or(Type::NONE, |global| global.ty)
}

pub(super) fn check_signature(globals: &Globals, function: &Function) -> Verdict {
    ensure(globals.opcode(function.signature) == opcode::TYPE_FUNCTION, "a function needs a function type")?;
    let (params, expected) = (function.params(Function::ENTRY), globals.operands(function.signature));
    let matches = expected.len() == 1 + params.len()
        && expected[0] == globals[function.global].ty
        && params.iter().zip(&expected[1..]).all(|(&param, &ty)| function[param].ty == ty);
    ensure(matches, "a function's result or parameters differ from its type")
}

/// Checks an instruction that is in a block.
#[inline(never)]
pub(crate) fn verify_types(module: &Module, function: &Function, value: Value) -> Verdict {
    check_types(module, function, &function[value], function.operands(value))
}

/// The same, for one that is about to end its block so far. The commonest are seen to without a call.
#[cfg_attr(not(for_size), inline(always))]
pub(crate) fn check_types(module: &Module, function: &Function, node: &Node, operands: &[Value]) -> Verdict {
    let (globals, op, ty) = (&module.globals, node.op, node.ty);
    let typing = Typing { globals, function, ty, operands };
    match (op, operands) {
        (Op::Load, &[pointer, ref rest @ ..]) => typing.moves(pointer, ty, rest),
        (Op::Store, &[pointer, value, ref rest @ ..]) => typing.moves(pointer, typing.type_of(value), rest),
        (Op::Access | Op::InBoundsAccess, &[base, ref indices @ ..]) => typing.access(base, indices),
        (Op::Variable, &[class, ref initializer @ ..]) => typing.variable(node.block, class, initializer),
        _ if op.is_terminator() => typing.terminator(node),
        _ => match op.signature() {
            Signature::Same(kind, count) => typing.same(kind, count),
            Signature::Special => check_special(module, function, (op, ty, node.block), operands),
            _ => check_pure(globals, function, op, ty, operands),
        },
    }
}

#[inline(never)]
fn check_special(
    module: &Module,
    function: &Function,
    (op, ty, block): (Op, Type, Block),
    operands: &[Value],
) -> Verdict {
    let typing = Typing { globals: &module.globals, function, ty, operands };
    match (op, operands) {
        (Op::Call, _) => {
            let callee = operands.first().and_then(|&callee| module.globals.function(callee));
            typing.call(callee.map_or(Type::NONE, |id| module.functions[id].signature))
        }
        _ => typing.special(op, block),
    }
}

pub(super) struct Typing<'t> {
    pub globals: &'t Globals<'t>,
    pub function: &'t Function<'t>,
    pub ty: Type,
    pub operands: &'t [Value],
}

impl Typing<'_> {
    #[cfg_attr(not(for_size), inline(always))]
    pub fn type_of(&self, operand: Value) -> Type {
        value_type(self.globals, self.function, operand)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn is_integer(&self, operand: Value) -> bool {
        self.globals.is_scalar(self.type_of(operand), Kind::Int)
    }

    /// Checks that `pointer` points to `ty`, or to anything if it is untyped, and the memory operands.
    #[cfg_attr(not(for_size), inline(always))]
    fn moves(&self, pointer: Value, ty: Type, memory_operands: &[Value]) -> Verdict {
        let (globals, pointer) = (self.globals, self.type_of(pointer));
        if globals.pointee(pointer) != Some(ty) {
            check_untyped(globals, pointer, ty)?;
        }
        ensure(memory_operands.first().is_none_or(|mask| mask.is_literal()), "bad memory operands")
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn special(&self, op: Op, block: Block) -> Verdict {
        let (globals, ty) = (self.globals, self.ty);
        match (op, self.operands) {
            (Op::PtrAccess | Op::InBoundsPtrAccess, &[base, element, ref indices @ ..]) => {
                ensure(self.is_integer(element), "an index must be an integer")
                    .and_then(|()| self.access(base, indices))
            }
            (Op::CopyMemory, &[target, source, ref rest @ ..]) => {
                let pointee = [source, target].iter().find_map(|&pointer| globals.pointee(self.type_of(pointer)));
                let pointee = pointee.unwrap_or(Type::NONE);
                [target, source].iter().try_for_each(|&pointer| self.moves(pointer, pointee, rest))
            }
            (Op::Opaque, [code, ..]) => {
                ensure(ty == Type::NONE || globals.has(ty, GlobalFlags::TYPE), "the result type is no type")?;
                ensure(block == Function::ENTRY || *code != Value::short(opcode::UNTYPED_VARIABLE), STRAY_VARIABLE)
            }
            _ => Err(WRONG_COUNT),
        }
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn variable(&self, block: Block, class: Value, initializer: &[Value]) -> Verdict {
        const LOCAL: Value = Value::short(storage::FUNCTION as u16);
        ensure(initializer.len() <= 1, WRONG_COUNT)?;
        let pointer = self.globals.pointer(self.ty).filter(|pointer| pointer.0 == LOCAL && class == LOCAL);
        let pointee = pointer.map(|pointer| pointer.1).filter(|&pointee| self.globals.is_value_type(pointee));
        let pointee = pointee.ok_or("a local variable needs a pointer type of the Function storage class")?;
        let fits = initializer.iter().all(|&value| value.is_global() && self.type_of(value) == pointee);
        ensure(fits, "an initializer must be a constant of the variable's type")?;
        ensure(block == Function::ENTRY, STRAY_VARIABLE)
    }

    fn call(&self, signature: Type) -> Verdict {
        ensure(self.globals.opcode(signature) == opcode::TYPE_FUNCTION, "a call needs a function")?;
        let expected = self.globals.operands(signature);
        let fits = expected.len() == self.operands.len()
            && expected[0] == self.ty
            && self.operands[1..].iter().zip(&expected[1..]).all(|(&arg, &ty)| self.type_of(arg) == ty);
        ensure(fits, "a call's arguments or result differ from the function's type")
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn access(&self, base: Value, indices: &[Value]) -> Verdict {
        let globals = self.globals;
        let (class, mut ty) = globals.pointer(self.type_of(base)).ok_or("an access chain must start from a pointer")?;
        for &index in indices {
            ensure(self.is_integer(index), "an index must be an integer")?;
            let is_struct = globals.opcode(ty) == opcode::TYPE_STRUCT;
            ty = globals.member(ty, if is_struct { globals.bits(index).ok_or(NO_PART)? } else { 0 }).ok_or(NO_PART)?;
        }
        let fits = globals.pointer(self.ty) == Some((class, ty));
        ensure(fits, "an access chain has another type than the part that it points to")
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn terminator(&self, node: &Node) -> Verdict {
        let globals = self.globals;
        ensure(node.next() == Value::NONE, "an instruction follows a terminator")?;
        let all_literal = |operands: &[Value]| operands.iter().all(|operand| operand.is_literal());
        let needed = match (node.op, self.operands) {
            (Op::Jump, []) => 1,
            (Op::Branch, &[condition, ref weights @ ..]) if matches!(weights.len(), 0 | 2) && all_literal(weights) => {
                ensure(globals.is_scalar(self.type_of(condition), Kind::Bool), "a condition must be a boolean")?;
                2
            }
            (Op::Switch, &[selector, ref cases @ ..]) if cases.len() % 2 == 0 && all_literal(cases) => {
                ensure(self.is_integer(selector), "a switch needs an integer")?;
                1 + cases.len() / 2
            }
            (Op::Return, [] | [_]) => {
                let result = globals[self.function.global].ty;
                let fits = self.operands.first().map_or(globals.is_void(result), |&value| {
                    self.type_of(value) == result && !globals.is_void(result)
                });
                ensure(fits, "a return gives another type than the function's")?;
                0
            }
            (Op::Unreachable, []) | (Op::Terminate, [_, ..]) => 0,
            _ => return Err(WRONG_COUNT),
        };
        ensure(self.function[node.block].edges.len as usize == needed, "the terminator has the wrong number of targets")
    }
}

#[cold]
#[inline(never)]
fn check_untyped(globals: &Globals, pointer: Type, ty: Type) -> Verdict {
    ensure(globals.pointee(pointer).is_none(), "the pointer points to another type than the value's")?;
    ensure(globals.is_pointer(pointer) && globals.is_value_type(ty), "an operand must be a pointer")
}
