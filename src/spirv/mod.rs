//! Reading and writing SPIR-V, versions 1.0 to 1.6.

mod read;
mod read_function;
mod scan;
mod write;
mod write_function;

use crate::error::Error;

const TOO_FEW: Error = Error::invalid("the instruction has too few operands");

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

/// SPIR-V's universal limits.
const LARGEST_BOUND: u32 = 4_194_303;
const DEEPEST_NESTING: u32 = 1023;
