//! The rules for how values get from their definitions to their uses.

use super::{Fault, TO_ENTRY, blame, ensure, typing};
use crate::error::{Result, require};
use crate::graph::{Block, Dominators};
use crate::ir::{Edge, Function, Module, Value};
use crate::op::Op;

const UNAVAILABLE: &str = "a value is used where its definition does not dominate";

/// Checks a function that is laid out.
pub(super) struct Checker<'c, F> {
    module: &'c Module<'c>,
    function: &'c Function<'c>,
    /// Whether a local value is defined at all and, if a user in its block is given, before that.
    is_defined: F,
    /// Many functions use no value outside its block but those of the entry, and never need these.
    dominators: Option<Dominators<'c>>,
}

impl<'c, F: Fn(Value, Option<Value>) -> bool> Checker<'c, F> {
    pub fn new(module: &'c Module<'c>, function: &'c Function<'c>, is_defined: F) -> Self {
        Self { module, function, is_defined, dominators: None }
    }

    /// Checks its operands and their types.
    #[inline(never)]
    pub fn check_instruction(&mut self, value: Value) -> Result<(), Fault> {
        let node = &self.function[value];
        for &operand in self.function.list(node.operands()) {
            self.check_use(operand, node.block, Some(value)).map_err(|error| Fault { error, value })?;
        }
        blame(value, typing::verify_types(self.module, self.function, value))
    }

    /// Checks the parameters of each block, and the arguments that they are given.
    pub fn check_params(&mut self) -> Result<(), Fault> {
        let function = self.function;
        if let Some(edge) = function.first_incoming(Function::ENTRY) {
            return blame(function[function[edge].from].last, Err(TO_ENTRY));
        }
        for &block in function.layout.iter().filter(|&&block| function[block].params.len > 0) {
            let params = function.params(block);
            for (index, &param) in params.iter().enumerate() {
                let node = &function[param];
                let is_own = node.op == Op::Param && node.block == block && node.param_index() == index;
                blame(param, ensure(is_own, "a stray parameter"))?;
                let is_value = self.module.globals.is_value_type(node.ty);
                blame(param, ensure(is_value, "a phi or parameter needs the type of a value"))?;
            }
            let mut previous: Option<Edge> = None;
            for edge in function.incoming(block) {
                let (from, args) = (function[edge].from, function.args(edge));
                // Parallel edges are neighbours.
                if previous.replace(edge).is_some_and(|it| function[it].from == from && function.args(it) != args) {
                    return blame(function[from].last, Err("two edges to one block differ in arguments"));
                }
                for (&arg, &param) in args.iter().zip(params) {
                    self.check_use(arg, from, None).map_err(|error| Fault { error, value: param })?;
                    let has_type = typing::value_type(&self.module.globals, function, arg) == function[param].ty;
                    blame(param, ensure(has_type, "a phi or parameter is given a value of another type"))?;
                }
            }
        }
        Ok(())
    }

    /// Without a user, the use is at the end of `block`.
    #[cfg_attr(not(for_size), inline(always))]
    fn check_use(&mut self, operand: Value, block: Block, user: Option<Value>) -> Result {
        let Some(home) = self.function.nodes.get(operand).map(|node| node.block) else {
            return require(operand != Value::NONE, "an operand is missing");
        };
        require((self.is_defined)(operand, user.filter(|_| home == block)), UNAVAILABLE)?;
        if home == block || home == Function::ENTRY { Ok(()) } else { self.check_dominance(home, block) }
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn check_dominance(&mut self, home: Block, block: Block) -> Result {
        require(self.dominators()?.dominates(home, block), UNAVAILABLE)
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn dominators(&mut self) -> Result<&Dominators<'c>> {
        match self.dominators {
            Some(ref dominators) => Ok(dominators),
            None => self.find_dominators(),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_dominators(&mut self) -> Result<&Dominators<'c>> {
        let scratch = self.module.arena.scratch();
        Ok(self.dominators.insert(self.function.dominators(scratch)?))
    }
}
