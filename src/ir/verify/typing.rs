//! The operands and types that each operation takes.

use crate::error::{Error, Result, require};
use crate::ir::{Function, GlobalFlags, Globals, Node, Type, Value};
use crate::mem::Region;
use crate::op::spv::{opcode, storage};
use crate::op::{Kind, Op, Shape, Signature};

const WRONG_COUNT: Error = Error::invalid("the instruction has the wrong number of operands");

/// The type of an operand that is a value. `NONE` for a literal, a type or a function.
#[inline(always)]
pub(super) fn value_type(globals: &Globals, function: &Function, operand: Value) -> Type {
    match function.nodes.get(operand) {
        Some(node) => node.ty,
        None => globals
            .get(operand)
            .filter(|global| global.opcode != opcode::FUNCTION)
            .map_or(Type::NONE, |global| global.ty),
    }
}

pub(super) fn check_signature(globals: &Globals, function: &Function) -> Result {
    require(globals.opcode(function.signature) == opcode::TYPE_FUNCTION, "a function needs a function type")?;
    let own = function.params(Function::ENTRY).iter().map(|&param| function[param].ty);
    let matches =
        [globals[function.global].ty].into_iter().chain(own).eq(globals.operands(function.signature).iter().copied());
    require(matches, "a function's result or parameters differ from its type")
}

#[inline(always)]
pub(crate) fn check(
    globals: &Globals,
    function: &Function,
    node: &Node,
    operands: &[Value],
    signature: &impl Fn(Value) -> Option<Value>,
) -> Result {
    let typing = Typing { globals, function, ty: node.ty, operands };
    match node.op.signature() {
        Signature::Special if node.op == Op::Call => {
            typing.call(operands.first().and_then(|&callee| signature(callee)))
        }
        Signature::Special => typing.special(node.op),
        Signature::Composite => typing.composite(node.op),
        Signature::Terminator => typing.terminator(node.op, function[node.block].edges.len as usize),
        arithmetic => typing.arithmetic(arithmetic),
    }
}

/// Whether a pure operation on globals is well typed.
pub(crate) fn is_well_typed(globals: &Globals, op: Op, ty: Type, operands: &[Value], scratch: Region) -> bool {
    let nowhere = Function::new(scratch, Value::NONE, Type::NONE);
    check(globals, &nowhere, &Node::new(op, ty), operands, &|_| None).is_ok()
}

struct Typing<'t> {
    globals: &'t Globals<'t>,
    function: &'t Function<'t>,
    ty: Type,
    operands: &'t [Value],
}

impl Typing<'_> {
    #[inline(always)]
    fn type_of(&self, operand: Value) -> Type {
        value_type(self.globals, self.function, operand)
    }

    #[inline(always)]
    fn shape_of(&self, operand: Value) -> Option<Shape> {
        self.globals.shape(self.type_of(operand))
    }

    #[inline(always)]
    fn is_integer(&self, operand: Value) -> bool {
        self.globals.is_scalar(self.type_of(operand), Kind::Int)
    }

    #[inline(always)]
    fn count(&self, count: u8) -> Result {
        if self.operands.len() == count as usize { Ok(()) } else { Err(WRONG_COUNT) }
    }

    #[inline(always)]
    fn all_shaped(&self, operands: &[Value], shape: Shape) -> bool {
        operands.iter().all(|&operand| self.shape_of(operand) == Some(shape))
    }

    #[inline]
    fn arithmetic(&self, signature: Signature) -> Result {
        let (globals, operands) = (self.globals, self.operands);
        let result = |kind| {
            let shape = globals.shape(self.ty).filter(|shape| shape.scalar.kind == kind);
            shape.ok_or(Error::invalid("the result has the wrong type for the operation"))
        };
        let of_kind = |operand, kind| self.shape_of(operand).filter(|shape| shape.scalar.kind == kind);
        let lanes = |operand, kind| of_kind(operand, kind).map(|shape| shape.components);
        let fits = match signature {
            Signature::Same(kind, count) => {
                self.count(count).and(result(kind)).map(|shape| self.all_shaped(operands, shape))?
            }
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
        require(fits, "an operand has the wrong type for the operation")
    }

    /// The type of the part that literal indices lead to.
    fn part_type(&self, whole: Type, indices: &[Value]) -> Result<Type> {
        let step = |ty, &index: &Value| {
            let index = index.is_literal().then(|| u64::from(self.globals.word(index)))?;
            // Specialization may leave an array shorter than an index into it.
            let may_be_past = self.globals.opcode(ty) == opcode::TYPE_ARRAY;
            self.globals
                .member(ty, index)
                .filter(|_| may_be_past || self.globals.length(ty).is_none_or(|length| index < length))
        };
        indices.iter().try_fold(whole, step).ok_or(Error::invalid("an index selects no part of the composite"))
    }

    fn composite(&self, op: Op) -> Result {
        let (globals, ty) = (self.globals, self.ty);
        require(globals.is_value_type(ty), "the result needs the type of a value")?;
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
            (Op::Construct, parts) => {
                let is_counted =
                    globals.length(ty).map_or(globals.member(ty, 0).is_some(), |length| length == parts.len() as u64);
                is_counted
                    && (0..).zip(parts).all(|(index, &part)| globals.member(ty, index) == Some(self.type_of(part)))
            }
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
        require(fits, "an operand has the wrong type for the composite")
    }

    /// Checks that `pointer` points to `ty`, or to anything if it is untyped.
    #[inline(always)]
    fn points_to(&self, pointer: Value, ty: Type) -> Result {
        let pointer = self.type_of(pointer);
        match self.globals.pointee(pointer) {
            Some(pointee) => require(pointee == ty, "the pointer points to another type than the value's"),
            None => require(
                self.globals.is_pointer(pointer) && self.globals.is_value_type(ty),
                "an operand must be a pointer",
            ),
        }
    }

    #[inline]
    fn special(&self, op: Op) -> Result {
        let (globals, ty) = (self.globals, self.ty);
        let memory_operands =
            |rest: &[Value]| require(rest.first().is_none_or(|mask| mask.is_literal()), "bad memory operands");
        match (op, self.operands) {
            (Op::Load, &[pointer, ref rest @ ..]) => self.points_to(pointer, ty).and_then(|()| memory_operands(rest)),
            (Op::Store, &[pointer, value, ref rest @ ..]) => {
                self.points_to(pointer, self.type_of(value)).and_then(|()| memory_operands(rest))
            }
            (Op::Access | Op::InBoundsAccess, &[base, ref indices @ ..]) => self.access(base, indices),
            (Op::PtrAccess | Op::InBoundsPtrAccess, &[base, element, ref indices @ ..]) => {
                require(self.is_integer(element), "an index must be an integer")
                    .and_then(|()| self.access(base, indices))
            }
            (Op::CopyMemory, &[target, source, ref rest @ ..]) => {
                let pointee = [source, target].iter().find_map(|&pointer| globals.pointee(self.type_of(pointer)));
                let pointee = pointee.unwrap_or(Type::NONE);
                self.points_to(target, pointee).and(self.points_to(source, pointee)).and(memory_operands(rest))
            }
            (Op::Variable, &[class, ref initializer @ ..]) if initializer.len() <= 1 => {
                let is_local = globals.storage_class(ty) == Some(storage::FUNCTION)
                    && class == Value::short(storage::FUNCTION as u16);
                let pointee = globals.pointee(ty).filter(|&pointee| is_local && globals.is_value_type(pointee));
                require(pointee.is_some(), "a local variable needs a pointer type of the Function storage class")?;
                let fits = initializer.iter().all(|&value| value.is_global() && Some(self.type_of(value)) == pointee);
                require(fits, "an initializer must be a constant of the variable's type")
            }
            (Op::Opaque, [_, ..]) => {
                require(ty == Type::NONE || globals.has(ty, GlobalFlags::TYPE), "the result type is no type")
            }
            _ => Err(WRONG_COUNT),
        }
    }

    #[inline]
    fn access(&self, base: Value, indices: &[Value]) -> Result {
        let (globals, base) = (self.globals, self.type_of(base));
        let mut ty = globals.pointee(base).ok_or(Error::invalid("an access chain must start from a pointer"))?;
        for &index in indices {
            require(self.is_integer(index), "an index must be an integer")?;
            let is_struct = globals.opcode(ty) == opcode::TYPE_STRUCT;
            let member =
                if is_struct { globals.bits(index) } else { Some(0) }.and_then(|index| globals.member(ty, index));
            ty = member.ok_or(Error::invalid("an index selects no part of the composite"))?;
        }
        let fits = globals.pointee(self.ty) == Some(ty) && globals.operands(self.ty)[0] == globals.operands(base)[0];
        require(fits, "an access chain has another type than the part that it points to")
    }

    fn call(&self, signature: Option<Type>) -> Result {
        let signature = signature.filter(|&ty| self.globals.opcode(ty) == opcode::TYPE_FUNCTION);
        let expected = self.globals.operands(signature.ok_or(Error::invalid("a call needs a function"))?);
        let given = [self.ty].into_iter().chain(self.operands[1..].iter().map(|&arg| self.type_of(arg)));
        require(given.eq(expected.iter().copied()), "a call's arguments or result differ from the function's type")
    }

    fn terminator(&self, op: Op, edges: usize) -> Result {
        let (globals, result) = (self.globals, self.globals[self.function.global].ty);
        let all_literal = |operands: &[Value]| operands.iter().all(|operand| operand.is_literal());
        let needed = match (op, self.operands) {
            (Op::Jump, []) => 1,
            (Op::Branch, &[condition, ref weights @ ..]) if matches!(weights.len(), 0 | 2) && all_literal(weights) => {
                require(globals.is_scalar(self.type_of(condition), Kind::Bool), "a condition must be a boolean")?;
                2
            }
            (Op::Switch, &[selector, ref cases @ ..]) if cases.len() % 2 == 0 && all_literal(cases) => {
                require(self.is_integer(selector), "a switch needs an integer")?;
                1 + cases.len() / 2
            }
            (Op::Return, [] | [_]) => {
                let fits = self.operands.first().map_or(globals.is_void(result), |&value| {
                    self.type_of(value) == result && !globals.is_void(result)
                });
                require(fits, "a return gives another type than the function's")?;
                0
            }
            (Op::Unreachable, []) | (Op::Terminate, [_, ..]) => 0,
            _ => return Err(WRONG_COUNT),
        };
        require(edges == needed, "the terminator has the wrong number of targets")
    }
}

fn is_vector(globals: &Globals, ty: Type) -> bool {
    globals.shape(ty).is_some_and(|shape| shape.components > 1)
}
