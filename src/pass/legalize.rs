//! Mends what SPIR-V forbids and the IR allows. It runs after every change, so that no pass need care.
//!
//! - An `OpSampledImage` is repeated in each block that uses it. Inlining can come between the two.
//! - A negative constant index, which validators reject, becomes the unsigned constant with the same bits.

use crate::cause::Result;
use crate::ir::{Function, Globals, Module, Value};
use crate::op::Op;
use crate::op::spv::opcode;

pub(crate) fn run(module: &mut Module) -> crate::Result<bool> {
    let globals = &module.globals;
    let has_negative = globals.values().any(|value| is_negative(globals, value));
    let has_samplers = globals.traits.has_samplers;
    module.on_each_function(|globals, function, _| {
        Ok((has_negative && unsign_indices(globals, function)?) | (has_samplers && repeat_sampled_images(function)?))
    })
}

#[inline]
fn is_negative(globals: &Globals, value: Value) -> bool {
    let is_signed = globals.opcode(value) == opcode::CONSTANT && globals.is_signed(globals[value].ty);
    is_signed
        && globals.bits(value).zip(globals.shape(value)).is_some_and(|(bits, shape)| shape.scalar.signed(bits) < 0)
}

fn unsign_indices(globals: &mut Globals, function: &mut Function) -> Result<bool> {
    let mut changed = false;
    for node in function.nodes.iter() {
        let first = match node.op {
            Op::Access | Op::InBoundsAccess => 1,
            Op::PtrAccess | Op::InBoundsPtrAccess => 2,
            _ => continue,
        };
        for index in function.pool[node.operands().range()].iter_mut().skip(first) {
            if let Some(shape) = globals.shape(*index).filter(|_| is_negative(globals, *index)) {
                let ty = globals.unsigned_type(shape.scalar.bits)?;
                *index = globals.constant(ty, globals.bits(*index).unwrap_or(0))?;
                changed = true;
            }
        }
    }
    Ok(changed)
}

fn repeat_sampled_images(function: &mut Function) -> Result<bool> {
    let is_sampled_image = |function: &Function, value| function.opaque_opcode(value) == opcode::SAMPLED_IMAGE;
    if !function.nodes.keys().any(|value| is_sampled_image(function, value)) {
        return Ok(false);
    }
    let mut changed = false;
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut user = function[block].first;
        while let Some(&node) = function.nodes.get(user) {
            for at in node.operands().range() {
                let operand = function.pool[at];
                if is_sampled_image(function, operand) && function[operand].block != block {
                    function.pool[at] = function.duplicate(operand, user)?;
                    changed = true;
                }
            }
            user = node.next();
        }
    }
    Ok(changed)
}
