//! One item in an arena, for what is too large to keep on the stack.

use core::ops::{Deref, DerefMut};

use super::{Region, Vec};
use crate::cause::Result;

pub(crate) struct Boxed<'a, T>(Vec<'a, T>);

impl<'a, T> Boxed<'a, T> {
    /// The item is made in a frame of its own, which ends with this call.
    #[inline(never)]
    pub fn with(region: Region<'a>, make: impl FnOnce() -> Result<T>) -> Result<Self> {
        let mut items = Vec::with_capacity(region, 1)?;
        items.push(make()?)?;
        Ok(Self(items))
    }
}

impl<T> Deref for Boxed<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T> DerefMut for Boxed<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}
