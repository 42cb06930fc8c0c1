//! Repeats an `OpSampledImage` in each block that uses it, as SPIR-V requires.
//!
//! Inlining can come between the two, or carry one into a callee.

use crate::error::Result;
use crate::ir::{Function, Globals};
use crate::mem::Region;
use crate::op::spv::opcode;

pub(super) fn run(globals: &mut Globals, function: &mut Function, _: Region) -> Result<bool> {
    let is_sampled_image = |function: &Function, value| function.opaque_opcode(value) == opcode::SAMPLED_IMAGE;
    if !globals.traits.has_samplers || !function.nodes.keys().any(|value| is_sampled_image(function, value)) {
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
