//! Reads what joins a function's blocks: merges, edges, and the operands of phis, which become arguments.

use super::Result;
use super::read::Reader;
use crate::cause::{Cause, require};
use crate::graph::Block;
use crate::ir::{Edge, List, Value};
use crate::mem::{Table, Vec};

impl Reader<'_, '_> {
    #[cfg_attr(not(for_size), inline(always))]
    pub fn read_merge(&mut self, merge: u32, target: Option<u32>, control: &[u32]) -> Result {
        let merge = self.label(merge)?;
        let target = if let Some(target) = target { self.label(target)? } else { Block::NONE };
        let start = self.body.function.pool.len();
        if control != [0] {
            self.push_literals(control)?;
        }
        let control = List::since(&self.body.function.pool, start)?;
        let header = &mut self.body.function[self.body.block];
        require(!header.is_header(), Cause::TwoMerges)?;
        (header.merge, header.continue_target, header.control) = (merge, target, control);
        Ok(())
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn label(&mut self, id: u32) -> Result<Block> {
        let found = self.outline.ids.get(id)?;
        let is_label = found.has(self.body.unread.labels());
        if is_label { Ok(found.block()) } else { Err(Cause::NoLabel.with(id)) }
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn add_edge(&mut self, block: Block, label: u32) -> Result {
        let target = self.label(label)?;
        Ok(self.body.function.add_edge(block, target, List::EMPTY).map(|_| ())?)
    }

    /// Reads the cases of the switches and the operands of the phis, once all values are there.
    pub fn complete_edges(&mut self) -> crate::Result {
        let scratch = self.module.arena.scratch();
        for &(block, at) in core::mem::replace(&mut self.body.switches, Vec::new(scratch)).iter() {
            self.read_cases(block, self.instruction_at(at)).map_err(|refusal| refusal.at_word(at as usize))?;
        }
        let phis = core::mem::replace(&mut self.body.phis, Vec::new(scratch));
        if phis.is_empty() {
            return Ok(());
        }
        self.body.function.link_all_edges();
        // For the block at hand, the first edge to it from each block.
        let mut edge_from = Table::filled(scratch, self.body.function.blocks.len(), Edge::NONE)?;
        for &at in phis.iter() {
            self.read_phi(self.instruction_at(at), &mut edge_from).map_err(|refusal| refusal.at_word(at as usize))?;
        }
        Ok(())
    }

    fn read_cases(&mut self, block: Block, instruction: &[u32]) -> Result {
        let selector = self.value(instruction[1])?;
        self.add_edge(block, instruction[2])?;
        let (globals, function) = (&self.module.globals, &mut self.body.function);
        let (selector, start) = (function.resolve(selector), function.pool.len());
        let shape = globals.shape(function.type_of(globals, selector));
        let scalar = shape.ok_or(Cause::NoSelector)?.scalar;
        let cases = instruction[3..].chunks_exact(if scalar.bits > 32 { 3 } else { 2 });
        require(cases.remainder().is_empty(), Cause::MalformedCases)?;
        function.pool.push(selector)?;
        for case in cases {
            let bits = (u64::from(case[0]) | u64::from(case[1]) << 32) & scalar.mask();
            self.push_literals(&[bits as u32, (bits >> 32) as u32])?;
            self.add_edge(block, case[case.len() - 1])?;
        }
        let function = &mut self.body.function;
        let (switch, operands) = (function[block].last, List::since(&function.pool, start)?);
        Ok(function[switch].set_operands(operands)?)
    }

    /// Hands a phi's operands to the edges.
    #[inline(never)]
    fn read_phi(&mut self, instruction: &[u32], edge_from: &mut Table<Block, Edge>) -> Result {
        let function = &mut self.body.function;
        let param = &function[self.outline.ids.result(instruction[2]).value];
        let (block, index, count) = (param.block, param.param_index(), function[param.block].params.len);
        let mut next = function.first_incoming(block).filter(|_| index == 0);
        while let Some(edge) = next {
            let start = function.pool.len();
            (0..count).try_for_each(|_| function.pool.push(Value::NONE))?;
            function[edge].args = List::since(&function.pool, start)?;
            edge_from[function[edge].from] = edge;
            next = function.next_incoming(edge);
        }
        for pair in instruction[3..].chunks_exact(2) {
            let (value, edge) = (self.value(pair[0])?, edge_from[self.label(pair[1])?]);
            let function = &mut self.body.function;
            let edge = function.edges.get(edge).filter(|edge| edge.to == block);
            let args = edge.ok_or(Cause::StrayPhiSource)?.args;
            let earlier = core::mem::replace(&mut function.pool[args.start as usize + index], value);
            require(earlier == Value::NONE || earlier == value, Cause::AmbiguousPhi)?;
        }
        let function = &mut self.body.function;
        let mut next = function.first_incoming(block);
        while let Some(edge) = next {
            let place = |edge: Edge| function[edge].args.start as usize + index;
            let (value, own) = (function.pool[place(edge_from[function[edge].from])], place(edge));
            require(value != Value::NONE, Cause::IncompletePhi)?;
            function.pool[own] = value;
            next = function.next_incoming(edge);
        }
        Ok(())
    }
}
