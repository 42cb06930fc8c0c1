//! Turns undefined values and uninitialized variables into zeros, and `OpUnreachable` into a return.
//!
//! A pointer or an image has no zero, and stays undefined: `unguarded` refuses its uses. Linear.

use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{Flags, Function, GlobalFlags, Globals, List, Module, Type, Value};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;
use crate::op::spv::{opcode, storage};

/// Returns whether the code uses anything that was undefined.
pub(super) fn run(module: &mut Module) -> crate::Result<bool> {
    let zeroable = Zeroable::find(&module.globals, module.arena.scratch())?;
    let mut changed = module.on_each_function(|globals, function, scratch| {
        Ok(return_from_unreachable(globals, function)? | initialize_locals(globals, function, &zeroable, scratch)?)
    })?;
    let globals = &mut module.globals;
    for value in globals.values() {
        let global = globals[value];
        match global.opcode {
            // In place, so that every use follows, in constants too.
            opcode::UNDEF if zeroable.contains(global.ty) => {
                globals[value].opcode = opcode::CONSTANT_NULL;
                globals.describe(value);
            }
            opcode::VARIABLE
                if global.operands.len == 1 && globals.storage_class(global.ty) == Some(storage::PRIVATE) =>
            {
                let Some(zero) = zeroable.initializer(globals, global.ty)?.filter(|_| globals.linkage(value).is_none())
                else {
                    continue;
                };
                let operands = [globals.operands(value)[0], zero];
                globals[value].operands = List::new(&mut globals.pool, &operands)?;
            }
            _ => continue,
        }
        changed = true;
    }
    Ok(changed)
}

/// The types that may have a null constant, by their numbers.
struct Zeroable<'s>(Vec<'s, bool>);

impl<'s> Zeroable<'s> {
    /// A type comes after its parts, pointers apart.
    fn find(globals: &Globals, scratch: Region<'s>) -> Result<Self> {
        let mut types = Self(Vec::with_capacity(scratch, globals.len())?);
        for ty in globals.values() {
            let operands = globals.operands(ty);
            let is_zeroable = match globals[ty].opcode {
                opcode::TYPE_BOOL..=opcode::TYPE_FLOAT => !globals.has(ty, GlobalFlags::STORAGE_ONLY),
                opcode::TYPE_STRUCT => operands.iter().all(|&member| types.contains(member)),
                opcode::TYPE_POINTER => globals.traits.is_physical,
                opcode::TYPE_RUNTIME_ARRAY | opcode::TYPE_NODE_PAYLOAD_ARRAY => false,
                _ => globals.member(ty, 0).is_some_and(|element| types.contains(element)),
            };
            types.0.push(is_zeroable)?;
        }
        Ok(types)
    }

    fn contains(&self, ty: Type) -> bool {
        self.0.get(ty.global_index()) == Some(&true)
    }

    /// The zero for a variable of this pointer type.
    fn initializer(&self, globals: &mut Globals, pointer: Type) -> Result<Option<Value>> {
        let Some(ty) = globals.pointee(pointer).filter(|&ty| self.contains(ty)) else { return Ok(None) };
        match globals.shape(ty).is_some_and(|shape| shape.components == 1) {
            true => globals.constant(ty, 0).map(Some),
            false => globals.intern(opcode::CONSTANT_NULL, ty, &[]).map(Some),
        }
    }
}

fn return_from_unreachable(globals: &mut Globals, function: &mut Function) -> Result<bool> {
    let (result, mut changed) = (globals[function.global].ty, false);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if function[block].is_reachable && function.terminator(block) == Op::Unreachable {
            let value = (!globals.is_void(result)).then(|| globals.undef(result)).transpose()?;
            function.terminate(block, Op::Return, value.as_slice())?;
            changed = true;
        }
    }
    Ok(changed)
}

/// What the instructions so far do with a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Untouched,
    /// It is first stored whole, in a block that is the entry or has all its uses.
    FilledIn(Block),
    MayBeReadFirst,
}

/// Most variables are plainly written before they are read. Those need no initializer, which would become a store at
/// each inlined call.
fn initialize_locals(
    globals: &mut Globals,
    function: &mut Function,
    zeroable: &Zeroable,
    scratch: Region,
) -> Result<bool> {
    let is_blank =
        |function: &Function, value| function.op(value) == Op::Variable && function.operands(value).len() == 1;
    if !function.instructions(Function::ENTRY).any(|value| is_blank(function, value)) {
        return Ok(false);
    }
    let mut states: Table<Value, State> = Table::filled(scratch, function.nodes.len(), State::Untouched)?;
    for &block in function.layout.iter() {
        let mut note = |operand: Value, is_filled: bool| {
            let Some(state) = states.get_mut(operand) else { return };
            *state = match *state {
                State::Untouched if is_filled => State::FilledIn(block),
                State::FilledIn(home) if home == block || home == Function::ENTRY => *state,
                _ => State::MayBeReadFirst,
            };
        };
        for user in function.instructions(block).filter(|&user| !function[user].flags.contains(Flags::HINT)) {
            for (place, &operand) in function.operands(user).iter().enumerate() {
                note(operand, place == 0 && function[user].op == Op::Store);
            }
        }
        function.outgoing(block).flat_map(|edge| function.args(edge)).for_each(|&arg| note(arg, false));
    }
    let (mut variable, mut changed) = (function[Function::ENTRY].first, false);
    while let Some(&node) = function.nodes.get(variable) {
        if is_blank(function, variable)
            && states[variable] == State::MayBeReadFirst
            && let Some(zero) = zeroable.initializer(globals, node.ty)?
        {
            function.set_operands(variable, &[function.operands(variable)[0], zero])?;
            changed = true;
        }
        variable = node.next();
    }
    Ok(changed)
}
