//! The verifier. What it accepts, every pass can handle. It checks that:
//!
//! - types and constants are built from what they may be (`globals.rs`);
//! - each modelled instruction has the operands and the types that its signature asks for (`typing.rs`);
//! - each block ends in one terminator with the right number of edges, and none leads to the entry;
//! - each edge has one argument of the right type for each parameter, and parallel edges agree;
//! - variables are in the entry block;
//! - each use is dominated by its definition.
//!
//! Whether a function is structured is not a rule but a finding, of `relayout`. This is no SPIR-V
//! validator: it knows nothing of capabilities, layouts, or the types of opaque instructions.

mod globals;
mod typing;

pub(crate) use globals::{verify_directive, verify_global};
#[cfg(feature = "builder")]
pub(crate) use typing::check as verify_types;
pub(crate) use typing::is_well_typed;

use super::{Edge, Function, Globals, Module, Value};
use crate::cause::Cause;
use crate::error::{Error, Place, Result, require};
use crate::graph::{Block, Dominators, Flow};
use crate::mem::{BitSet, Region, Table};
use crate::op::Op;
use crate::op::spv::capability;

/// An error, and the instruction or parameter that it is in.
pub(crate) struct Fault {
    pub error: Error,
    /// `NONE` if it is in the function as a whole.
    pub value: Value,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, value: Value::NONE }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Error::from(cause).into()
    }
}

impl Module<'_> {
    /// Checks for what a module that is cut short would lack.
    pub(crate) fn verify_complete(&self) -> Result {
        require(self.has_memory_model(), "the module has no memory model; it may be cut short")?;
        let has_purpose = self.entry_points().next().is_some() || self.has_capability(capability::LINKAGE);
        require(has_purpose, "the module has neither an entry point nor the Linkage capability; it may be cut short")
    }

    /// Checks the rules of the IR. Reading does so too, and passes keep them.
    pub fn verify(&self) -> Result {
        self.check_usable()?;
        for id in self.function_ids() {
            let signature = |callee| self.globals.function(callee).map(|id| self.functions[id].signature);
            verify_function(&self.globals, &self.functions[id], signature, self.arena.scratch())
                .map_err(|fault| fault.error.at(Place::Function(id.0)))?;
        }
        Ok(())
    }
}

/// Checks a function that is laid out. `signature` gives the type of a callee.
pub(crate) fn verify_function(
    globals: &Globals,
    function: &Function,
    signature: impl Fn(Value) -> Option<Value>,
    scratch: Region,
) -> Result<(), Fault> {
    typing::check_signature(globals, function)?;
    if !function.has_body() {
        return Ok(());
    }
    let dominators = match function.layout.len() {
        1 => None,
        _ => Some(Dominators::new(&Flow::new(function, scratch)?, scratch)?),
    };
    let mut checker = Checker {
        globals,
        function,
        dominators,
        defined: BitSet::new(scratch, function.nodes.len())?,
        last_edge_to: Table::filled(scratch, function.blocks.len(), Edge::NONE)?,
    };
    for &block in function.layout.iter() {
        for (index, &param) in function.params(block).iter().enumerate() {
            checker.check_param(block, index, param).map_err(|error| Fault { error, value: param })?;
        }
        for value in function.instructions(block) {
            checker.check_instruction(block, value, &signature).map_err(|error| Fault { error, value })?;
        }
        require(function.terminator(block).is_terminator(), "a block has no terminator")?;
        function.outgoing(block).try_for_each(|edge| checker.check_edge(block, edge))?;
    }
    Ok(())
}

struct Checker<'c> {
    globals: &'c Globals<'c>,
    function: &'c Function<'c>,
    dominators: Option<Dominators<'c>>,
    /// The values that the walk has passed.
    defined: BitSet<'c, Value>,
    last_edge_to: Table<'c, Block, Edge>,
}

impl Checker<'_> {
    fn check_param(&mut self, block: Block, index: usize, param: Value) -> Result {
        let node = &self.function[param];
        self.defined.insert(param);
        require(node.op == Op::Param && node.block == block && node.param_index() == index, "a stray parameter")?;
        require(self.globals.is_value_type(node.ty), "a phi or parameter needs the type of a value")
    }

    #[inline]
    fn check_instruction(&mut self, block: Block, value: Value, signature: &impl Fn(Value) -> Option<Value>) -> Result {
        let (function, node) = (self.function, &self.function[value]);
        let operands = function.list(node.operands());
        require(node.block == block, "an instruction is in another block than it says")?;
        require(!node.op.is_terminator() || node.next() == Value::NONE, "an instruction follows a terminator")?;
        operands.iter().try_for_each(|&operand| self.check_use(operand, block))?;
        typing::check(self.globals, function, node, operands, signature)?;
        require(block == Function::ENTRY || !function.is_variable(value), "a variable is outside the first block")?;
        if node.has_result(self.globals) {
            self.defined.insert(value);
        }
        Ok(())
    }

    #[inline(always)]
    fn check_use(&self, operand: Value, block: Block) -> Result {
        let Some(node) = self.function.nodes.get(operand) else {
            return require(operand != Value::NONE, "an operand is missing");
        };
        let dominates = || self.dominators.as_ref().is_some_and(|dominators| dominators.dominates(node.block, block));
        let is_available = self.defined.contains(operand) && (node.block == block || dominates());
        require(is_available, "a value is used where its definition does not dominate")
    }

    fn check_edge(&mut self, block: Block, edge: Edge) -> Result<(), Fault> {
        let function = self.function;
        let (target, args) = (function[edge].to, function.args(edge));
        let (params, earlier) = (function.params(target), core::mem::replace(&mut self.last_edge_to[target], edge));
        let is_parallel = function.edges.get(earlier).is_some_and(|earlier| earlier.from == block);
        require(function[edge].from == block, "an edge leaves another block than it says")
            .and(require(target != Function::ENTRY, "a branch leads to the function's first block"))
            .and(require(args.len() == params.len(), "a branch needs one argument for each parameter of its target"))
            .and(require(!is_parallel || function.args(earlier) == args, "two edges to one block differ in arguments"))
            .map_err(|error| Fault { error, value: function[block].last })?;
        for (&arg, &param) in args.iter().zip(params) {
            let has_type = || typing::value_type(self.globals, function, arg) == function[param].ty;
            self.check_use(arg, block)
                .and_then(|()| require(has_type(), "a phi or parameter is given a value of another type"))
                .map_err(|error| Fault { error, value: param })?;
        }
        Ok(())
    }
}
