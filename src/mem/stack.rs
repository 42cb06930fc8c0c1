//! A stack whose capacity is fixed when it is made.

use core::ops::{Deref, DerefMut};

use super::{Region, Vec};
use crate::cause::{Cause, Result};

/// Takes its capacity from the size of the function, once. Overflow is a fault in the algorithm.
pub(crate) struct Stack<'a, T>(Vec<'a, T>);

impl<'a, T: Copy> Stack<'a, T> {
    pub fn new(region: Region<'a>, capacity: usize) -> Result<Self> {
        Vec::with_capacity(region, capacity).map(Self)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn push(&mut self, item: T) -> Result {
        if self.0.len() == self.0.capacity() {
            return Err(Cause::StackOverflow);
        }
        self.0.push(item)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }
}

impl<T> Deref for Stack<'_, T> {
    type Target = [T];

    #[cfg_attr(not(for_size), inline(always))]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Stack<'_, T> {
    #[cfg_attr(not(for_size), inline(always))]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
