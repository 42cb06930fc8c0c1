//! The middle of a GPU shader compiler.

#![no_std]
#![deny(unsafe_code)]
#![allow(dead_code, unused_imports)]

#[cfg(test)]
extern crate std;
#[cfg(test)]
mod testing;

mod error;
mod mem;

mod op;

mod graph;

mod analysis;

mod ir;

#[cfg(feature = "interp")]
mod interp;
mod spirv;
#[cfg(feature = "text")]
mod text;

mod pass;

mod facts;

pub use analysis::Trips;
pub use error::{Error, ErrorKind, Place, Result};
pub use facts::{Facts, IndexFacts, LoopFacts, SourceLine, Use, ValueRange};
#[cfg(feature = "interp")]
pub use interp::{Buffer, RunError, RunOptions};
pub use ir::{Entry, Module};
pub use mem::Arena;
pub use pass::{Number, Options, Pass};

/// What `tepui-ffi` needs to keep its own tables in an arena. It is no part of the API, and may change.
#[doc(hidden)]
pub mod internal {
    pub use crate::mem::{Region, Vec};
}
