//! Removes what no effect depends on.
//!
//! A worklist marks values from the instructions that have effects, so a cycle through a loop's
//! parameters is dead unless something outside it needs it. Branches count as effects: no control flow
//! is removed. Linear in the size of the function.

use super::privates::Privates;
use crate::cause::Result;
use crate::ir::{Flags, Function, GlobalFlags, List, Module, Value};
use crate::mem::{Region, Stack, Table};
use crate::op::Op;
use crate::op::spv::{decoration, opcode};

pub(super) fn run(module: &mut Module) -> crate::Result<bool> {
    Ok(module.on_each_function(|_, function, scratch| run_on(function, scratch))?
        | module.remove_unused_functions()?
        | remove_declarations(module)?)
}

/// Goes backwards, so that one sweep finds most uses before their definitions. The worklist is for the rest.
pub(super) fn run_on(function: &mut Function, scratch: Region) -> Result<bool> {
    let mut marker = Marker {
        states: Table::filled(scratch, function.nodes.len(), State::Unused)?,
        work: Stack::new(scratch, function.nodes.len())?,
    };
    for &block in function.layout.iter().rev() {
        let mut value = function[block].last;
        while let Some(node) = function.nodes.get(value) {
            if marker.pass(value, !node.flags.intersects(Flags::REMOVABLE | Flags::HINT)) {
                marker.mark_all(function.list(node.operands()))?;
            }
            value = node.previous();
        }
        for &param in function.params(block) {
            if marker.pass(param, block == Function::ENTRY) {
                marker.mark_args(function, param)?;
            }
        }
    }
    while let Some(value) = marker.work.pop() {
        match function[value].op {
            Op::Param => marker.mark_args(function, value)?,
            _ => marker.mark_all(function.operands(value))?,
        }
    }
    Ok(marker.sweep(function))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unused,
    /// The sweep has gone by without finding a use.
    Passed,
    Live,
}

struct Marker<'s> {
    states: Table<'s, Value, State>,
    /// Values found live after the sweep went by.
    work: Stack<'s, Value>,
}

impl Marker<'_> {
    /// Returns whether the value is live so far.
    #[inline(always)]
    fn pass(&mut self, value: Value, is_needed: bool) -> bool {
        let state = &mut self.states[value];
        *state = if is_needed || *state == State::Live { State::Live } else { State::Passed };
        *state == State::Live
    }

    #[inline(always)]
    fn mark(&mut self, value: Value) -> Result {
        match self.states.get_mut(value).map(|state| core::mem::replace(state, State::Live)) {
            Some(State::Passed) => self.work.push(value),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn mark_all(&mut self, values: &[Value]) -> Result {
        values.iter().try_for_each(|&value| self.mark(value))
    }

    fn mark_args(&mut self, function: &Function, param: Value) -> Result {
        let node = &function[param];
        function.incoming(node.block).try_for_each(|edge| self.mark(function.args(edge)[node.param_index()]))
    }

    fn sweep(&self, function: &mut Function) -> bool {
        let (mut changed, mut has_lost_start) = (false, false);
        let is_dead = |value: Value| self.states.get(value).is_some_and(|&state| state != State::Live);
        for value in self.states.keys().filter(|&value| self.states[value] == State::Passed) {
            if !function[value].flags.contains(Flags::HINT) || function.operands(value).iter().any(|&it| is_dead(it)) {
                has_lost_start |= function.opaque_opcode(value) == opcode::LIFETIME_START;
                function.remove(value);
                changed = true;
            }
        }
        // The same variable's other markers may use another pointer. Without any, a variable simply always lives.
        for value in self.states.keys().filter(|_| has_lost_start) {
            let is_marker = matches!(function.opaque_opcode(value), opcode::LIFETIME_START | opcode::LIFETIME_STOP);
            if is_marker && self.states[value] == State::Passed {
                function.remove(value);
            }
        }
        for position in 0..if changed { function.layout.len() } else { 0 } {
            let block = function.layout[position];
            if function.params(block).iter().any(|&param| is_dead(param)) {
                function.drop_removed_params(block);
            }
        }
        changed
    }
}

/// Lets unused types and constants go, and Private variables. What the host can see or set stays.
pub(super) fn remove_declarations(module: &mut Module) -> Result<bool> {
    let globals = &mut module.globals;
    for value in globals.values() {
        let global = &globals[value];
        let is_plain =
            global.flags.intersects(GlobalFlags::TYPE | GlobalFlags::KNOWN) || global.opcode == opcode::UNDEF;
        if is_plain && (global.ty == Value::NONE || globals.decoration(global.notes, decoration::BUILT_IN).is_none()) {
            globals.unpin(value);
        }
    }
    let unused = Privates::unused(module)?;
    if unused.iter().next().is_none() {
        return Ok(false);
    }
    unused.iter().for_each(|value| module.globals.unpin(value));
    for directive in module.directives.iter_mut().filter(|directive| directive.opcode == opcode::ENTRY_POINT) {
        let (pool, operands) = (&mut module.globals.pool, &mut directive.operands);
        for at in core::mem::replace(operands, List { len: 0, ..*operands }).range() {
            if !unused.contains(pool[at]) {
                pool[operands.range().end] = pool[at];
                operands.len += 1;
            }
        }
    }
    module.forget_in_debug_information(|value| unused.contains(value)).map(|()| true)
}
