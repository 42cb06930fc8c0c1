//! The operands and types that each operation takes.

use super::{Verdict, ensure};
use crate::graph::Block;
use crate::ir::{Function, GlobalFlags, Globals, Module, Node, Type, Value};
use crate::mem::Region;
use crate::op::spv::{opcode, storage};
use crate::op::{Kind, Op, Shape, Signature};

const WRONG_COUNT: &str = "the instruction has the wrong number of operands";
const STRAY_VARIABLE: &str = "a variable is outside the first block";
const NO_PART: &str = "an index selects no part of the composite";
const WRONG_TYPE: &str = "an operand has the wrong type for the operation";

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

#[inline(never)]
fn check_pure(globals: &Globals, function: &Function, op: Op, ty: Type, operands: &[Value]) -> Verdict {
    let typing = Typing { globals, function, ty, operands };
    match op.signature() {
        Signature::Composite => typing.composite(op),
        signature => typing.arithmetic(signature),
    }
}

/// Whether a pure operation on globals is well typed.
pub(crate) fn is_well_typed(globals: &Globals, op: Op, ty: Type, operands: &[Value], scratch: Region) -> bool {
    let nowhere = Function::new(scratch, Value::NONE, Type::NONE);
    check_pure(globals, &nowhere, op, ty, operands).is_ok()
}

struct Typing<'t> {
    globals: &'t Globals<'t>,
    function: &'t Function<'t>,
    ty: Type,
    operands: &'t [Value],
}

impl Typing<'_> {
    #[cfg_attr(not(for_size), inline(always))]
    fn type_of(&self, operand: Value) -> Type {
        value_type(self.globals, self.function, operand)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn shape_of(&self, operand: Value) -> Option<Shape> {
        self.globals.shape(self.type_of(operand))
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn is_integer(&self, operand: Value) -> bool {
        self.globals.is_scalar(self.type_of(operand), Kind::Int)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn count(&self, count: u8) -> Verdict {
        if self.operands.len() == count as usize { Ok(()) } else { Err(WRONG_COUNT) }
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn all_shaped(&self, operands: &[Value], shape: Shape) -> bool {
        for &operand in operands {
            if self.shape_of(operand) != Some(shape) {
                return false;
            }
        }
        true
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn result(&self, kind: Kind) -> Verdict<Shape> {
        let ty = self.globals.get(self.ty).filter(|ty| ty.flags.contains(GlobalFlags::TYPE));
        ty.and_then(|ty| ty.shape)
            .filter(|shape| shape.scalar.kind == kind)
            .ok_or("the result has the wrong type for the operation")
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn same(&self, kind: Kind, count: u8) -> Verdict {
        self.count(count)?;
        self.result(kind)?;
        for &operand in self.operands {
            // Integers may differ in sign.
            let ty = self.type_of(operand);
            ensure(ty == self.ty || self.globals.shape(ty) == self.globals.shape(self.ty), WRONG_TYPE)?;
        }
        Ok(())
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn arithmetic(&self, signature: Signature) -> Verdict {
        let (globals, operands) = (self.globals, self.operands);
        let result = |kind| self.result(kind);
        let of_kind = |operand, kind| self.shape_of(operand).filter(|shape| shape.scalar.kind == kind);
        let lanes = |operand, kind| of_kind(operand, kind).map(|shape| shape.components);
        let fits = match signature {
            Signature::Same(kind, count) => return self.same(kind, count),
            Signature::Test(kind, count) => {
                let components = self.count(count).and(result(Kind::Bool))?.components;
                of_kind(operands[0], kind)
                    .is_some_and(|shape| shape.components == components && self.all_shaped(&operands[1..], shape))
            }
            Signature::Convert(from, to) => {
                let shape = self.count(1).and(result(to))?;
                lanes(operands[0], from) == Some(shape.components)
            }
            Signature::Shift => {
                let shape = self.count(2).and(result(Kind::Int))?;
                self.all_shaped(&operands[..1], shape) && lanes(operands[1], Kind::Int) == Some(shape.components)
            }
            Signature::BitField(count) => {
                let shape = self.count(count + 2).and(result(Kind::Int))?;
                let (fields, places) = operands.split_at(count as usize);
                self.all_shaped(fields, shape) && places.iter().all(|&place| self.is_integer(place))
            }
            Signature::Scale => {
                let shape = self.count(2).and(result(Kind::Float))?;
                self.all_shaped(&operands[..1], shape)
                    && self.all_shaped(&operands[1..], Shape { components: 1, ..shape })
            }
            Signature::Select => {
                self.count(3)?;
                let components = globals.shape(self.ty).map_or(1, |shape| shape.components);
                lanes(operands[0], Kind::Bool).is_some_and(|count| count == 1 || count == components)
                    && globals.is_value_type(self.ty)
                    && operands[1..].iter().all(|&arm| self.type_of(arm) == self.ty)
            }
            Signature::Bitcast => {
                self.count(1)?;
                ensure(globals.is_value_type(self.ty), WRONG_TYPE)?;
                let size = |ty| match globals.shape(ty).filter(|shape| shape.scalar.kind != Kind::Bool) {
                    Some(shape) => Ok(u32::from(shape.scalar.bits) * u32::from(shape.components)),
                    None => Err(globals.is_pointer(ty)),
                };
                match (size(self.ty), size(self.type_of(operands[0]))) {
                    (Ok(to), Ok(from)) => to == from,
                    (to, from) => to != Err(false) && from != Err(false),
                }
            }
            Signature::Reduce(kind, count) => {
                let result = self.count(count).and(result(kind))?;
                let is_whole = |shape| result == Shape { components: 1, ..shape } && self.all_shaped(operands, shape);
                self.shape_of(operands[0]).is_some_and(is_whole)
            }
            _ => {
                self.count(2)?;
                let is_pair = globals.opcode(self.ty) == opcode::TYPE_STRUCT && globals.length(self.ty) == Some(2);
                of_kind(operands[0], Kind::Int).is_some_and(|shape| {
                    let has_halves =
                        || globals.operands(self.ty).iter().all(|&half| globals.shape(half) == Some(shape));
                    is_pair && has_halves() && self.all_shaped(operands, shape)
                })
            }
        };
        ensure(fits, WRONG_TYPE)
    }

    /// The type of the part that literal indices lead to.
    #[cfg_attr(not(for_size), inline(always))]
    fn part_type(&self, mut ty: Type, indices: &[Value]) -> Verdict<Type> {
        for &index in indices {
            ensure(index.is_literal(), NO_PART)?;
            let index = u64::from(self.globals.word(index));
            // Specialization may leave an array shorter than an index into it.
            let may_be_past = self.globals.opcode(ty) == opcode::TYPE_ARRAY;
            ensure(may_be_past || self.globals.length(ty).is_none_or(|length| index < length), NO_PART)?;
            ty = self.globals.member(ty, index).ok_or(NO_PART)?;
        }
        Ok(ty)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn composite(&self, op: Op) -> Verdict {
        let (globals, ty) = (self.globals, self.ty);
        ensure(globals.is_value_type(ty), "the result needs the type of a value")?;
        let vector_of = |operand| {
            let vector = self.type_of(operand);
            globals.shape(vector).filter(|shape| shape.components > 1).map(|_| globals.component_type(vector))
        };
        let fits = match (op, self.operands) {
            (Op::Copy, &[value]) => self.type_of(value) == ty,
            (Op::Construct, parts) if is_vector(globals, ty) => {
                let is_alike = |&part: &Value| globals.component_type(self.type_of(part)) == globals.component_type(ty);
                let components =
                    parts.iter().filter_map(|&part| self.shape_of(part)).map(|shape| u64::from(shape.components));
                parts.iter().all(is_alike) && globals.length(ty) == Some(components.sum())
            }
            (Op::Construct, parts) => is_made_of(globals, ty, parts, |part| self.type_of(part)),
            (Op::Extract, &[whole, ref indices @ ..]) => self.part_type(self.type_of(whole), indices)? == ty,
            (Op::Insert, &[part, whole, ref indices @ ..]) => {
                self.type_of(whole) == ty && self.part_type(ty, indices)? == self.type_of(part)
            }
            (Op::Shuffle, &[first, second, ref picks @ ..]) => {
                let component = is_vector(globals, ty).then(|| globals.component_type(ty));
                let total: u32 = [first, second]
                    .iter()
                    .filter_map(|&half| self.shape_of(half))
                    .map(|shape| u32::from(shape.components))
                    .sum();
                let is_pick =
                    |&pick: &Value| pick.is_literal() && (globals.word(pick) < total || globals.word(pick) == u32::MAX);
                component.is_some()
                    && [vector_of(first), vector_of(second)] == [component; 2]
                    && globals.length(ty) == Some(picks.len() as u64)
                    && picks.iter().all(is_pick)
            }
            (Op::ExtractDynamic, &[vector, index]) => vector_of(vector) == Some(ty) && self.is_integer(index),
            (Op::InsertDynamic, &[vector, component, index]) => {
                self.type_of(vector) == ty
                    && vector_of(vector) == Some(self.type_of(component))
                    && self.is_integer(index)
            }
            _ => return Err(WRONG_COUNT),
        };
        ensure(fits, "an operand has the wrong type for the composite")
    }

    /// Checks that `pointer` points to `ty`, or to anything if it is untyped, and the memory operands.
    #[cfg_attr(not(for_size), inline(always))]
    fn moves(&self, pointer: Value, ty: Type, memory_operands: &[Value]) -> Verdict {
        let (globals, pointer) = (self.globals, self.type_of(pointer));
        match globals.pointee(pointer) {
            Some(pointee) => ensure(pointee == ty, "the pointer points to another type than the value's")?,
            None => ensure(globals.is_pointer(pointer) && globals.is_value_type(ty), "an operand must be a pointer")?,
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

/// Whether these are all the parts of a composite type.
#[cfg_attr(not(for_size), inline(always))]
pub(super) fn is_made_of(globals: &Globals, ty: Type, parts: &[Value], type_of: impl Fn(Value) -> Type) -> bool {
    let is_counted =
        globals.length(ty).map_or_else(|| globals.member(ty, 0).is_some(), |length| length == parts.len() as u64);
    let is_struct = globals.opcode(ty) == opcode::TYPE_STRUCT;
    let mut member = None;
    for (index, &part) in parts.iter().enumerate() {
        if is_struct || index == 0 {
            member = globals.member(ty, index as u64);
        }
        if member != Some(type_of(part)) {
            return false;
        }
    }
    is_counted
}

fn is_vector(globals: &Globals, ty: Type) -> bool {
    globals.shape(ty).is_some_and(|shape| shape.components > 1)
}
