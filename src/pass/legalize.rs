//! Mends what SPIR-V forbids and the IR allows. It runs after every change, so that no pass need care.
//!
//! - An `OpSampledImage` is repeated in each block that uses it. Inlining can come between the two.
//! - A negative constant index, which validators reject, becomes the unsigned constant with the same bits.

use crate::cause::Result;
use crate::ir::{Function, Global, Globals, Module, Value};
use crate::op::Op;
use crate::op::spv::opcode;

pub(crate) fn run(module: &mut Module) -> crate::Result<bool> {
    let has_samplers = module.globals.traits.has_samplers;
    Ok(unsign_indices(module)?
        | (has_samplers && module.on_each_function(|_, function, _| repeat_sampled_images(function))?))
}

#[inline(never)]
pub(super) fn unsign_indices(module: &mut Module) -> crate::Result<bool> {
    let has_negative = module.globals.all().iter().any(|global| is_negative(&module.globals, global));
    Ok(has_negative && module.on_each_function(|globals, function, _| unsign_indices_in(globals, function))?)
}

#[cfg_attr(not(for_size), inline(always))]
fn is_negative(globals: &Globals, global: &Global) -> bool {
    global.opcode == opcode::CONSTANT
        && globals.is_signed(global.ty)
        && global.shape.is_some_and(|it| it.scalar.signed(globals.literal_bits(globals.list(global.operands))) < 0)
}

#[inline(never)]
fn unsign_indices_in(globals: &mut Globals, function: &mut Function) -> Result<bool> {
    let mut changed = false;
    for node in function.nodes.iter() {
        let first = match node.op {
            Op::Access | Op::InBoundsAccess => 1,
            Op::PtrAccess | Op::InBoundsPtrAccess => 2,
            _ => continue,
        };
        for index in function.pool[node.operands().range()].iter_mut().skip(first) {
            if let Some(shape) = globals.get(*index).filter(|it| is_negative(globals, it)).and_then(|it| it.shape) {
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
    let mut opaque = function.nodes.iter().filter(|node| node.op == Op::Opaque);
    if !opaque.any(|node| function.list(node.operands())[0] == Value::short(opcode::SAMPLED_IMAGE)) {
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
