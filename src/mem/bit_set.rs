//! A dense set of handles.

use core::marker::PhantomData;

use super::{Handle, Region, Vec};
use crate::cause::Result;

/// A set of the handles below a bound.
pub(crate) struct BitSet<'a, K> {
    words: Vec<'a, u32>,
    keys: PhantomData<K>,
}

impl<'a, K: Handle> BitSet<'a, K> {
    pub fn new(region: Region<'a>, bound: usize) -> Result<Self> {
        Ok(Self { words: Vec::filled(region, bound.div_ceil(32), 0)?, keys: PhantomData })
    }

    /// False for a handle past the bound.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.words.get(key.index() / 32).is_some_and(|word| word >> (key.index() % 32) & 1 != 0)
    }

    /// Returns whether the handle is new to the set.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        let (word, bit) = (&mut self.words[key.index() / 32], 1 << (key.index() % 32));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}
