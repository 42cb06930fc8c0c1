//! Operands, and lists of them.

use core::ops::Range;

use crate::cause::{Cause, Result};
use crate::mem::{Handle, Vec};

/// An operand. Its top three bits say what it is, so no pass needs the grammar to find the ids.
///
/// A local value's tag is zero. So it indexes a table of its function's values as it is, and
/// `table.get(operand)` is `None` for everything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value(pub(crate) u32);

/// A global that declares a type, or `NONE` for an instruction without a result.
pub(crate) type Type = Value;

const TAG_SHIFT: u32 = 29;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;

const LOCAL: u32 = 0;
const GLOBAL: u32 = 1;
const SMALL_LITERAL: u32 = 2;
const WIDE_LITERAL: u32 = 3;
const STRING: u32 = 4;

impl Value {
    pub const NONE: Self = Self(u32::MAX);

    #[cfg_attr(not(for_size), inline(always))]
    const fn tagged(tag: u32, payload: u32) -> Self {
        Self(tag << TAG_SHIFT | payload)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub const fn global(index: usize) -> Self {
        Self::tagged(GLOBAL, index as u32)
    }

    /// A literal of up to 16 bits. `Globals::literal` makes any.
    #[cfg_attr(not(for_size), inline(always))]
    pub const fn short(literal: u16) -> Self {
        Self::tagged(SMALL_LITERAL, literal as u32)
    }

    /// The literal, if it fits in the operand itself.
    #[cfg_attr(not(for_size), inline(always))]
    pub(super) fn small(word: u32) -> Option<Self> {
        (word <= PAYLOAD).then_some(Self::tagged(SMALL_LITERAL, word))
    }

    pub(super) fn wide(index: usize) -> Result<Self> {
        Self::pooled(WIDE_LITERAL, index)
    }

    pub(super) fn string(index: usize) -> Result<Self> {
        Self::pooled(STRING, index)
    }

    fn pooled(tag: u32, index: usize) -> Result<Self> {
        let fits = index <= PAYLOAD as usize;
        if fits { Ok(Self::tagged(tag, index as u32)) } else { Err(Cause::TooManyLiterals) }
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn is_local(self) -> bool {
        self.0 >> TAG_SHIFT == LOCAL
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn is_global(self) -> bool {
        self.0 >> TAG_SHIFT == GLOBAL
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn is_literal(self) -> bool {
        matches!(self.0 >> TAG_SHIFT, SMALL_LITERAL | WIDE_LITERAL)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub(super) fn is_wide(self) -> bool {
        self.0 >> TAG_SHIFT == WIDE_LITERAL
    }

    pub fn is_string(self) -> bool {
        self.0 >> TAG_SHIFT == STRING
    }

    /// Without the tag: the number of a global, or a small literal itself.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn payload(self) -> usize {
        (self.0 & PAYLOAD) as usize
    }

    /// The number of a global, and past the end of any table for other operands.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn global_index(self) -> usize {
        (self.0 ^ GLOBAL << TAG_SHIFT) as usize
    }
}

impl Handle for Value {
    #[cfg_attr(not(for_size), inline(always))]
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of items in a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub start: u32,
    pub len: u32,
}

impl List {
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    /// Appends `values` to `pool`.
    #[inline]
    pub fn new(pool: &mut Vec<Value>, values: &[Value]) -> Result<Self> {
        let start = pool.len();
        pool.extend_from_slice(values)?;
        Self::since(pool, start)
    }

    /// What `pool` has gained since its length was `start`.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn since(pool: &[Value], start: usize) -> Result<Self> {
        let end = u32::try_from(pool.len()).map_err(|_| Cause::FunctionTooLong)?;
        Ok(Self { start: start as u32, len: end - start as u32 })
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
