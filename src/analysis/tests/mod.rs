//! The analyses on a small IR of the tests' own.

mod program;
mod random;
