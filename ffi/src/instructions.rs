//! What a builder adds: instructions, declarations and control flow.

use core::ffi::c_char;

use crate::builder::tepui_builder;
use crate::module::TEPUI_NONE;
use crate::pointers::{array, string};

fn given(ty: u32) -> Option<u32> {
    (ty != TEPUI_NONE).then_some(ty)
}

/// Adds any instruction by its SPIR-V opcode, and gives its number. A directive, a name, a decoration, a line and a
/// merge instruction have none.
///
/// `operands` are the words that follow the result in SPIR-V, with the builder's numbers for ids. Types, constants and
/// the like go outside the functions, wherever the cursor is. A `result_type` of `TEPUI_NONE` is inferred, which works
/// for arithmetic, composites, loads, access chains and calls, but not for conversions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_instruction(
    builder: tepui_builder,
    opcode: u32,
    result_type: u32,
    operands: *const u32,
    operand_count: usize,
) -> u32 {
    // SAFETY: the pointers are as the header says.
    unsafe {
        builder.build(|builder| Ok(builder.instruction(opcode, given(result_type), array(operands, operand_count)?)))
    }
}

/// As `tepui_build_instruction`, for one of an extended set such as "GLSL.std.450", which it imports.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_extended(
    builder: tepui_builder,
    set: *const c_char,
    number: u32,
    result_type: u32,
    operands: *const u32,
    operand_count: usize,
) -> u32 {
    // SAFETY: the pointers are as the header says.
    unsafe {
        builder.build(|builder| {
            Ok(builder.extended(string(set)?, number, given(result_type), array(operands, operand_count)?))
        })
    }
}

/// Adds an entry point, and moves the cursor into its new function, which has no parameters and no result. Gives that
/// function.
///
/// A shader that has no memory model yet gets Logical GLSL450 and the Shader capability. The variables that an entry
/// point uses join its interface by themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_entry_point(
    builder: tepui_builder,
    execution_model: u32,
    name: *const c_char,
) -> u32 {
    // SAFETY: the pointers are as the header says.
    unsafe { builder.build(|builder| Ok(builder.entry_point(execution_model, string(name)?))) }
}

/// One of the parameters, counted from zero, of a function that OpFunction has declared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_parameter(builder: tepui_builder, function: u32, index: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.parameter(function, index))) }
}

/// The scalar constant that has the low bits of `bits`, or a vector of it. A boolean is true unless they are zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_constant(builder: tepui_builder, constant_type: u32, bits: u64) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.constant(constant_type, bits))) }
}

/// A variable that holds a `held_type`. Gives the pointer to it.
///
/// One of the Function storage class belongs to the cursor's function, and goes to its first block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_variable(builder: tepui_builder, held_type: u32, storage_class: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.variable(held_type, storage_class))) }
}

/// Names a value, a type or a function, as OpName does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_name(builder: tepui_builder, target: u32, name: *const c_char) {
    // SAFETY: the pointers are as the header says.
    unsafe { builder.act(|builder| string(name).map(|name| builder.name(target, name))) }
}

/// The type of a value, or the type that a function returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_type_of(builder: tepui_builder, value: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.type_of(value))) }
}

/// Starts an if, and its first arm. Like each push and pop, it gives the block that it ends, for a phi's source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_push_if(builder: tepui_builder, condition: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.push_if(condition))) }
}

/// Ends the first arm of an if and starts the other. Gives the last block of the first.
///
/// Here and at a pop, the cursor must be at the end of the part that ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_push_else(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.push_else())) }
}

/// Ends an if, and moves the cursor after it. Gives the last block of the else arm, which is there even if empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_pop_if(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.pop_if())) }
}

/// Starts a loop, and gives the block before it. The cursor is then in the header, where the counters' phis go.
///
/// `control` is SPIR-V's loop control: 0, Unroll or DontUnroll.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_push_loop(builder: tepui_builder, control: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.push_loop(control))) }
}

/// Ends a loop's body and starts its continue construct. Gives the last block of the body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_push_continue(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.push_continue())) }
}

/// Ends a loop, and moves the cursor after it. Gives the block that has the back edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_pop_loop(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.pop_loop())) }
}

/// Leaves the innermost loop that was pushed, or that the module had. Gives the block that it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_break(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.break_loop())) }
}

/// Goes to the continue construct of that loop. Gives the block that it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_continue(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.continue_loop())) }
}

/// A new, empty block for OpBranch, OpBranchConditional or OpSwitch to lead to, in the loop that the cursor is in.
/// The cursor stays where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_block(builder: tepui_builder) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.block())) }
}

/// Adds a phi to a block of the cursor's function, before or after the block has its edges.
///
/// By the end it needs a source for each reachable block that leads there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_phi(builder: tepui_builder, block: u32, phi_type: u32) -> u32 {
    // SAFETY: the context is null or live.
    unsafe { builder.build(|builder| Ok(builder.phi(block, phi_type))) }
}

/// Gives a phi, new or old, the value that it has on coming from `block`. The edge may come later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_build_phi_source(builder: tepui_builder, phi: u32, block: u32, value: u32) {
    // SAFETY: the context is null or live.
    unsafe {
        builder.act(|builder| {
            builder.phi_source(phi, block, value);
            Ok(())
        })
    }
}
