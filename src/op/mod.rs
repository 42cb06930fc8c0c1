//! Operations: the table of those that are modelled, their evaluator, and the SPIR-V grammar for the rest.

mod shape;
mod table;

pub(crate) use shape::{Kind, Scalar, Shape};
pub(crate) use table::{Op, Signature};
