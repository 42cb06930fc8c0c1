//! Writes one function. Block parameters become phis, and locations become line and scope instructions.

use super::DEEPEST_NESTING;
use super::write::Writer;
use crate::cause::{Cause, Result};
use crate::graph::{Block, Cfg};
use crate::ir::{Function, Location, LocationData, Structure, Value};
use crate::mem::{Handle, Table};
use crate::op::Op;
use crate::op::spv::{debug, opcode};

impl Writer<'_> {
    pub fn write_function(&mut self, function: &Function) -> Result {
        let (globals, global) = (&self.module.globals, function.global);
        self.check_writable(function)?;
        self.write_line(globals[global].location)?;
        self.begin();
        self.operands(&[globals[global].ty, global]);
        self.words(&[function.control]);
        self.operands(&[function.signature]);
        self.end(opcode::FUNCTION)?;
        for &param in function.params(Function::ENTRY) {
            self.instruction(opcode::FUNCTION_PARAMETER, &[function[param].ty, param])?;
        }
        function.layout.iter().try_for_each(|&block| self.write_block(function, block))?;
        self.instruction(opcode::FUNCTION_END, &[])
    }

    fn check_writable(&self, function: &Function) -> Result {
        if function.structure == Structure::Unstructured && !self.module.globals.traits.is_kernel {
            return Err(Cause::Unstructured);
        }
        let mut depths: Table<Block, u32> = Table::filled(self.module.arena.scratch(), function.blocks.len(), 0)?;
        for &block in function.layout.iter() {
            depths[block] = depths.get(function[block].construct).map_or(0, |depth| depth + 1);
            if depths[block] > DEEPEST_NESTING {
                return Err(Cause::NestedTooDeep);
            }
        }
        Ok(())
    }

    fn label(&mut self, function: &Function, block: Block) {
        self.words(&[self.local_ids[self.base + function.nodes.len() + block.index()]]);
    }

    fn write_block(&mut self, function: &Function, block: Block) -> Result {
        self.begin();
        self.label(function, block);
        self.end(opcode::LABEL)?;
        if block == Function::ENTRY {
            for variable in function.instructions(block).filter(|&value| function.is_variable(value)) {
                self.write_line(function[variable].location)?;
                self.write_instruction(function, variable)?;
            }
        } else {
            function.params(block).iter().try_for_each(|&param| self.write_phi(function, param))?;
        }
        for value in function.instructions(block).filter(|&value| !function.is_variable(value)) {
            self.write_location(function[value].location)?;
            if function[value].op.is_terminator() {
                self.write_merge(function, block)?;
            }
            self.write_instruction(function, value)?;
        }
        self.location = LocationData::default();
        Ok(())
    }

    fn write_phi(&mut self, function: &Function, param: Value) -> Result {
        let node = &function[param];
        self.write_line(node.location)?;
        self.begin();
        self.operands(&[node.ty, param]);
        for edge in function.distinct_incoming(node.block) {
            self.operands(&[function.args(edge)[node.param_index()]]);
            self.label(function, function[edge].from);
        }
        self.end(opcode::PHI)
    }

    fn write_location(&mut self, location: Location) -> Result {
        let (wanted, current) = (self.wanted(location), self.location);
        for (new, old, ending) in
            [(wanted.scope, current.scope, debug::NO_SCOPE), (wanted.span, current.span, debug::NO_LINE)]
        {
            if !self.differ(new, old) {
                continue;
            }
            let (operands, id) = (self.module.globals.list(if new.len > 0 { new } else { old }), self.fresh_id());
            let ending = [operands[1], Value::short(ending as u16)];
            self.begin();
            self.operands(&operands[..1]);
            self.words(&[id]);
            self.operands(if new.len > 0 { &operands[1..] } else { &ending });
            self.end(opcode::EXT_INST)?;
        }
        (self.location.scope, self.location.span) = (wanted.scope, wanted.span);
        self.write_line(location)
    }

    fn write_merge(&mut self, function: &Function, block: Block) -> Result {
        let header = &function[block];
        if !header.is_header() {
            return Ok(());
        }
        self.begin();
        [header.merge, header.continue_target]
            .iter()
            .filter_map(|it| it.some())
            .for_each(|it| self.label(function, it));
        self.operands(if header.control.len > 0 {
            function.list(header.control)
        } else {
            &const { [Value::short(0)] }
        });
        self.end(if header.is_loop_header() { opcode::LOOP_MERGE } else { opcode::SELECTION_MERGE })
    }

    fn write_instruction(&mut self, function: &Function, value: Value) -> Result {
        let (node, operands) = (&function[value], function.operands(value));
        self.begin();
        if node.ty != Value::NONE {
            self.operands(&[node.ty, value]);
        }
        let opcode = match node.op {
            Op::Opaque | Op::Terminate => {
                self.operands(&operands[1..]);
                operands[0].payload() as u16
            }
            Op::Jump | Op::Branch => {
                let (condition, weights) = operands.split_at(operands.len().min(1));
                self.operands(condition);
                function.outgoing(node.block).for_each(|edge| self.label(function, function[edge].to));
                self.operands(weights);
                node.op.codes()[0]
            }
            Op::Switch => self.write_cases(function, value),
            Op::Return if !operands.is_empty() => {
                self.operands(operands);
                opcode::RETURN_VALUE
            }
            op => {
                let encoding = self.module.globals.encoding(op)?;
                self.operands(&encoding[1..]);
                self.operands(operands);
                encoding[0].payload() as u16
            }
        };
        self.end(opcode)
    }

    fn write_cases(&mut self, function: &Function, switch: Value) -> u16 {
        let (globals, block, selector) = (&self.module.globals, function[switch].block, function.operands(switch)[0]);
        self.operands(&[selector]);
        self.label(function, function.successor(block, 0));
        for index in 1..function.successor_count(block) {
            self.words(&function.case_words(globals, switch, index - 1));
            self.label(function, function.successor(block, index));
        }
        opcode::SWITCH
    }
}
