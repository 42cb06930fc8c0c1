//! Writes SPIR-V words. It shares nothing with the library, so the reader is tested too.

use std::collections::BTreeMap;

use spirv::{Capability, Decoration, Op, StorageClass};

pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Void,
    Bool,
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    Vector(&'static Type, u32),
    Matrix(&'static Type, u32),
    Array(&'static Type, u32),
    Struct(&'static [Type]),
    /// A run-time array of words, and the block that holds one.
    Words,
    Block,
}

pub const WORD: Type = Type::Unsigned(32);

impl Type {
    /// Empty for a scalar.
    pub fn parts(self) -> Vec<Type> {
        match self {
            Self::Vector(&part, count) | Self::Matrix(&part, count) | Self::Array(&part, count) => {
                vec![part; count as usize]
            }
            Self::Struct(members) => members.to_vec(),
            _ => Vec::new(),
        }
    }

    /// A vector's component, and any other type itself.
    pub fn scalar(self) -> Type {
        if let Self::Vector(&scalar, _) = self { scalar } else { self }
    }

    /// Those of a number or of a vector's component.
    pub fn bits(self) -> u32 {
        if let Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits) = self.scalar() { bits } else { 1 }
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar(), Self::Float(_))
    }
}

pub fn encode(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

const GLSL: Id = 1;
pub const MAIN: Id = 2;

#[derive(Default)]
pub struct Assembler {
    ids: Id,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    declared: BTreeMap<Vec<u32>, Id>,
    pub functions: Vec<u32>,
}

impl Assembler {
    pub fn id(&mut self) -> Id {
        self.ids += 1;
        MAIN + self.ids
    }

    /// The operands that start an instruction of GLSL.std.450.
    pub fn extended(op: spirv::GlslStd450Op) -> [u32; 2] {
        [GLSL, op as u32]
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, parameters: &[u32]) {
        encode(&mut self.decorations, Op::Decorate, &[&[target, decoration as u32], parameters].concat());
    }

    /// A new declaration. A type has no `ty`.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        encode(&mut self.declarations, op, &[ty.as_slice(), &[id], operands].concat());
        id
    }

    /// A declaration, shared with any that says the same.
    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[op as u32], ty.as_slice(), operands].concat();
        let id = self.declared.get(&key).copied().unwrap_or_else(|| self.declare(op, ty, operands));
        self.declared.insert(key, id);
        id
    }

    pub fn ty(&mut self, ty: Type) -> Id {
        let (op, operands) = match ty {
            Type::Void => (Op::TypeVoid, vec![]),
            Type::Bool => (Op::TypeBool, vec![]),
            Type::Unsigned(bits) => (Op::TypeInt, vec![bits, 0]),
            Type::Signed(bits) => (Op::TypeInt, vec![bits, 1]),
            Type::Float(bits) => (Op::TypeFloat, vec![bits]),
            Type::Vector(&part, count) => (Op::TypeVector, vec![self.ty(part), count]),
            Type::Matrix(&part, count) => (Op::TypeMatrix, vec![self.ty(part), count]),
            Type::Array(&part, count) => (Op::TypeArray, vec![self.ty(part), self.integer(WORD, count.into())]),
            Type::Struct(members) => (Op::TypeStruct, members.iter().map(|&member| self.ty(member)).collect()),
            Type::Words => (Op::TypeRuntimeArray, vec![self.ty(WORD)]),
            Type::Block => (Op::TypeStruct, vec![self.ty(Type::Words)]),
        };
        let known = self.declared.len();
        let id = self.intern(op, None, &operands);
        match ty {
            Type::Words if self.declared.len() > known => self.decorate(id, Decoration::ArrayStride, &[4]),
            Type::Block if self.declared.len() > known => {
                self.decorate(id, Decoration::Block, &[]);
                encode(&mut self.decorations, Op::MemberDecorate, &[id, 0, Decoration::Offset as u32, 0]);
            }
            _ => {}
        }
        id
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Type) -> Id {
        let pointee = self.ty(pointee);
        self.intern(Op::TypePointer, None, &[class as u32, pointee])
    }

    pub fn variable(&mut self, class: StorageClass, ty: Type, initializer: Option<Id>) -> Id {
        let pointer = self.pointer(class, ty);
        self.declare(Op::Variable, Some(pointer), &[&[class as u32], initializer.as_slice()].concat())
    }

    /// The words of a literal of a scalar type, cut to its width.
    pub fn literal(ty: Type, bits: i64) -> Vec<u32> {
        let spare = 64 - ty.bits();
        let is_signed = matches!(ty, Type::Signed(_));
        let bits = if is_signed { (bits << spare >> spare) as u64 } else { (bits as u64) << spare >> spare };
        [bits as u32, (bits >> 32) as u32][..ty.bits().div_ceil(32) as usize].to_vec()
    }

    /// The constant that has these bits in each of its scalars.
    pub fn integer(&mut self, ty: Type, bits: i64) -> Id {
        let (op, operands) = match ty {
            Type::Bool => (if bits & 1 != 0 { Op::ConstantTrue } else { Op::ConstantFalse }, vec![]),
            _ if ty.parts().is_empty() => (Op::Constant, Self::literal(ty, bits)),
            _ => (Op::ConstantComposite, ty.parts().into_iter().map(|part| self.integer(part, bits)).collect()),
        };
        let ty = self.ty(ty);
        self.intern(op, Some(ty), &operands)
    }

    /// A float constant. At 16 bits the value must be zero or normal, and is cut short.
    pub fn float(&mut self, ty: Type, value: f32) -> Id {
        let single = i64::from(value.to_bits());
        let bits = match ty.bits() {
            16 if value != 0.0 => single >> 16 & 0x8000 | (((single & 0x7FFF_FFFF) >> 13) - (112 << 10)),
            16 => single >> 16,
            32 => single,
            _ => f64::from(value).to_bits() as i64,
        };
        self.integer(ty, bits)
    }

    /// A compute shader of so many invocations, or else a fragment shader.
    pub fn finish(self, invocations: Option<u32>, interface: &[Id]) -> Vec<u32> {
        use Capability::*;
        let string = |text: &[u8]| text.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>();
        let mut words = vec![spirv::MAGIC_NUMBER, 0x0001_0300, 0, MAIN + self.ids + 1, 0];
        for capability in
            [Shader, Int8, Int16, Int64, Float16, Float64, GroupNonUniformBallot, GroupNonUniformArithmetic]
        {
            encode(&mut words, Op::Capability, &[capability as u32]);
        }
        encode(&mut words, Op::ExtInstImport, &[vec![GLSL], string(b"GLSL.std.450\0\0\0\0")].concat());
        encode(
            &mut words,
            Op::MemoryModel,
            &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32],
        );
        let (model, mode) = match invocations {
            Some(count) => {
                (spirv::ExecutionModel::GLCompute, vec![MAIN, spirv::ExecutionMode::LocalSize as u32, count, 1, 1])
            }
            None => (spirv::ExecutionModel::Fragment, vec![MAIN, spirv::ExecutionMode::OriginUpperLeft as u32]),
        };
        encode(&mut words, Op::EntryPoint, &[&[model as u32, MAIN], &string(b"main\0\0\0\0")[..], interface].concat());
        encode(&mut words, Op::ExecutionMode, &mode);
        [words, self.decorations, self.declarations, self.functions].concat()
    }
}
