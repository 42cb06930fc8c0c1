//! Random expressions and pointers, and the observing of values. None of it ends a block.

use spirv::{GlslStd450Op as Glsl, GroupOperation, Op, Scope};

use crate::assembler::Type::{self, Array, Bool, Float, Matrix, Signed, Struct, Unsigned, Vector};
use crate::assembler::{Assembler, Id, WORD};
use crate::choices::Choices;
use crate::program::{Generator, INPUT_WORDS, INVOCATIONS, Item, Style};

pub const INTEGERS: &[Type] =
    &[WORD, WORD, Signed(32), Unsigned(8), Signed(8), Unsigned(16), Signed(16), Unsigned(64), Signed(64)];
const FLOATS: &[Type] = &[Float(16), Float(32), Float(32), Float(64)];
const VECTORS: &[Type] = &[
    Vector(&WORD, 2),
    Vector(&WORD, 4),
    Vector(&Signed(16), 3),
    Vector(&Unsigned(8), 4),
    Vector(&Unsigned(64), 2),
    Vector(&Float(32), 3),
    Vector(&Float(16), 2),
    Vector(&Bool, 2),
];
const AGGREGATES: &[Type] = &[
    Array(&WORD, 1),
    Array(&WORD, 4),
    Array(&WORD, 5),
    Array(&Array(&WORD, 2), 3),
    Array(&Vector(&WORD, 2), 3),
    Matrix(&Vector(&Float(32), 3), 2),
    Struct(&[WORD, Bool]),
    Struct(&[Vector(&WORD, 4), Array(&WORD, 4), Signed(16)]),
    Array(&Struct(&[Unsigned(64), Array(&Vector(&WORD, 2), 3)]), 2),
];

pub fn palette(choices: &mut Choices) -> Vec<Type> {
    let mut palette = vec![WORD, WORD, WORD, Bool];
    palette.extend([INTEGERS, FLOATS, VECTORS, AGGREGATES, AGGREGATES].map(|types| choices.pick(types)));
    palette
}

/// The indices of a part of the wanted type, at any depth. They are empty if that is the whole.
fn paths_to(whole: Type, wanted: Type) -> Vec<Vec<u32>> {
    if whole == wanted {
        return vec![Vec::new()];
    }
    let within = |(index, part)| paths_to(part, wanted).into_iter().map(move |path| [vec![index], path].concat());
    (0..).zip(whole.parts()).flat_map(within).collect()
}

impl Generator {
    pub fn any_type(&mut self) -> Type {
        self.choices.pick(&self.palette)
    }

    pub fn constant(&mut self, ty: Type) -> Id {
        let (id, any) = (self.assembler.ty(ty), self.choices.next() as i64);
        match ty {
            _ if self.choices.one_in(10) => self.assembler.intern(Op::ConstantNull, Some(id), &[]),
            Float(_) => self.assembler.float(ty, self.choices.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, 7.25, 3e4])),
            _ if ty.parts().is_empty() => {
                let edge = 1i64 << (ty.bits() - 1);
                self.assembler.integer(ty, self.choices.pick(&[0, 1, 1, 2, 3, -1, edge, !edge, any % 9, any]))
            }
            _ => {
                let parts: Vec<Id> = ty.parts().into_iter().map(|part| self.constant(part)).collect();
                self.assembler.intern(Op::ConstantComposite, Some(id), &parts)
            }
        }
    }

    pub fn find(&mut self, is_wanted: impl Fn(&Item) -> bool) -> Option<Item> {
        self.choices.among(self.body.scope.iter().filter(|item| is_wanted(item)).map(|&item| (item.key, item)))
    }

    /// A value in scope or a constant, which takes no instruction.
    pub fn at_hand(&mut self, ty: Type) -> Id {
        let made = self.part(|this| match this.find(|item| item.ty == ty && item.class.is_none()) {
            Some(item) if !this.choices.one_in(5) => item.id,
            _ => this.constant(ty),
        });
        made.unwrap_or_else(|| self.assembler.integer(ty, 1))
    }

    /// Operations nest up to `depth` deep.
    pub fn value(&mut self, ty: Type, depth: u32) -> Id {
        let made = self.part(|this| match this.choices.below(if depth == 0 { 6 } else { 14 }) {
            0 | 1 => this.at_hand(ty),
            2 | 3 => this.read_part(ty).unwrap_or_else(|| this.fresh(ty)),
            4 | 5 => this.fresh(ty),
            6 => this.rearranged(ty, depth - 1),
            7 => this.call(Some(ty)).map_or_else(|| this.computed(ty, depth - 1), |(id, _)| id),
            _ => this.computed(ty, depth - 1),
        });
        made.unwrap_or_else(|| self.assembler.integer(ty, 1))
    }

    /// Often differs between invocations, and is sometimes constant.
    pub fn condition(&mut self) -> Id {
        let made = self.part(|this| match this.choices.below(8) {
            0..=2 => this.varying(Bool),
            // What is known of a range decides this one at times.
            3 => {
                let any = this.value(WORD, 1);
                let operands = [this.bounded(any, WORD, 4), this.small_word(5)];
                let op = this.choices.pick(&[Op::ULessThan, Op::SLessThanEqual, Op::UGreaterThan, Op::INotEqual]);
                this.emit(op, Bool, &operands)
            }
            _ => this.value(Bool, 1),
        });
        made.unwrap_or_else(|| self.assembler.integer(Bool, 0))
    }

    fn small_word(&mut self, limit: u32) -> Id {
        let value = self.choices.below(limit);
        self.word(value)
    }

    /// Differs between invocations, and from one time to the next, since it depends on what has been observed.
    pub fn varying(&mut self, ty: Type) -> Id {
        let (hash, input) = (self.emit(Op::Load, WORD, &[self.body.hash]), self.fresh(WORD));
        let word = self.emit(Op::BitwiseXor, WORD, &[hash, input]);
        self.convert(word, WORD, ty)
    }

    /// Something that no pass can know: made from the input, for all invocations or for each.
    fn fresh(&mut self, ty: Type) -> Id {
        if !ty.parts().is_empty() {
            let is_unknown = self.choices.below(ty.parts().len() as u32);
            let part = |(index, part)| if index == is_unknown { self.fresh(part) } else { self.at_hand(part) };
            let parts: Vec<Id> = (0..).zip(ty.parts()).map(part).collect();
            return self.emit(Op::CompositeConstruct, ty, &parts);
        }
        let mut index = self.small_word(INPUT_WORDS - INVOCATIONS);
        if !self.choices.one_in(4) {
            index = self.emit(Op::IAdd, WORD, &[index, self.body.lane]);
        }
        let pointer = self.buffer_word(self.input, index);
        let word = self.emit(Op::Load, WORD, &[pointer]);
        self.convert(word, WORD, ty)
    }

    /// Loads or extracts a value from anything in scope that holds one.
    fn read_part(&mut self, ty: Type) -> Option<Id> {
        let whole = self.find(|item| !paths_to(item.ty, ty).is_empty())?;
        let path = self.choices.pick(&paths_to(whole.ty, ty));
        Some(match whole.class {
            Some(_) => {
                let pointer = self.chain(whole, &path);
                self.emit(Op::Load, ty, &[pointer.id])
            }
            None if path.is_empty() => self.emit(Op::CopyObject, ty, &[whole.id]),
            None if matches!(whole.ty, Vector(..)) && self.choices.one_in(2) => {
                let index = self.index(whole.ty.parts().len() as u32);
                self.emit(Op::VectorExtractDynamic, ty, &[whole.id, index])
            }
            None => self.emit(Op::CompositeExtract, ty, &[vec![whole.id], path].concat()),
        })
    }

    /// A pointer to a variable or to a part of one, of the type if one is asked for.
    pub fn pointer(&mut self, ty: Option<Type>) -> Option<Item> {
        let whole = self.find(|item| item.class.is_some() && ty.is_none_or(|ty| !paths_to(item.ty, ty).is_empty()))?;
        let ty = ty.unwrap_or_else(|| self.part_of(whole.ty));
        let path = self.choices.pick(&paths_to(whole.ty, ty));
        Some(self.chain(whole, &path))
    }

    /// The type itself, or that of a part at any depth.
    fn part_of(&mut self, mut ty: Type) -> Type {
        while !ty.parts().is_empty() && !self.choices.one_in(4) {
            ty = self.choices.pick(&ty.parts());
        }
        ty
    }

    /// Follows a path in one or more access chains, with some of its indices made variable.
    fn chain(&mut self, mut pointer: Item, path: &[u32]) -> Item {
        let mut operands = vec![pointer.id];
        for (step, &index) in path.iter().enumerate() {
            let is_variable = !matches!(pointer.ty, Struct(_)) && self.choices.one_in(3);
            let variable = is_variable.then(|| self.part(|this| this.index(pointer.ty.parts().len() as u32)));
            operands.push(variable.flatten().unwrap_or_else(|| self.word(index)));
            pointer.ty = pointer.ty.parts()[index as usize];
            if step + 1 == path.len() || self.choices.one_in(4) {
                let ty = self.assembler.pointer(pointer.class.expect("a pointer"), pointer.ty);
                let op = self.choices.pick(&[Op::AccessChain, Op::AccessChain, Op::InBoundsAccessChain]);
                pointer = Item {
                    key: self.choices.next(),
                    id: self.emit_typed(op, ty, &operands),
                    is_passable: false,
                    ..pointer
                };
                operands = vec![pointer.id];
            }
        }
        pointer
    }

    fn index(&mut self, length: u32) -> Id {
        let tested = self.find(|item| item.limit.is_some_and(|limit| limit <= length));
        let is_trusted = !self.choices.one_in(3);
        if let Some(item) = tested.filter(|_| is_trusted) {
            return item.id;
        }
        let ty = if self.choices.one_in(4) { self.choices.pick(INTEGERS) } else { WORD };
        let value = self.value(ty, 0);
        self.bounded(value, ty, length)
    }

    /// Brings an integer below `limit`, in one of the ways that shaders do.
    pub fn bounded(&mut self, value: Id, ty: Type, limit: u32) -> Id {
        let [zero, last, count] = [0, limit - 1, limit].map(|bound| self.assembler.integer(ty, bound.into()));
        match self.choices.below(4) {
            0 if matches!(ty.scalar(), Unsigned(_)) => self.emit(Op::UMod, ty, &[value, count]),
            0 => self.emit(Op::SMod, ty, &[value, count]),
            1 => self.extended(Glsl::UMin, ty, &[value, last]),
            2 => self.extended(Glsl::SClamp, ty, &[value, zero, last]),
            _ => self.emit(Op::BitwiseAnd, ty, &[value, last]),
        }
    }

    fn extended(&mut self, op: Glsl, ty: Type, operands: &[Id]) -> Id {
        self.emit(Op::ExtInst, ty, &[&Assembler::extended(op), operands].concat())
    }

    /// A value that is moved about, not computed.
    fn rearranged(&mut self, ty: Type, depth: u32) -> Id {
        let (parts, first) = (ty.parts(), self.value(ty, depth));
        let count = parts.len() as u32;
        match (ty, self.choices.below(5)) {
            (_, _) if parts.is_empty() => {
                let operands = [self.value(Bool, depth), first, self.value(ty, depth)];
                self.emit(Op::Select, ty, &operands)
            }
            (Vector(..), 0) => {
                let mut operands = vec![first, self.value(ty, depth)];
                operands.extend((0..count).map(|_| self.choices.below(2 * count)));
                self.emit(Op::VectorShuffle, ty, &operands)
            }
            (Vector(&scalar, _), 1) => {
                let operands = [first, self.value(scalar, depth), self.index(count)];
                self.emit(Op::VectorInsertDynamic, ty, &operands)
            }
            // Inserts, then a look back through them.
            (_, 3) => {
                let inserted = (0..2).fold(first, |whole, _| self.insert_into(whole, ty, 0));
                let part = self.part_of(ty);
                let path = self.choices.pick(&paths_to(ty, part));
                if !path.is_empty() {
                    let extracted = self.emit(Op::CompositeExtract, part, &[vec![inserted], path].concat());
                    self.observe(extracted, part);
                }
                inserted
            }
            // Every part of an undefined value is replaced.
            (_, 2) => {
                let id = self.assembler.ty(ty);
                let undefined = self.assembler.intern(Op::Undef, Some(id), &[]);
                (0..count).fold(undefined, |whole, index| {
                    let part = self.at_hand(parts[index as usize]);
                    self.emit(Op::CompositeInsert, ty, &[part, whole, index])
                })
            }
            _ => self.insert_into(first, ty, depth),
        }
    }

    fn insert_into(&mut self, whole: Id, ty: Type, depth: u32) -> Id {
        let part = self.choices.pick(&ty.parts());
        let part = self.part_of(part);
        let (value, path) = (self.value(part, depth), self.choices.pick(&paths_to(ty, part)));
        self.emit(Op::CompositeInsert, ty, &[vec![value, whole], path].concat())
    }

    fn computed(&mut self, ty: Type, depth: u32) -> Id {
        match ty.scalar() {
            Bool => self.test(ty, depth),
            Unsigned(_) | Signed(_) | Float(_) if ty.parts().is_empty() && self.choices.one_in(5) => {
                let types = self.choices.pick(&[INTEGERS, INTEGERS, FLOATS, &[Bool]]);
                let from = self.choices.pick(types);
                let value = self.value(from, depth);
                self.convert(value, from, ty)
            }
            Unsigned(_) | Signed(_) => self.integer(ty, depth),
            Float(_) => self.float(ty, depth),
            _ => self.rearranged(ty, depth),
        }
    }

    fn test(&mut self, ty: Type, depth: u32) -> Id {
        use Op::*;
        let candidates: Vec<Type> =
            self.palette.iter().copied().filter(|it| it.bits() > 1 && it.parts().len() == ty.parts().len()).collect();
        let operand = if candidates.is_empty() || self.choices.one_in(4) { ty } else { self.choices.pick(&candidates) };
        let op = self.choices.pick(match operand.scalar() {
            Bool => &[LogicalAnd, LogicalOr, LogicalEqual, LogicalNotEqual, LogicalNot],
            Float(_) => {
                &[FOrdLessThan, FUnordLessThan, FOrdGreaterThanEqual, FUnordGreaterThan, FOrdEqual, FUnordNotEqual]
            }
            _ => &[
                IEqual,
                INotEqual,
                ULessThan,
                SLessThan,
                ULessThanEqual,
                UGreaterThan,
                SGreaterThanEqual,
                SGreaterThan,
            ],
        });
        let operands = [self.value(operand, depth), self.value(operand, depth)];
        self.emit(op, ty, &operands[..if op == LogicalNot { 1 } else { 2 }])
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Id {
        use Op::*;
        let (left, right) = (self.value(ty, depth), self.value(ty, depth));
        let (op, right) = match self.choices.below(10) {
            0 => (
                self.choices.pick(&[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic]),
                self.bounded(right, ty, ty.bits()),
            ),
            1 => {
                let (small, one) = (self.bounded(right, ty, 8), self.assembler.integer(ty, 1));
                let ops: &[Op] = if matches!(ty.scalar(), Unsigned(_)) { &[UDiv, UMod] } else { &[SDiv, SRem, SMod] };
                (self.choices.pick(ops), self.emit(IAdd, ty, &[small, one]))
            }
            2 => {
                let op = self.choices.pick(&[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax]);
                return self.extended(op, ty, &[left, right]);
            }
            3 if self.choices.one_in(3) => return self.extended(Glsl::SAbs, ty, &[left]),
            3 => {
                let op = self.choices.pick(&[Not, SNegate]);
                return self.emit(op, ty, &[left]);
            }
            4 if ty == WORD && self.style == Style::Compute => return self.communicate(left),
            _ => (self.choices.pick(&[IAdd, IAdd, ISub, IMul, BitwiseAnd, BitwiseOr, BitwiseXor]), right),
        };
        self.emit(op, ty, &[left, right])
    }

    fn float(&mut self, ty: Type, depth: u32) -> Id {
        let operands = [self.value(ty, depth), self.value(ty, depth)];
        let (op, count) =
            self.choices.pick(&[(Glsl::NMin, 2), (Glsl::NMax, 2), (Glsl::FAbs, 1), (Glsl::Floor, 1), (Glsl::Sin, 1)]);
        if self.choices.one_in(3) && (op != Glsl::Sin || ty.bits() < 64) {
            return self.extended(op, ty, &operands[..count]);
        }
        let op = self.choices.pick(&[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv]);
        self.emit(op, ty, &operands)
    }

    /// A word that depends on which invocations are here together.
    pub fn communicate(&mut self, word: Id) -> Id {
        let scope = self.word(Scope::Subgroup as u32);
        match self.choices.below(4) {
            0 => self.emit(Op::GroupNonUniformBroadcastFirst, WORD, &[scope, word]),
            1 => {
                let (op, group) = (Op::GroupNonUniformIAdd, [GroupOperation::Reduce, GroupOperation::InclusiveScan]);
                let group = self.choices.pick(&group);
                self.emit(op, WORD, &[scope, group as u32, word])
            }
            _ => {
                let truth = self.assembler.integer(Bool, 1);
                let ballot = self.emit(Op::GroupNonUniformBallot, Vector(&WORD, 4), &[scope, truth]);
                self.emit(Op::CompositeExtract, WORD, &[ballot, 0])
            }
        }
    }

    /// Calls one of the functions made so far, if one gives the type that is asked for.
    pub fn call(&mut self, ty: Option<Type>) -> Option<(Id, Type)> {
        let fitting = self.callees.iter().filter(|callee| ty.is_none_or(|ty| callee.result == ty));
        let callee = self.choices.among(fitting.map(|callee| (callee.key, callee.clone())))?;
        let mut operands = vec![callee.id];
        for (ty, is_pointer) in callee.params {
            operands.push(match self.find(|item| item.is_passable && item.ty == ty) {
                _ if !is_pointer => self.value(ty, 0),
                Some(variable) => variable.id,
                None => self.declare(ty),
            });
        }
        Some((self.emit(Op::FunctionCall, callee.result, &operands), callee.result))
    }

    /// Brings a new variable into scope. In a loop, one with an initializer keeps its value from the last time.
    pub fn declare(&mut self, ty: Type) -> Id {
        let initializer = self.choices.one_in(3).then(|| self.constant(ty));
        let variable = self.local(ty, initializer);
        if initializer.is_none() {
            let value = self.value(ty, 0);
            self.effect(Op::Store, &[variable.id, value]);
        }
        self.body.scope.push(variable);
        variable.id
    }

    /// From any scalar to any other.
    pub fn convert(&mut self, value: Id, from: Type, to: Type) -> Id {
        match (from, to) {
            _ if from == to => value,
            (Bool, _) => {
                let [yes, no] = [3, 0].map(|it| {
                    if to.is_float() { self.assembler.float(to, it as f32) } else { self.assembler.integer(to, it) }
                });
                self.emit(Op::Select, to, &[value, yes, no])
            }
            (Float(_), Float(_)) => self.emit(Op::FConvert, to, &[value]),
            (Float(_), _) => {
                let [low, high] = [-100.0, 100.0].map(|bound| self.assembler.float(from, bound));
                let tame = self.extended(Glsl::NClamp, from, &[value, low, high]);
                let whole = self.emit(Op::ConvertFToS, Signed(32), &[tame]);
                self.convert(whole, Signed(32), to)
            }
            (_, Bool) => {
                let bit = self.assembler.integer(from, 1 << self.choices.below(3));
                let masked = self.emit(Op::BitwiseAnd, from, &[value, bit]);
                self.emit(Op::IEqual, Bool, &[masked, bit])
            }
            (Signed(_), Float(_)) => self.emit(Op::ConvertSToF, to, &[value]),
            (_, Float(_)) => self.emit(Op::ConvertUToF, to, &[value]),
            _ if from.bits() == to.bits() => self.emit(Op::Bitcast, to, &[value]),
            (_, Signed(_)) => self.emit(Op::SConvert, to, &[value]),
            _ => self.emit(Op::UConvert, to, &[value]),
        }
    }

    /// Makes the output depend on a value, or on some parts of it.
    pub fn observe(&mut self, value: Id, ty: Type) {
        let (digest, factor) = (self.digest(value, ty), self.word(31));
        let before = self.emit(Op::Load, WORD, &[self.body.hash]);
        let scaled = self.emit(Op::IMul, WORD, &[before, factor]);
        let after = self.emit(Op::IAdd, WORD, &[scaled, digest]);
        self.effect(Op::Store, &[self.body.hash, after]);
    }

    fn digest(&mut self, value: Id, ty: Type) -> Id {
        let parts = ty.parts();
        match ty {
            // The bits of a NaN and the sign of a zero are not defined.
            Float(bits) => {
                let (zero, none) = (self.assembler.float(ty, 0.0), self.assembler.integer(Unsigned(bits), 0));
                let is_vague = self.emit(Op::FUnordEqual, Bool, &[value, zero]);
                let cast = self.emit(Op::Bitcast, Unsigned(bits), &[value]);
                let exact = self.emit(Op::Select, Unsigned(bits), &[is_vague, none, cast]);
                self.digest(exact, Unsigned(bits))
            }
            Unsigned(64) | Signed(64) => {
                let halves = self.emit(Op::Bitcast, Vector(&WORD, 2), &[value]);
                self.digest(halves, Vector(&WORD, 2))
            }
            _ if parts.is_empty() => self.convert(value, ty, WORD),
            _ => {
                let first = self.choices.below(parts.len() as u32) as usize;
                let [left, right] = [first, (first + 1) % parts.len()].map(|index| {
                    let part = self.emit(Op::CompositeExtract, parts[index], &[value, index as u32]);
                    self.digest(part, parts[index])
                });
                let twice = self.emit(Op::IAdd, WORD, &[left, left]);
                self.emit(Op::ISub, WORD, &[right, twice])
            }
        }
    }
}
