//! Replaces calls by copies of their callees.

use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{
    Builder, Flags, Function, FunctionId, Globals, List, Location, LocationData, Module, Node, Size, Type, Value,
};
use crate::mem::{Table, Vec};
use crate::op::Op;
use crate::op::spv::{decoration, storage};

/// Expands the calls of `root`, which is out of the module meanwhile, and those that they bring.
pub(super) fn expand<'a>(
    module: &mut Module<'a>,
    root: &mut Function<'a>,
    growth: Size,
    is_inlined: impl Fn(FunctionId) -> bool,
) -> Result {
    let (scratch, structure) = (module.arena.scratch(), root.structure);
    // The passes that follow add a little more.
    let spare = |growth: u32, present: usize| (growth + present as u32) / 8;
    let (nodes, operands) = (spare(growth.nodes, root.nodes.len()), spare(growth.operands, root.pool.len()));
    root.reserve(growth.plus(Size { nodes, operands, blocks: 4, edges: 4 }))?;
    let mut expander = Expander {
        values: Table::new(scratch),
        blocks: Table::new(scratch),
        calls: Vec::new(scratch),
        rescoped: (Location::NONE, Location::NONE),
        globals: &mut module.globals,
        root,
    };
    expander.calls.extend(expander.root.all_instructions().filter(|&value| expander.root[value].op == Op::Call))?;
    // Going from the last call to the first, each one that is left still knows its block, though the
    // instructions after it may not.
    while let Some(call) = expander.calls.pop() {
        let callee = expander.globals.function(expander.root.operands(call)[0]);
        if let Some(callee) = callee.filter(|&callee| is_inlined(callee)) {
            expander.expand(call, &module.functions[callee])?;
        }
    }
    drop(expander);
    root.claim_all();
    root.relayout_keeping(structure, &mut module.globals, scratch)?;
    root.resolve_all();
    Ok(())
}

struct Expander<'e, 'a> {
    globals: &'e mut Globals<'a>,
    root: &'e mut Function<'a>,
    /// The copy of each value and block of the callee at hand.
    values: Table<'a, Value, Value>,
    blocks: Table<'a, Block, Block>,
    calls: Vec<'a, Value>,
    /// The last location that was given the scope of the call at hand, before and after.
    rescoped: (Location, Location),
}

impl Expander<'_, '_> {
    fn expand(&mut self, call: Value, callee: &Function) -> Result {
        let (values, blocks) = (callee.nodes.len().max(self.values.len()), callee.blocks.len().max(self.blocks.len()));
        self.values.resize(values, Value::NONE)?;
        self.blocks.resize(blocks, Block::NONE)?;
        self.rescoped = (Location::NONE, self.root[call].location);
        for (index, &param) in callee.params(Function::ENTRY).iter().enumerate() {
            self.values[param] = self.pass(call, self.root.operands(call)[1 + index], &callee[param])?;
        }
        let end = callee.layout.iter().copied().find(|&block| callee.terminator(block) == Op::Return);
        self.make_blocks(call, callee, end)?;
        let mut result = Value::NONE;
        for &block in callee.layout.iter() {
            let (copy, next) = (self.blocks[block], if Some(block) == end { call } else { Value::NONE });
            for &param in if block == Function::ENTRY { &[] } else { callee.params(block) } {
                let location = self.rescope(callee[param].location, call)?;
                self.values[param] = self.root.push_param(copy, callee[param].at(location))?;
            }
            for value in callee.instructions(block).filter(|&value| !callee[value].flags.contains(Flags::HINT)) {
                if callee[value].op == Op::Return {
                    result = callee.operands(value).first().map_or(Value::NONE, |&value| self.copy_of(value));
                } else {
                    self.values[value] = self.copy_instruction(callee, value, call, (copy, next))?;
                }
            }
        }
        callee
            .layout
            .iter()
            .filter(|&&block| Some(block) != end)
            .try_for_each(|&block| self.copy_edges(callee, block))?;
        if end.is_none() && !self.globals.is_void(self.root[call].ty) {
            result = self.globals.undef(self.root[call].ty)?;
        }
        self.root.replace(call, result);
        Ok(())
    }

    /// What a parameter stands for. One that takes an aggregate by value points to a copy of it.
    fn pass(&mut self, call: Value, arg: Value, param: &Node) -> Result<Value> {
        let arg = self.root.resolve(arg);
        self.root.inherit(arg, param.flags);
        let by_value = [decoration::FUNC_PARAM_ATTR, decoration::BY_VAL].map(|word| Value::short(word as u16));
        let is_by_value = self.globals.each_note(param.notes).any(|note| self.globals.list(note.operands) == by_value);
        let pointee = self.globals.pointee(param.ty).filter(|_| is_by_value);
        if pointee.is_none() || self.globals.storage_class(param.ty) != Some(storage::FUNCTION) {
            return Ok(arg);
        }
        let variable = Builder::variable_of_type(self.globals, self.root, param.ty)?;
        Builder::before(self.globals, self.root, call).add(Op::CopyMemory, Type::NONE, &[variable, arg])?;
        Ok(variable)
    }

    /// The callee's entry goes on from the call's block, and the block of its return goes on with the call's tail.
    fn make_blocks(&mut self, call: Value, callee: &Function, end: Option<Block>) -> Result {
        for &block in &callee.layout[1..] {
            self.blocks[block] = self.root.add_block()?;
        }
        self.blocks[Function::ENTRY] = match end {
            Some(Function::ENTRY) => self.root[call].block,
            _ => {
                let tail = end.map_or_else(|| self.root.add_block(), |end| Ok(self.blocks[end]))?;
                self.root.split_before(call, tail)?
            }
        };
        Ok(())
    }

    #[inline(always)]
    fn copy_of(&self, operand: Value) -> Value {
        *self.values.get(operand).unwrap_or(&operand)
    }

    #[inline(always)]
    fn copy_list(&mut self, operands: &[Value]) -> Result<List> {
        let (start, values) = (self.root.pool.len(), &self.values);
        self.root.pool.extend_mapped(operands, |operand| *values.get(operand).unwrap_or(&operand))?;
        List::since(&self.root.pool, start)
    }

    #[inline(always)]
    fn copy_instruction(
        &mut self,
        callee: &Function,
        value: Value,
        call: Value,
        (block, next): (Block, Value),
    ) -> Result<Value> {
        let mut node = callee[value];
        node.location = self.rescope(node.location, call)?;
        node.set_operands(self.copy_list(callee.operands(value))?)?;
        let copy = self.root.nodes.add(node)?;
        if !callee.is_variable(value) {
            self.root.insert(copy, block, next);
            return if node.op == Op::Call { self.calls.push(copy).map(|()| copy) } else { Ok(copy) };
        }
        self.root.insert(copy, Function::ENTRY, self.root[Function::ENTRY].first);
        // An initializer takes effect at each call. An untyped variable has its opcode and data type before it.
        let plain = if node.op == Op::Variable { 1 } else { 3 };
        if let Some(&initializer) = callee.operands(value).get(plain) {
            self.root.set_operands(copy, &callee.operands(value)[..plain])?;
            let store = Node::new(Op::Store, Type::NONE).at(node.location);
            let store = self.root.create(store, &[copy, initializer])?;
            self.root.insert(store, block, next);
        }
        Ok(copy)
    }

    fn copy_edges(&mut self, callee: &Function, block: Block) -> Result {
        let (data, copy) = (&callee[block], self.blocks[block]);
        for edge in callee.outgoing(block) {
            let args = self.copy_list(callee.args(edge))?;
            self.root.add_edge(copy, self.blocks[callee[edge].to], args)?;
        }
        if data.is_header() {
            self.root[copy].control = self.copy_list(callee.list(data.control))?;
            self.root[copy].merge = self.blocks[data.merge];
            self.root[copy].continue_target = *self.blocks.get(data.continue_target).unwrap_or(&Block::NONE);
        }
        Ok(())
    }

    /// Inlined code keeps its line, or takes the call's if it has none. It takes the call's scope, since
    /// its own would need a record of where it was inlined.
    #[inline(always)]
    fn rescope(&mut self, location: Location, call: Value) -> Result<Location> {
        let Some(own) = self.globals.locations.get(location) else { return Ok(self.root[call].location) };
        let scope = self.globals.locations.get(self.root[call].location).map_or(List::EMPTY, |it| it.scope);
        if own.scope != scope && self.rescoped.0 != location {
            self.rescoped = (location, self.globals.add_location(LocationData { scope, ..*own })?);
        }
        Ok(if self.rescoped.0 == location { self.rescoped.1 } else { location })
    }
}
