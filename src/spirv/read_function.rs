//! Reads one function. Phis become block parameters, and line and scope instructions become locations.

use super::TOO_FEW;
use super::read::Reader;
use super::scan::Scope;
use crate::error::{Error, Place, Result, require};
use crate::graph::Block;
use crate::ir::{BlockData, Edge, Fault, Function, List, Location, Node, Type, Value, verify_function};
use crate::mem::{Handle, Table, Vec};
use crate::op::spv::opcode;
use crate::op::{Grammar, Op};

/// Where the reader is in a function.
struct Cursor<'f, 'a> {
    function: &'f mut Function<'a>,
    labels: Scope,
    /// The block that has no terminator yet.
    block: Block,
    /// The block whose parameters may come now.
    param_block: Block,
    has_body: bool,
    has_replacements: bool,
    /// The offsets of the switches and then of the phis, which need all values and edges to be there.
    switches: Vec<'a, (Block, u32)>,
    phis: Vec<'a, u32>,
}

impl<'a> Reader<'a, '_> {
    pub fn read_function(&mut self, number: usize, function: &mut Function<'a>) -> Result {
        let (extent, scratch) = (self.outline.functions[number], self.module.arena.scratch());
        function.blocks = Table::filled(self.module.arena.ir(), extent.blocks.max(1) as usize, BlockData::EMPTY)?;
        function.layout.reserve_exact(extent.blocks as usize)?;
        function.edges.reserve_exact(extent.edges as usize)?;
        function.pool.reserve_exact(extent.operands as usize)?;
        function.nodes.reserve_exact(extent.nodes as usize)?;
        let mut cursor = Cursor {
            function,
            labels: Scope::labels_of(number),
            block: Block::NONE,
            param_block: Function::ENTRY,
            has_body: false,
            has_replacements: false,
            switches: Vec::new(scratch),
            phis: Vec::new(scratch),
        };
        (self.scope, self.location) = (Scope::values_of(number), Location::NONE);
        let mut at = extent.start as usize + self.instruction_at(extent.start).len();
        while at < extent.end as usize {
            let instruction = self.instruction_at(at as u32);
            self.read_instruction(&mut cursor, instruction, at as u32)
                .map_err(|error| error.at(Place::Word(at as u32)))?;
            at += instruction.len();
        }
        for index in 0..cursor.switches.len() {
            let (block, at) = cursor.switches[index];
            self.read_cases(&mut cursor, block, at).map_err(|error| error.at(Place::Word(at)))?;
        }
        self.read_phis(&mut cursor)?;
        let Cursor { has_body, has_replacements, .. } = cursor;
        drop(cursor);
        let finished = self.finish(function, has_body, has_replacements);
        finished.map_err(|Fault { error, value }| error.at(Place::Word(self.offset_of(number, value))))
    }

    fn finish(&mut self, function: &mut Function, has_body: bool, has_replacements: bool) -> Result<(), Fault> {
        let (scratch, module) = (self.module.arena.scratch(), &mut self.module);
        if has_body {
            function.relayout(&mut module.globals, scratch)?;
        }
        if has_replacements {
            function.resolve_all();
        }
        function.demote_unmodelled(&module.globals)?;
        let signature = |callee| module.globals.function(callee).map(|id| module.functions[id].signature);
        verify_function(&module.globals, function, signature, scratch)
    }

    /// Where the instruction is that made `value`, or else where the function starts.
    #[cold]
    fn offset_of(&self, number: usize, value: Value) -> u32 {
        let extent = self.outline.functions[number];
        let next = |&at: &u32| Some(at + (self.words[at as usize] >> 16)).filter(|&next| next < extent.end);
        let makes_node = |&at: &u32| !super::scan::makes_no_node(self.words[at as usize] as u16);
        core::iter::successors(next(&extent.start), next).filter(makes_node).nth(value.index()).unwrap_or(extent.start)
    }

    #[inline(always)]
    fn read_instruction(&mut self, cursor: &mut Cursor, instruction: &[u32], at: u32) -> Result {
        let opcode = instruction[0] as u16;
        let op = Op::from_core(opcode);
        if cursor.block == Block::NONE || op == Op::Opaque || op.is_terminator() {
            return self.read_other(cursor, instruction, at);
        }
        // Most instructions are modelled, and their first operands are ids.
        let (mut node, operands) = match (op, instruction) {
            (Op::Store | Op::CopyMemory, [_, operands @ ..]) => (Node::new(op, Type::NONE), operands),
            (_, &[_, ty, result, ref operands @ ..]) => (self.result_node(op, ty, result)?, operands),
            _ => return Err(TOO_FEW),
        };
        let ids = match op {
            Op::Variable => 0,
            Op::Load | Op::Extract => 1,
            Op::Store | Op::CopyMemory | Op::Insert | Op::Shuffle => 2,
            _ => operands.len(),
        };
        let (start, function) = (cursor.function.pool.len(), &mut *cursor.function);
        if operands.len() == ids {
            operands.iter().try_for_each(|&id| self.value(id).and_then(|value| Ok(function.pool.push(value)?)))?;
        } else if op.is_pure() {
            let (ids, literals) = operands.split_at_checked(ids).ok_or(TOO_FEW)?;
            ids.iter().try_for_each(|&id| self.value(id).and_then(|value| Ok(function.pool.push(value)?)))?;
            literals.iter().try_for_each(|&word| function.pool.push(self.module.globals.literal(word)?))?;
        } else {
            self.decode(Grammar::of(opcode)?.slots(), operands)?;
            function.pool.extend_from_slice(&self.operands)?;
        }
        node.set_operands(List::since(&function.pool, start)?)?;
        self.append(cursor, node).map(|_| ())
    }

    /// A node with the type, the flags and the notes of its result. The scan has checked the result id.
    #[inline(always)]
    fn result_node(&mut self, op: Op, ty: u32, result: u32) -> Result<Node> {
        let id = self.outline.ids[result as usize];
        let mut node = Node::new(op, self.value(ty)?);
        (node.flags, node.notes) = (id.flags(), id.notes);
        Ok(node)
    }

    #[inline(always)]
    fn append(&mut self, cursor: &mut Cursor, mut node: Node) -> Result<Value> {
        let (globals, function) = (&self.module.globals, &mut *cursor.function);
        let operands = function.list(node.operands());
        node.flags |= globals
            .effects(node.op, operands, || operands.first().map_or(Type::NONE, |&it| function.type_of(globals, it)));
        node.location = self.location;
        let value = function.nodes.add(node)?;
        function.append(value, cursor.block);
        cursor.param_block = Block::NONE;
        Ok(value)
    }

    /// Appends `node` with what is in `operands`.
    fn append_decoded(&mut self, cursor: &mut Cursor, mut node: Node) -> Result {
        node.set_operands(List::new(&mut cursor.function.pool, &self.operands)?)?;
        self.append(cursor, node)?;
        if node.op.is_terminator() {
            (cursor.block, self.location) = (Block::NONE, Location::NONE);
        }
        Ok(())
    }

    fn read_other(&mut self, cursor: &mut Cursor, instruction: &[u32], at: u32) -> Result {
        let (opcode, block) = (instruction[0] as u16, cursor.block);
        self.operands.clear();
        let op = match (opcode, &instruction[1..]) {
            (opcode::NOP, _) => return Ok(()),
            (opcode::LINE | opcode::NO_LINE, _) => return self.read_line(instruction),
            (opcode::LABEL | opcode::FUNCTION_END, _) if block != Block::NONE => {
                return Err(Error::invalid("a block has no terminator"));
            }
            (opcode::FUNCTION_END, []) => return Ok(()),
            (opcode::LABEL, &[label]) => {
                let id = self.outline.ids[label as usize];
                cursor.function[id.block()].notes = id.notes;
                cursor.param_block = if cursor.has_body { id.block() } else { Block::NONE };
                (cursor.block, cursor.has_body) = (id.block(), true);
                return Ok(());
            }
            (opcode::FUNCTION_PARAMETER, &[ty, result]) if !cursor.has_body => {
                return self.read_param(cursor, ty, result);
            }
            (opcode::EXT_INST, _) if self.read_location(cursor, instruction)? => return Ok(()),
            _ if block == Block::NONE => return Err(Error::invalid("an instruction is outside every block")),
            (opcode::PHI, &[ty, result, ref pairs @ ..]) if pairs.len() % 2 == 0 => {
                require(cursor.param_block == block, "a phi is in the first block, or follows another instruction")?;
                cursor.phis.push(at)?;
                return self.read_param(cursor, ty, result);
            }
            (opcode::UNDEF, &[ty, _]) => {
                let ty = self.value(ty)?;
                require(self.module.globals.is_value_type(ty), "the result needs the type of a value")?;
                cursor.has_replacements = true;
                return Ok(cursor.function.nodes.add(Node::removed(self.module.globals.undef(ty)?)).map(|_| ())?);
            }
            (opcode::SELECTION_MERGE, &[merge, _]) => return self.read_merge(cursor, merge, None, &instruction[2..]),
            (opcode::LOOP_MERGE, &[merge, target, _, ..]) => {
                return self.read_merge(cursor, merge, Some(target), &instruction[3..]);
            }
            (opcode::BRANCH, &[target]) => {
                cursor.function.add_edge(block, self.label(cursor, target)?, List::EMPTY)?;
                Op::Jump
            }
            (opcode::BRANCH_CONDITIONAL, &[condition, if_true, if_false, ref weights @ ..]) => {
                for target in [if_true, if_false] {
                    cursor.function.add_edge(block, self.label(cursor, target)?, List::EMPTY)?;
                }
                let condition = self.value(condition)?;
                self.operands.push(condition)?;
                weights.iter().try_for_each(|&weight| self.operands.push(self.module.globals.literal(weight)?))?;
                Op::Branch
            }
            (opcode::SWITCH, [_, _, ..]) => cursor.switches.push((block, at)).map(|()| Op::Switch)?,
            (opcode::RETURN, []) => Op::Return,
            (opcode::RETURN_VALUE, &[value]) => {
                self.value(value).and_then(|value| Ok(self.operands.push(value)?)).map(|()| Op::Return)?
            }
            (opcode::UNREACHABLE, []) => Op::Unreachable,
            _ => return self.read_opaque(cursor, instruction),
        };
        self.append_decoded(cursor, Node::new(op, Type::NONE))
    }

    fn read_opaque(&mut self, cursor: &mut Cursor, instruction: &[u32]) -> Result {
        let opcode = instruction[0] as u16;
        let grammar = Grammar::of(opcode)?;
        let mut node = match (Op::carrier(opcode)?, instruction) {
            (op, &[_, ty, result, ..]) if grammar.has_type() => self.result_node(op, ty, result)?,
            (op, _) => Node::new(op, Type::NONE),
        };
        let mut words = &instruction[if grammar.has_type() { 3 } else { 1 }..];
        if let (opcode::EXT_INST, &[set, number, ref rest @ ..]) = (opcode, words) {
            let set = self.value(set)?;
            node.op = self.module.globals.extended_operation(set, number);
            words = if node.op == Op::Opaque { words } else { rest };
        }
        if node.op.is_arithmetic() {
            words.iter().try_for_each(|&id| self.value(id).and_then(|value| Ok(self.operands.push(value)?)))?;
        } else {
            self.operands.push(Value::short(opcode))?;
            self.decode_more(grammar.slots(), words)?;
        }
        self.append_decoded(cursor, node)
    }

    /// Takes an extended instruction that sets the line or the scope. False for any other.
    fn read_location(&mut self, cursor: &mut Cursor, instruction: &[u32]) -> Result<bool> {
        let &[_, ty, _, set, number, ..] = instruction else { return Err(TOO_FEW) };
        let (mut location, set) = (self.current_location(), self.value(set)?);
        let Some((part, is_set)) = self.module.globals.location_part(set, number, &mut location) else {
            return Ok(false);
        };
        // A location outlives the values of its function.
        let (outer, ty) = (core::mem::replace(&mut self.scope, Scope::GLOBAL), self.value(ty)?);
        self.operands.push(ty)?;
        self.decode_more(Grammar::of(opcode::EXT_INST)?.slots(), &instruction[3..])?;
        self.scope = outer;
        *part = if is_set { List::new(&mut self.module.globals.pool, &self.operands)? } else { List::EMPTY };
        self.move_to(location)?;
        Ok(cursor.function.nodes.add(Node::removed(Value::NONE)).map(|_| true)?)
    }

    /// No other operands reach the pool between the parameters of a block.
    fn read_param(&mut self, cursor: &mut Cursor, ty: u32, result: u32) -> Result {
        let mut node = self.result_node(Op::Param, ty, result)?;
        node.location = self.location;
        Ok(cursor.function.push_param(cursor.param_block, node).map(|_| ())?)
    }

    fn read_merge(&mut self, cursor: &mut Cursor, merge: u32, target: Option<u32>, control: &[u32]) -> Result {
        let merge = self.label(cursor, merge)?;
        let target = target.map_or(Ok(Block::NONE), |target| self.label(cursor, target))?;
        let (start, function) = (cursor.function.pool.len(), &mut *cursor.function);
        if control != [0] {
            control.iter().try_for_each(|&word| function.pool.push(self.module.globals.literal(word)?))?;
        }
        let control = List::since(&function.pool, start)?;
        let header = &mut function[cursor.block];
        require(!header.is_header(), "a block has two merge instructions")?;
        (header.merge, header.continue_target, header.control) = (merge, target, control);
        cursor.param_block = Block::NONE;
        Ok(())
    }

    #[inline]
    fn label(&self, cursor: &Cursor, id: u32) -> Result<Block> {
        let found = self.id(id)?;
        let is_label = found.scope() == cursor.labels;
        if is_label { Ok(found.block()) } else { Err(Error::invalid("id {} is not a label of this function").with(id)) }
    }

    fn read_cases(&mut self, cursor: &mut Cursor, block: Block, at: u32) -> Result {
        let instruction = self.instruction_at(at);
        let (selector, default) = (self.value(instruction[1])?, self.label(cursor, instruction[2])?);
        let selector = cursor.function.resolve(selector);
        let shape = self.module.globals.shape(cursor.function.type_of(&self.module.globals, selector));
        let scalar = shape.ok_or(Error::invalid("a switch needs an integer"))?.scalar;
        let cases = instruction[3..].chunks_exact(if scalar.bits > 32 { 3 } else { 2 });
        require(cases.remainder().is_empty(), "a switch's cases do not fit the width of its selector")?;
        self.operands.clear();
        self.operands.push(selector)?;
        cursor.function.add_edge(block, default, List::EMPTY)?;
        for case in cases {
            let bits = (u64::from(case[0]) | u64::from(case[1]) << 32) & scalar.mask();
            for word in [bits as u32, (bits >> 32) as u32] {
                self.operands.push(self.module.globals.literal(word)?)?;
            }
            cursor.function.add_edge(block, self.label(cursor, case[case.len() - 1])?, List::EMPTY)?;
        }
        Ok(cursor.function.set_operands(cursor.function[block].last, &self.operands)?)
    }

    /// Hands the phis' operands to the edges.
    fn read_phis(&mut self, cursor: &mut Cursor) -> Result {
        if cursor.phis.is_empty() {
            return Ok(());
        }
        cursor.function.link_all_edges();
        // For the block at hand, the first edge to it from each block.
        let mut edge_from = Table::filled(self.module.arena.scratch(), cursor.function.blocks.len(), Edge::NONE)?;
        for index in 0..cursor.phis.len() {
            let at = cursor.phis[index];
            self.read_phi(cursor, self.instruction_at(at), &mut edge_from)
                .map_err(|error| error.at(Place::Word(at)))?;
        }
        Ok(())
    }

    fn read_phi(&mut self, cursor: &mut Cursor, instruction: &[u32], edge_from: &mut Table<Block, Edge>) -> Result {
        let param = cursor.function[self.outline.ids[instruction[2] as usize].value];
        let (block, index, count) = (param.block, param.param_index(), cursor.function[param.block].params.len);
        let mut next = cursor.function.first_incoming(block).filter(|_| index == 0);
        while let Some(edge) = next {
            cursor.function[edge].args = cursor.function.lengthened(List::EMPTY, count)?;
            edge_from[cursor.function[edge].from] = edge;
            next = cursor.function.next_incoming(edge);
        }
        for pair in instruction[3..].chunks_exact(2) {
            let (value, edge) = (self.value(pair[0])?, edge_from[self.label(cursor, pair[1])?]);
            let is_incoming = cursor.function.edges.get(edge).is_some_and(|edge| edge.to == block);
            require(is_incoming, "a phi names a block that does not branch to it")?;
            let earlier = core::mem::replace(&mut cursor.function.args_mut(edge)[index], value);
            require(earlier == Value::NONE || earlier == value, "a phi has two values for one block")?;
        }
        let function = &mut *cursor.function;
        let mut next = function.first_incoming(block);
        while let Some(edge) = next {
            let value = function.args(edge_from[function[edge].from])[index];
            require(value != Value::NONE, "a phi lacks a value for a block that branches to it")?;
            function.args_mut(edge)[index] = value;
            next = function.next_incoming(edge);
        }
        Ok(())
    }
}

impl<'w> Reader<'_, 'w> {
    /// The scan has checked the framing.
    #[inline(always)]
    fn instruction_at(&self, at: u32) -> &'w [u32] {
        let rest = &self.words[at as usize..];
        &rest[..(rest[0] >> 16) as usize]
    }
}
