//! Pointers, loads, stores and atomics.
//!
//! Variables hold cells, as values do. Only buffers have bytes. Each index is checked against the length of its own
//! array, but a pointer that is out of range is an error only where it is used.

use core::ops::{Range, RangeInclusive};

use super::layout::Bytes;
use super::machine::{Cell, Instruction, MISTYPED, Machine};
use crate::error::{Error, Result};
use crate::ir::{Type, Value};
use crate::op::{Kind, Op, Scalar};

const ATOMIC_LOAD: u16 = 227;
const ATOMIC_STORE: u16 = 228;
const ATOMIC_EXCHANGE: u16 = 229;
const ATOMIC_COMPARE_EXCHANGE: u16 = 230;
const ATOMIC_COMPARE_EXCHANGE_WEAK: u16 = 231;
const ATOMIC_INCREMENT: u16 = 232;
const ATOMIC_DECREMENT: u16 = 233;
const ATOMIC_ADD: u16 = 234;
/// The operations of the opcodes from `ATOMIC_ADD` on.
const ATOMIC_OPS: [Op; 9] = [Op::IAdd, Op::ISub, Op::SMin, Op::UMin, Op::SMax, Op::UMax, Op::And, Op::Or, Op::Xor];
pub(super) const ATOMICS: RangeInclusive<u16> = ATOMIC_LOAD..=ATOMIC_ADD + ATOMIC_OPS.len() as u16 - 1;

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    Null,
    OutOfRange {
        index: i32,
    },
    /// To a buffer that the caller did not give. Push constants have no binding.
    Unbound {
        binding: Option<u32>,
    },
    /// Into the variable that has the cells from `start` to `end`.
    Cells {
        at: u32,
        start: u32,
        end: u32,
    },
    Buffer {
        buffer: u32,
        bytes: Bytes,
    },
    /// To an array of buffers.
    Buffers {
        first: u32,
        count: u32,
    },
}

impl Pointer {
    /// The null pointer is all zeros, as `OpConstantNull` is.
    fn pack(self) -> [u32; 4] {
        match self {
            Self::Null => [0; 4],
            Self::OutOfRange { index } => [1, index as u32, 0, 0],
            Self::Unbound { binding } => [2, binding.is_some().into(), binding.unwrap_or(0), 0],
            Self::Cells { at, start, end } => [3, at, start, end],
            Self::Buffers { first, count } => [4, first, count, 0],
            Self::Buffer { buffer, bytes } => {
                [5 + u32::from(bytes.is_row_major), buffer, bytes.offset, bytes.matrix_stride]
            }
        }
    }

    fn unpack(words: [u32; 4]) -> Self {
        match words {
            [1, index, ..] => Self::OutOfRange { index: index as i32 },
            [2, has_binding, binding, _] => Self::Unbound { binding: (has_binding != 0).then_some(binding) },
            [3, at, start, end] => Self::Cells { at, start, end },
            [4, first, count, _] => Self::Buffers { first, count },
            [tag @ (5 | 6), buffer, offset, matrix_stride] => {
                Self::Buffer { buffer, bytes: Bytes { offset, matrix_stride, is_row_major: tag == 6 } }
            }
            _ => Self::Null,
        }
    }

    fn out_of_range(index: i64) -> Self {
        Self::OutOfRange { index: index.clamp(i32::MIN.into(), i32::MAX.into()) as i32 }
    }

    /// Why it cannot be followed.
    fn complaint(self) -> Error {
        match self {
            Self::OutOfRange { index: index @ 0.. } => {
                Error::invalid("the index {} is out of range").with(index as u32)
            }
            Self::OutOfRange { index } => Error::invalid("the index -{} is out of range").with(index.unsigned_abs()),
            Self::Unbound { binding: Some(binding) } => {
                Error::argument("no buffer is given for binding {}").with(binding)
            }
            Self::Unbound { binding: None } => Error::argument("no push constants are given"),
            Self::Cells { .. } => Error::invalid("the pointer is outside its variable"),
            _ => Error::invalid("the pointer points to nothing that can be accessed"),
        }
    }
}

impl Machine<'_, '_> {
    pub fn use_memory(&mut self, op: Op, instruction: Instruction) -> Result {
        let (result, first, second) = (instruction.result, instruction.operand(0), instruction.operand(1));
        match op {
            Op::Variable => self.start_variable(result, second),
            Op::Load => self.transfer(self.cells_of(result), self.target(first)?, instruction.ty),
            Op::Store => self.transfer(self.target(first)?, self.cells_of(second), self.type_of(second)),
            Op::CopyMemory => {
                let ty = self.globals.pointee(self.type_of(first)).ok_or(MISTYPED)?;
                self.transfer(self.target(first)?, self.target(second)?, ty)
            }
            _ => self.access(matches!(op, Op::PtrAccess | Op::InBoundsPtrAccess), instruction),
        }
    }

    pub fn atomic(&mut self, code: u16, instruction: Instruction) -> Result {
        let ty = self.globals.pointee(self.type_of(instruction.operand(0))).ok_or(MISTYPED)?;
        let scalar = self.globals.shape(ty).filter(|shape| shape.components == 1).ok_or(MISTYPED)?.scalar;
        let pointer = self.target(instruction.operand(0))?;
        let masked = |cell: Cell| Cell { bits: cell.bits & scalar.mask(), ..cell };
        let old = masked(self.read(pointer, ty, 0)?);
        let operand = |index| masked(self.get(instruction.operand(index), 0));
        let new = match code {
            ATOMIC_LOAD => None,
            ATOMIC_STORE | ATOMIC_EXCHANGE => Some(operand(3)),
            _ if scalar.kind != Kind::Int => return Err(MISTYPED),
            ATOMIC_COMPARE_EXCHANGE | ATOMIC_COMPARE_EXCHANGE_WEAK => {
                Some(if old.bits == operand(5).bits { operand(4) } else { old }.given(old).given(operand(5)))
            }
            ATOMIC_INCREMENT => Some(self.apply(Op::IAdd, scalar, [old, Cell::new(1u64)])),
            ATOMIC_DECREMENT => Some(self.apply(Op::ISub, scalar, [old, Cell::new(1u64)])),
            _ => Some(self.apply(ATOMIC_OPS[usize::from(code - ATOMIC_ADD)], scalar, [old, operand(3)])),
        };
        self.set(instruction.result, 0, old);
        new.map_or(Ok(()), |new| self.write(pointer, ty, 0, new))
    }

    pub fn array_length(&mut self, instruction: Instruction) -> Result {
        let block = self.globals.pointee(self.type_of(instruction.operand(0))).ok_or(MISTYPED)?;
        let (pointer, member) = (self.target(instruction.operand(0))?, self.globals.word(instruction.operand(1)));
        let Pointer::Buffer { buffer, bytes } = pointer else { return Err(pointer.complaint()) };
        let (array, _) = self.layouts.part(block, member.into()).ok_or(MISTYPED)?;
        let start = self.layouts.part_bytes(block, bytes, member)?.offset;
        let length = self.byte_length(buffer).saturating_sub(start) / self.layouts.array_stride(array)?;
        self.set(instruction.result, 0, Cell::new(length));
        Ok(())
    }

    pub fn set_pointer(&mut self, value: Value, pointer: Pointer, is_defined: bool) {
        let words = pointer.pack().map(u64::from);
        self.set(value, 0, Cell { bits: words[0] | words[1] << 32, is_defined });
        self.set(value, 1, Cell { bits: words[2] | words[3] << 32, is_defined });
    }

    fn pointer(&self, value: Value) -> Pointer {
        let (low, high) = (self.get(value, 0).bits, self.get(value, 1).bits);
        Pointer::unpack([low, low >> 32, high, high >> 32].map(|word| word as u32))
    }

    /// A pointer that is about to be followed.
    fn target(&self, value: Value) -> Result<Pointer> {
        self.decided(self.get(value, 0).given(self.get(value, 1)), "the address depends on an undefined value")?;
        Ok(self.pointer(value))
    }

    /// A value's own cells, as if it were a variable.
    fn cells_of(&self, value: Value) -> Pointer {
        let Range { start, end } = self.span(value);
        Pointer::Cells { at: start as u32, start: start as u32, end: end as u32 }
    }

    fn access(&mut self, has_element: bool, Instruction { result, operands, .. }: Instruction) -> Result {
        let (base, mut pointer) = (self.type_of(operands[0]), self.pointer(operands[0]));
        let mut ty = self.globals.pointee(base).ok_or(MISTYPED)?;
        if has_element {
            pointer = self.neighbour(pointer, base, ty, self.index(operands[1]))?;
        }
        for &index in &operands[1 + usize::from(has_element)..] {
            let index = self.index(index);
            pointer = match (pointer, self.layouts.part(ty, index)) {
                (Pointer::Null | Pointer::OutOfRange { .. } | Pointer::Unbound { .. }, _) => pointer,
                (Pointer::Cells { at, start, end }, Some((_, first))) => {
                    Pointer::Cells { at: at.saturating_add(first), start, end }
                }
                (Pointer::Buffer { buffer, bytes }, Some(_)) => {
                    Pointer::Buffer { buffer, bytes: self.layouts.part_bytes(ty, bytes, index as u32)? }
                }
                (Pointer::Buffers { first, count }, Some(_)) if index < count.into() => {
                    Pointer::Buffer { buffer: first.saturating_add(index as u32), bytes: Bytes::default() }
                }
                _ => Pointer::out_of_range(index),
            };
            ty = self.globals.member(ty, index as u64).unwrap_or(Type::NONE);
        }
        let is_defined = operands.iter().all(|&operand| self.get(operand, 0).is_defined);
        self.set_pointer(result, pointer, is_defined);
        Ok(())
    }

    /// The pointer so many elements further on.
    fn neighbour(&self, pointer: Pointer, pointer_type: Type, pointee: Type, distance: i64) -> Result<Pointer> {
        let moved =
            |from: u32, stride: u32| u32::try_from(distance.checked_mul(stride.into())?.checked_add(from.into())?).ok();
        let moved = match pointer {
            Pointer::Cells { at, start, end } => {
                moved(at, self.layouts.of(pointee).cells).map(|at| Pointer::Cells { at, start, end })
            }
            Pointer::Buffer { buffer, bytes } if distance != 0 => {
                let offset = moved(bytes.offset, self.layouts.array_stride(pointer_type)?);
                offset.map(|offset| Pointer::Buffer { buffer, bytes: Bytes { offset, ..bytes } })
            }
            Pointer::Buffers { .. } if distance != 0 => None,
            _ => Some(pointer),
        };
        Ok(moved.unwrap_or(Pointer::out_of_range(distance)))
    }

    fn transfer(&mut self, to: Pointer, from: Pointer, ty: Type) -> Result {
        let count = self.layouts.of(ty).cells;
        if let (Pointer::Cells { .. }, Pointer::Cells { .. }) = (to, from) {
            return self.copy(self.cells_at(to, 0, count)?, self.cells_at(from, 0, count)?);
        }
        (0..count).try_for_each(|index| self.read(from, ty, index).and_then(|cell| self.write(to, ty, index, cell)))
    }

    /// So many cells after the first `skipped` that a pointer points to.
    fn cells_at(&self, pointer: Pointer, skipped: u32, count: u32) -> Result<Range<usize>> {
        let Pointer::Cells { at, start, end } = pointer else { return Err(pointer.complaint()) };
        let (first, last) = (at.saturating_add(skipped), at.saturating_add(skipped).saturating_add(count));
        let is_inside = start <= first && last <= end && end as usize <= self.cells.len();
        if is_inside { Ok(first as usize..last as usize) } else { Err(pointer.complaint()) }
    }

    /// One scalar of what a pointer points to.
    fn read(&mut self, pointer: Pointer, ty: Type, index: u32) -> Result<Cell> {
        let Pointer::Buffer { buffer, bytes } = pointer else {
            return Ok(self.cells[self.cells_at(pointer, index, 1)?.start]);
        };
        let span = self.bytes_at(buffer, bytes, ty, index)?;
        let words = &self.buffers[buffer as usize].0.words;
        Ok(Cell::new(span.rev().fold(0, |bits, at| bits << 8 | u64::from(words[at / 4].to_le_bytes()[at % 4]))))
    }

    fn write(&mut self, pointer: Pointer, ty: Type, index: u32, cell: Cell) -> Result {
        let Pointer::Buffer { buffer, bytes } = pointer else {
            return self.fill(self.cells_at(pointer, index, 1)?, cell);
        };
        let span = self.bytes_at(buffer, bytes, ty, index)?;
        let bits = self.decided(cell, "an undefined value is written to a buffer")?;
        for (at, byte) in span.zip(bits.to_le_bytes()) {
            let (word, shift) = (&mut self.buffers[buffer as usize].0.words[at / 4], at % 4 * 8);
            *word = *word & !(0xFF << shift) | u32::from(byte) << shift;
        }
        Ok(())
    }

    /// The bytes of one scalar of a value in a buffer.
    fn bytes_at(&mut self, buffer: u32, mut bytes: Bytes, mut ty: Type, mut cell: u32) -> Result<Range<usize>> {
        while let Some(index) = self.layouts.part_holding(ty, cell) {
            let (part, first) = self.layouts.part(ty, index.into()).ok_or(MISTYPED)?;
            (bytes, ty, cell) = (self.layouts.part_bytes(ty, bytes, index)?, part, cell - first);
            self.spend(1)?;
        }
        let scalar = self.globals.shape(ty).map(|shape| shape.scalar).filter(|&scalar| scalar != Scalar::BOOL);
        let size = scalar.ok_or(Error::unsupported("the interpreter keeps only numbers in buffers"))?.bits / 8;
        match bytes.offset.checked_add(size.into()) {
            Some(end) if end <= self.byte_length(buffer) => Ok(bytes.offset as usize..end as usize),
            _ => Err(Error::invalid("byte {} is out of the range of the buffer").with(bytes.offset)),
        }
    }

    /// What lies past 4 GiB cannot be reached.
    fn byte_length(&self, buffer: u32) -> u32 {
        let words = self.buffers.get(buffer as usize).map_or(0, |(buffer, _)| buffer.words.len());
        u32::try_from(words).unwrap_or(u32::MAX).saturating_mul(4)
    }
}
