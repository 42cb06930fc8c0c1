//! Runs the workgroup: branches, calls and barriers.
//!
//! The invocations of a subgroup that are in the same block run it together, an instruction at a time. At its end
//! each takes its own edge and waits, and those on the edge of least rank (`order.rs`) go next. A call ends when all
//! who made it have returned. That is maximal reconvergence.

use super::machine::{Cell, Instruction, Lanes, Machine, UNKNOWN};
use super::oracle::Oracle;
use super::order::rank_edges;
use super::{math, memory, subgroup};
use crate::error::{Error, Result};
use crate::graph::Block;
use crate::ir::{Edge, Flags, Function, FunctionId, Value};
use crate::mem::{Handle, Table, Vec};
use crate::op::spv::opcode;
use crate::op::{InstructionSet, Op};

const CONTROL_BARRIER: u16 = 224;
const MEMORY_BARRIER: u16 = 225;
const ASSUME_TRUE: u16 = 5630;
const EXPECT: u16 = 5631;

const UNDEFINED_BRANCH: &str = "the branch depends on an undefined value";
const STRANDED: Error = Error::invalid("not every invocation of the workgroup reaches this barrier");

/// A call that a subgroup has made and not ended. No function has two at once.
#[derive(Clone, Copy)]
struct Frame {
    /// `NONE` for the entry point.
    caller: FunctionId,
    call: Value,
    /// Those who made the call.
    entered: Lanes,
    /// Those who have taken an edge, and have not been run since.
    waiting: Lanes,
}

struct Subgroup<'m> {
    frames: Table<'m, FunctionId, Option<Frame>>,
    function: FunctionId,
    /// The next instruction of `active`, or `NONE` at the end of a block.
    next: Value,
    active: Lanes,
    /// Those whom an instruction such as `OpKill` has ended.
    killed: Lanes,
}

struct Scheduler<'s, 'm, 'w> {
    machine: &'s mut Machine<'m, 'w>,
    ranks: Table<'m, FunctionId, Table<'m, Edge, u32>>,
    /// For each invocation that waits, the rank and the target of its edge.
    targets: Vec<'m, (u32, Block)>,
    /// The arguments of an edge, which are all read before any parameter is written.
    arguments: Vec<'m, Cell>,
    oracle: Option<Oracle<'m>>,
}

impl<'m> Machine<'m, '_> {
    pub fn run(&mut self, oracle: Option<Oracle<'m>>) -> Result {
        let (module, entry, scratch) = (self.module, self.function_id, self.module.arena.scratch());
        if !self.function.has_body() || !self.function.params(Function::ENTRY).is_empty() {
            return Err(Error::unsupported("the interpreter needs an entry point with a body and no parameters"));
        }
        let mut subgroups = Vec::with_capacity(scratch, self.invocations.div_ceil(self.subgroup_size()))?;
        for first in (0..self.invocations).step_by(self.subgroup_size()) {
            let active = Lanes::below(self.subgroup_size().min(self.invocations - first));
            let (mut frames, none) = (Table::filled(scratch, module.functions.len(), None)?, Lanes::default());
            frames[entry] = Some(Frame { caller: FunctionId::NONE, call: Value::NONE, entered: active, waiting: none });
            let next = self.function[Function::ENTRY].first;
            subgroups.push(Subgroup { frames, function: entry, next, active, killed: none })?;
        }
        let mut ranks = Table::with_capacity(scratch, module.functions.len())?;
        for function in module.functions.iter() {
            ranks.add(if function.has_body() { rank_edges(function, scratch)? } else { Table::new(scratch) })?;
        }
        let targets = Vec::filled(scratch, self.invocations, (0, Block::NONE))?;
        let mut scheduler = Scheduler { machine: self, ranks, targets, arguments: Vec::new(scratch), oracle };
        while scheduler.run_round(&mut subgroups)? {}
        Ok(())
    }

    /// Runs an instruction that does not concern control flow.
    fn execute(&mut self, op: Op, instruction: Instruction, active: Lanes) -> Result {
        let code = self.function.opaque_opcode(instruction.result);
        if subgroup::OPCODES.contains(&code) {
            return self.communicate(code, instruction, active);
        }
        for lane in active.each() {
            self.select_lane(lane);
            match op {
                Op::Opaque => self.execute_opaque(code, instruction)?,
                _ if op.is_pure() => self.compute(op, instruction)?,
                _ => self.use_memory(op, instruction)?,
            }
        }
        Ok(())
    }

    fn execute_opaque(&mut self, code: u16, instruction: Instruction) -> Result {
        match code {
            // Every store is visible at once.
            MEMORY_BARRIER | ASSUME_TRUE => Ok(()),
            opcode::COPY_LOGICAL | EXPECT => {
                self.copy(self.span(instruction.result), self.span(instruction.operand(0)))
            }
            opcode::ARRAY_LENGTH => self.array_length(instruction),
            _ if memory::ATOMICS.contains(&code) => self.atomic(code, instruction),
            _ if code == math::TRANSPOSE || math::PRODUCTS.contains(&code) => self.matrix(code, instruction),
            _ if opcode::is_extended(code) => match self.globals.instruction_set(instruction.operand(0)) {
                Some(InstructionSet::NonSemantic) => Ok(()),
                Some(InstructionSet::Glsl) if instruction.operands.len() > 2 => {
                    let number = self.globals.word(instruction.operands[1]);
                    self.glsl(number, Instruction { operands: &instruction.operands[2..], ..instruction })
                }
                _ => Err(UNKNOWN),
            },
            _ => Err(UNKNOWN),
        }
    }
}

impl Scheduler<'_, '_, '_> {
    /// Runs each subgroup up to the next barrier, which must be the same for all. False once all have ended.
    fn run_round(&mut self, subgroups: &mut [Subgroup]) -> Result<bool> {
        let mut first_stop = None;
        for (number, subgroup) in subgroups.iter_mut().enumerate() {
            self.machine.invocation = number * self.machine.subgroup_size();
            self.machine.enter(subgroup.function);
            let stop = self.run_subgroup(subgroup)?.map(|barrier| (subgroup.function, barrier));
            let expected = *first_stop.get_or_insert(stop);
            if let Some((function, barrier)) = stop.or(expected).filter(|_| stop != expected) {
                self.machine.enter(function);
                self.machine.current = barrier;
                return Err(STRANDED);
            }
        }
        Ok(first_stop.flatten().is_some())
    }

    /// Returns the barrier at which it stops, or `None` at its end.
    fn run_subgroup(&mut self, subgroup: &mut Subgroup) -> Result<Option<Value>> {
        loop {
            let (machine, result) = (&mut *self.machine, subgroup.next);
            let function = machine.function;
            let Some(node) = function.nodes.get(result) else {
                if self.resume(subgroup)? {
                    continue;
                }
                return Ok(None);
            };
            let operands = &function.operands(result)[usize::from(node.op == Op::Opaque)..];
            let instruction = Instruction { result, ty: node.ty, operands };
            (machine.current, subgroup.next) = (result, node.next());
            if let Some(oracle) = &mut self.oracle {
                oracle.before(machine, result, subgroup.active)?;
            }
            machine.select_lane(subgroup.active.0.trailing_zeros() as usize);
            machine.spend(subgroup.active.0.count_ones() as usize * (1 + operands.len()))?;
            match node.op {
                _ if node.flags.contains(Flags::HINT) => {}
                Op::Call => self.call(subgroup, instruction)?,
                Op::Return => self.give_result(subgroup, instruction.operand(0))?,
                Op::Terminate => subgroup.killed.0 |= subgroup.active.0,
                Op::Unreachable => return Err(Error::invalid("it is reached")),
                Op::Jump | Op::Branch | Op::Switch => self.branch(subgroup, node.op, instruction)?,
                Op::Opaque if function.opaque_opcode(result) == CONTROL_BARRIER => {
                    if machine.get(instruction.operand(0), 0).bits != subgroup::SCOPE {
                        let first = machine.invocation & !(machine.subgroup_size() - 1);
                        let all = Lanes::below(machine.subgroup_size().min(machine.invocations - first));
                        return if subgroup.active == all { Ok(Some(result)) } else { Err(STRANDED) };
                    }
                }
                op => {
                    machine.execute(op, instruction, subgroup.active)?;
                    self.oracle.as_mut().map_or(Ok(()), |oracle| oracle.after(machine, result, subgroup.active))?;
                }
            }
        }
    }

    /// Chooses who goes on after the end of a block. False if nobody is left.
    fn resume(&mut self, subgroup: &mut Subgroup) -> Result<bool> {
        let machine = &mut *self.machine;
        let targets = &self.targets[machine.invocation & !(machine.subgroup_size() - 1)..];
        while let Some(frame) = &mut subgroup.frames[subgroup.function] {
            if let Some(least) = frame.waiting.each().map(|lane| targets[lane]).min() {
                let chosen = frame.waiting.each().filter(|&lane| targets[lane] == least);
                subgroup.active = Lanes(chosen.fold(0, |lanes, lane| lanes | 1 << lane));
                frame.waiting.0 &= !subgroup.active.0;
                subgroup.next = machine.function[least.1].first;
                return Ok(true);
            }
            let Frame { caller, call, entered, .. } = *frame;
            subgroup.frames[subgroup.function] = None;
            let Some(caller) = caller.some() else { break };
            machine.enter(caller);
            (subgroup.function, subgroup.active) = (caller, Lanes(entered.0 & !subgroup.killed.0));
            if subgroup.active.0 != 0 {
                (machine.current, subgroup.next) = (call, machine.function[call].next());
                self.oracle.as_mut().map_or(Ok(()), |oracle| oracle.after(machine, call, subgroup.active))?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn call(&mut self, subgroup: &mut Subgroup, instruction: Instruction) -> Result {
        let (machine, caller) = (&mut *self.machine, subgroup.function);
        let callee = machine.globals.function(instruction.operand(0));
        let callee = callee.filter(|&id| machine.module.functions[id].has_body());
        let callee = callee.ok_or(Error::unsupported("the function is imported, and has no body to run"))?;
        let frame = Frame { caller, call: instruction.result, entered: subgroup.active, waiting: Lanes::default() };
        if subgroup.frames[callee].replace(frame).is_some() {
            return Err(Error::invalid("the call is recursive"));
        }
        let function = &machine.module.functions[callee];
        for lane in subgroup.active.each() {
            machine.select_lane(lane);
            for (&param, &argument) in function.params(Function::ENTRY).iter().zip(&instruction.operands[1..]) {
                machine.copy(machine.span_in(callee, param), machine.span(argument))?;
            }
        }
        machine.enter(callee);
        (subgroup.function, subgroup.next) = (callee, function[Function::ENTRY].first);
        Ok(())
    }

    fn give_result(&mut self, subgroup: &Subgroup, value: Value) -> Result {
        let machine = &mut *self.machine;
        let Some(frame) = subgroup.frames[subgroup.function] else { return Ok(()) };
        subgroup.active.each().try_for_each(|lane| {
            machine.select_lane(lane);
            machine.copy(machine.span_in(frame.caller, frame.call), machine.span(value))
        })
    }

    fn branch(&mut self, subgroup: &mut Subgroup, op: Op, instruction: Instruction) -> Result {
        let function = self.machine.function;
        let (edges, mut first) = (function[function[instruction.result].block].edges, None);
        for lane in subgroup.active.each() {
            self.machine.select_lane(lane);
            let machine = &*self.machine;
            let selector = || machine.decided(machine.get(instruction.operand(0), 0), UNDEFINED_BRANCH);
            let taken = match op {
                Op::Branch => usize::from(selector()? == 0),
                Op::Switch => {
                    let (bits, mask) = (selector()?, machine.shape_of(instruction.operand(0))?.scalar.mask());
                    let value = |edge: usize| function.case_value(machine.globals, instruction.result, edge - 1) & mask;
                    (1..edges.len as usize).find(|&edge| value(edge) == bits).unwrap_or(0)
                }
                _ => 0,
            };
            let edge = Edge::new(edges.start as usize + taken);
            if let Some(oracle) = &mut self.oracle {
                oracle.on_edge(machine, edge, *first.get_or_insert(edge))?;
            }
            self.take(edge)?;
        }
        if let Some(frame) = &mut subgroup.frames[subgroup.function] {
            frame.waiting.0 |= subgroup.active.0;
        }
        Ok(())
    }

    fn take(&mut self, edge: Edge) -> Result {
        let (function, machine) = (self.machine.function, &mut *self.machine);
        let target = function[edge].to;
        self.targets[machine.invocation] = (self.ranks[machine.function_id][edge], target);
        self.arguments.clear();
        for &argument in function.args(edge) {
            self.arguments.extend_from_slice(&machine.cells[machine.span(argument)])?;
        }
        let mut arguments = self.arguments.iter();
        for &param in function.params(target) {
            let span = machine.span(param);
            machine.cells[span].iter_mut().zip(&mut arguments).for_each(|(cell, &argument)| *cell = argument);
        }
        machine.spend(self.arguments.len() + function.args(edge).len())
    }
}
