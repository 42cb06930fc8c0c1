//! Reads one function. Phis become block parameters, and line and scope instructions become locations.
//!
//! An instruction is verified as it is read. What that cannot settle becomes a `Doubt`, for when the function is laid
//! out: an operand from another block or from further on, or a broken rule in a block that may be unreachable.

use core::mem::swap;

use super::TOO_FEW;
use super::ids::Stamp;
use super::read::Reader;
use crate::error::{Error, Place, Result, require};
use crate::graph::Block;
use crate::ir::{
    BlockData, Doubt, Fault, Function, FunctionId, List, Location, Node, Type, Value, check_types, verify_doubts,
};
use crate::mem::{Arena, Handle, Vec};
use crate::op::spv::opcode;
use crate::op::{Grammar, Op};

const OUTSIDE: Error = Error::invalid("an instruction is outside every block");

/// The result type and the result of an instruction, if it has them.
type Head = Option<(u32, u32)>;

/// The function at hand, and where the reader is in it.
pub(super) struct Body<'a> {
    pub function: Function<'a>,
    /// The block that has no terminator yet, and its last instruction so far.
    pub block: Block,
    last: Value,
    pub unread: Stamp,
    /// The function's blocks have the stamps from the first to the entry's.
    pub first: Stamp,
    entry: Stamp,
    has_blocks: bool,
    has_replacements: bool,
    doubts: Vec<'a, Doubt>,
    /// The offsets of the switches and then of the phis, which need all values and edges to be there.
    pub switches: Vec<'a, (Block, u32)>,
    pub phis: Vec<'a, u32>,
}

impl<'a> Body<'a> {
    pub fn new(arena: &'a Arena<'a>) -> Self {
        Self {
            function: Function::new(arena.ir(), Value::NONE, Type::NONE),
            block: Block::NONE,
            last: Value::NONE,
            unread: Stamp::GLOBAL,
            first: Stamp::GLOBAL,
            entry: Stamp::FIRST_BLOCK,
            has_blocks: false,
            has_replacements: false,
            doubts: Vec::new(arena.scratch()),
            switches: Vec::new(arena.scratch()),
            phis: Vec::new(arena.scratch()),
        }
    }

    /// Has the verifier look at the next node's operands again, and at their types unless `is_typed`.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn doubt(&mut self, is_typed: bool) -> Result {
        let value = Value::new(self.function.nodes.len());
        match self.doubts.last_mut() {
            Some(doubt) if doubt.value == value => doubt.is_typed &= is_typed,
            _ => self.doubts.push(Doubt { value, is_typed })?,
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub fn doubt_types(&mut self) -> Result {
        self.doubt(false)
    }
}

impl Reader<'_, '_> {
    #[inline(never)]
    pub fn read_function(&mut self, id: FunctionId) -> Result {
        let (extent, body) = (self.outline.functions[id.index()], &mut self.body);
        let function = &mut body.function;
        swap(function, &mut self.module.functions[id]);
        function.blocks.reserve_exact(extent.blocks.max(1) as usize)?;
        function.blocks.resize(extent.blocks.max(1) as usize, BlockData::EMPTY)?;
        function.layout.reserve_exact(extent.blocks as usize)?;
        function.edges.reserve_exact(extent.edges as usize)?;
        function.pool.reserve_exact(extent.operands as usize)?;
        function.nodes.reserve_exact(extent.nodes as usize)?;
        (body.has_blocks, body.has_replacements, body.unread) = (false, false, Stamp::unread(id.index()));
        (body.first, body.entry) = (body.entry.plus(1), body.entry.plus(1 + extent.blocks));
        (self.stamp, self.location) = (body.entry, Location::NONE);
        self.read_body(extent.start as usize + self.instruction_at(extent.start).len(), extent.end as usize)?;
        self.stamp = self.body.first;
        self.complete_edges()?;
        swap(&mut self.body.function, &mut self.module.functions[id]);
        self.finish(id).map_err(|Fault { error, value }| error.at(Place::Word(self.offset_of(id, value))))
    }

    fn finish(&mut self, id: FunctionId) -> Result<(), Fault> {
        let (scratch, module) = (self.module.arena.scratch(), &mut self.module);
        let function = &mut module.functions[id];
        if self.body.has_blocks {
            function.relayout(&mut module.globals, scratch)?;
        }
        if self.body.has_replacements {
            function.resolve_all();
        }
        function.demote_unmodelled(&module.globals)?;
        verify_doubts(module, &module.functions[id], &self.body.doubts).map(|()| self.body.doubts.clear())
    }

    /// Where the instruction is that made `value`, or else where the function starts.
    #[cold]
    fn offset_of(&self, id: FunctionId, value: Value) -> u32 {
        let extent = self.outline.functions[id.index()];
        let next = |&at: &u32| Some(at + (self.words[at as usize] >> 16)).filter(|&next| next < extent.end);
        let makes_node = |&at: &u32| !super::scan::makes_no_node(self.words[at as usize] as u16);
        core::iter::successors(next(&extent.start), next).filter(makes_node).nth(value.index()).unwrap_or(extent.start)
    }

    #[inline(never)]
    fn read_body(&mut self, start: usize, end: usize) -> Result {
        let mut rest = &self.words[start..end];
        while let [first, ..] = *rest {
            let instruction;
            (instruction, rest) = rest.split_at((first >> 16) as usize);
            let at = move || (end - rest.len() - instruction.len()) as u32;
            self.read_instruction(first as u16, instruction, at).map_err(|error| error.at(Place::Word(at())))?;
        }
        Ok(())
    }

    /// The commonest forms have arms of their own only so that the compiler can specialize what they call.
    #[cfg_attr(not(for_size), inline(always))]
    fn read_instruction(&mut self, opcode: u16, instruction: &[u32], at: impl Fn() -> u32) -> Result {
        if self.body.block == Block::NONE {
            return match (opcode, instruction) {
                (opcode::LABEL, &[_, label]) => Ok(self.read_label(label)),
                _ => self.read_other(instruction, at()),
            };
        }
        let op = Op::from_core(opcode);
        match (op, instruction) {
            (Op::Load, &[_, ty, result, pointer]) => self.read_fixed(Op::Load, Some((ty, result)), [pointer]),
            (Op::Store, &[_, pointer, value]) => self.read_fixed(Op::Store, None, [pointer, value]),
            (Op::Access, &[_, ty, result, ref ids @ ..]) => self.read_plain(Op::Access, Some((ty, result)), ids, &[]),
            (Op::Variable, &[_, ty, result, class]) => self.read_plain(Op::Variable, Some((ty, result)), &[], &[class]),
            (Op::Jump, &[_, target]) => self.read_terminator(Op::Jump, [target], []),
            (Op::Branch, &[_, condition, if_true, if_false]) => {
                self.read_terminator(Op::Branch, [if_true, if_false], [condition])
            }
            (_, &[_, ty, result, left, right]) if op.is_arithmetic() => {
                self.read_fixed(op, Some((ty, result)), [left, right])
            }
            (Op::Opaque, &[_, merge, 0]) if opcode == opcode::SELECTION_MERGE => self.read_merge(merge, None, &[0]),
            (Op::Opaque, _) => self.read_other(instruction, at()),
            _ => self.read_modelled(op, instruction, at()),
        }
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn read_label(&mut self, label: u32) {
        let (id, body) = (*self.outline.ids.result(label), &mut self.body);
        (body.block, body.has_blocks) = (id.block(), true);
        body.function[id.block()].notes = id.notes;
        self.stamp = if id.block() == Function::ENTRY { body.entry } else { body.first.plus(id.block().0) };
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn read_terminator<const TARGETS: usize, const IDS: usize>(
        &mut self,
        op: Op,
        targets: [u32; TARGETS],
        ids: [u32; IDS],
    ) -> Result {
        for target in targets {
            self.add_edge(self.body.block, target)?;
        }
        self.read_fixed(op, None, ids).map(|()| self.end_block())
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn end_block(&mut self) {
        self.body.function[self.body.block].last = self.body.last;
        (self.body.block, self.body.last, self.location) = (Block::NONE, Value::NONE, Location::NONE);
    }

    /// A modelled instruction with so many ids.
    #[cfg_attr(not(for_size), inline(always))]
    fn read_fixed<const IDS: usize>(&mut self, op: Op, head: Head, ids: [u32; IDS]) -> Result {
        let (mut node, mut operands) = (self.node(op, head)?, [Value::NONE; IDS]);
        for (operand, id) in operands.iter_mut().zip(ids) {
            *operand = self.value(id)?;
        }
        let is_typed = self.examine(&mut node, &operands);
        let start = self.body.function.pool.len() as u32;
        self.body.function.pool.extend_from_slice(&operands)?;
        node.set_operands(List { start, len: IDS as u32 })?;
        self.append(node, head, is_typed)
    }

    /// A modelled instruction with ids and then literals. The verifier counts them.
    #[cfg_attr(not(for_size), inline(always))]
    fn read_plain(&mut self, op: Op, head: Head, ids: &[u32], literals: &[u32]) -> Result {
        let (node, start) = (self.node(op, head)?, self.body.function.pool.len());
        for &id in ids {
            let value = self.value(id)?;
            self.body.function.pool.push(value)?;
        }
        self.push_literals(literals)?;
        self.append_pooled(node, head, start)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn push_literals(&mut self, words: &[u32]) -> Result {
        for &word in words {
            self.body.function.pool.push(self.module.globals.literal(word)?)?;
        }
        Ok(())
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn node(&mut self, op: Op, head: Head) -> Result<Node> {
        let ty = if let Some((ty, _)) = head { self.value(ty)? } else { Type::NONE };
        let mut node = Node::new(op, ty).at(self.location);
        node.block = self.body.block;
        Ok(node)
    }

    /// Gives `node` the flags of its effects, and says whether its types are right.
    #[cfg_attr(not(for_size), inline(always))]
    fn examine(&self, node: &mut Node, operands: &[Value]) -> bool {
        let (module, function) = (&self.module, &self.body.function);
        node.flags = module.globals.effects(node.op, operands, || function.type_of(&module.globals, operands[0]));
        check_types(module, function, node, operands).is_ok()
    }

    /// Appends an instruction whose operands are in the pool from `start` on.
    #[cfg_attr(not(for_size), inline(always))]
    fn append_pooled(&mut self, mut node: Node, head: Head, start: usize) -> Result {
        let operands = &self.body.function.pool[start..];
        let is_typed = self.examine(&mut node, operands);
        node.set_operands(List { start: start as u32, len: operands.len() as u32 })?;
        self.append(node, head, is_typed)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn append(&mut self, mut node: Node, head: Head, is_typed: bool) -> Result {
        if !is_typed {
            self.body.doubt_types()?;
        }
        if let Some((_, result)) = head {
            self.define(&mut node, result);
        }
        self.body.last = self.body.function.add_after(self.body.last, node)?;
        Ok(())
    }

    /// Gives `node` the flags and the notes of its result, and lets what follows use it.
    #[cfg_attr(not(for_size), inline(always))]
    fn define(&mut self, node: &mut Node, result: u32) {
        let (has_result, id) = (node.has_result(&self.module.globals), self.outline.ids.result(result));
        (node.flags, node.notes) = (node.flags | id.flags(), id.notes);
        if has_result {
            id.stamp = self.stamp;
        }
    }

    /// The less common forms of modelled instructions.
    #[inline(never)]
    fn read_modelled(&mut self, op: Op, instruction: &[u32], at: u32) -> Result {
        let (head, words, ids) = match (op, instruction) {
            (Op::Extract, &[_, ty, result, ref words @ ..]) => (Some((ty, result)), words, 1),
            (Op::Insert | Op::Shuffle, &[_, ty, result, ref words @ ..]) => (Some((ty, result)), words, 2),
            (_, &[_, ty, result, ref words @ ..]) if op.has_only_ids() => (Some((ty, result)), words, words.len()),
            (Op::Branch, &[_, condition, if_true, if_false, ref weights @ ..]) => {
                [if_true, if_false].iter().try_for_each(|&target| self.add_edge(self.body.block, target))?;
                return self.read_any(op, None, &[condition], weights);
            }
            (Op::Switch, [_, _, _, ..]) => {
                self.body.switches.push((self.body.block, at))?;
                self.body.doubt_types().map(|()| (None, &[][..], 0))?
            }
            (Op::Return | Op::Unreachable, [_]) => (None, &[][..], 0),
            _ => return self.read_stepwise(op, instruction),
        };
        let (ids, literals) = words.split_at_checked(ids).ok_or(TOO_FEW)?;
        self.read_any(op, head, ids, literals)
    }

    /// `read_plain`, for an operation that the compiler does not know.
    #[inline(never)]
    fn read_any(&mut self, op: Op, head: Head, ids: &[u32], literals: &[u32]) -> Result {
        self.read_plain(op, head, ids, literals)?;
        if op.is_terminator() {
            self.end_block();
        }
        Ok(())
    }

    #[inline(never)]
    fn read_other(&mut self, instruction: &[u32], at: u32) -> Result {
        let (opcode, block) = (instruction[0] as u16, self.body.block);
        match (opcode, &instruction[1..]) {
            (opcode::NOP, _) => Ok(()),
            (opcode::LINE | opcode::NO_LINE, _) => self.read_line(instruction),
            (opcode::LABEL | opcode::FUNCTION_END, _) if block != Block::NONE => {
                Err(Error::invalid("a block has no terminator"))
            }
            (opcode::FUNCTION_END, []) => Ok(()),
            (opcode::FUNCTION_PARAMETER, &[ty, result]) if !self.body.has_blocks => {
                self.read_param(Function::ENTRY, ty, result)
            }
            (opcode::EXT_INST, _) => self.read_extended(instruction),
            _ if block == Block::NONE => Err(OUTSIDE),
            (opcode::PHI, &[ty, result, ref pairs @ ..]) if pairs.len() % 2 == 0 => {
                let is_first = self.body.last == Value::NONE && !self.body.function[block].is_header();
                require(
                    is_first && block != Function::ENTRY,
                    "a phi is in the first block, or follows another instruction",
                )?;
                self.body.phis.push(at)?;
                self.read_param(block, ty, result)
            }
            (opcode::UNDEF, &[ty, result]) => self.read_undefined(ty, result),
            (opcode::SELECTION_MERGE, &[merge, _]) => self.read_merge(merge, None, &instruction[2..]),
            (opcode::LOOP_MERGE, &[merge, target, _, ..]) => self.read_merge(merge, Some(target), &instruction[3..]),
            (opcode::RETURN_VALUE, value @ [_]) => self.read_any(Op::Return, None, value, &[]),
            _ => self.read_stepwise(Op::Opaque, instruction),
        }
    }

    /// No other operands reach the pool between the parameters of a block.
    fn read_param(&mut self, block: Block, ty: u32, result: u32) -> Result {
        let mut node = self.node(Op::Param, Some((ty, result)))?;
        self.define(&mut node, result);
        self.body.function.push_param(block, node)?;
        Ok(())
    }

    /// It becomes a global. What has used it already is resolved later.
    fn read_undefined(&mut self, ty: u32, result: u32) -> Result {
        let ty = self.value(ty)?;
        require(self.module.globals.is_value_type(ty), "the result needs the type of a value")?;
        let (undefined, id) = (self.module.globals.undef(ty)?, self.outline.ids.result(result));
        (id.value, id.stamp) = (undefined, self.body.entry);
        self.body.has_replacements = true;
        self.body.function.nodes.add(Node::removed(undefined))?;
        Ok(())
    }

    /// Reads a modelled instruction, or else an opaque one, as the grammar says.
    #[inline(never)]
    fn read_stepwise(&mut self, op: Op, instruction: &[u32]) -> Result {
        let (opcode, start) = (instruction[0] as u16, self.body.function.pool.len());
        let op = if op.is_memory() { op } else { Op::carrier(opcode)? };
        let (head, words) = match *instruction {
            [_, ty, result, ref words @ ..] if Grammar::of(opcode)?.has_type() => (Some((ty, result)), words),
            _ => (None, &instruction[1..]),
        };
        let (node, decoded) = (self.node(op, head)?, self.module.globals.pool.len());
        if !op.is_memory() {
            self.body.function.pool.push(Value::short(opcode))?;
        }
        self.decode_stepwise(opcode, words)?;
        self.body.function.pool.extend_from_slice(&self.module.globals.pool[decoded..])?;
        self.module.globals.pool.truncate(decoded);
        self.append_pooled(node, head, start)?;
        if op.is_terminator() {
            self.end_block();
        }
        Ok(())
    }

    /// An extended instruction is modelled, sets the line or the scope, or is opaque.
    fn read_extended(&mut self, instruction: &[u32]) -> Result {
        let &[_, ty, result, set, number, ref words @ ..] = instruction else { return Err(TOO_FEW) };
        let set = self.value(set)?;
        let op = self.module.globals.extended_operation(set, number);
        if op != Op::Opaque && self.body.block != Block::NONE {
            return self.read_any(op, Some((ty, result)), words, &[]);
        }
        let mut location = self.current_location();
        let Some((part, is_set)) = self.module.globals.location_part(set, number, &mut location) else {
            return if self.body.block == Block::NONE { Err(OUTSIDE) } else { self.read_stepwise(op, instruction) };
        };
        *part = self.decode_location(Some(ty), opcode::EXT_INST, &instruction[3..])?;
        if !is_set {
            self.module.globals.pool.truncate(core::mem::take(part).start as usize);
        }
        self.move_to(location)?;
        self.body.function.nodes.add(Node::removed(Value::NONE))?;
        Ok(())
    }
}

impl<'w> Reader<'_, 'w> {
    /// The scan has checked the framing.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn instruction_at(&self, at: u32) -> &'w [u32] {
        let rest = &self.words[at as usize..];
        &rest[..(rest[0] >> 16) as usize]
    }
}
