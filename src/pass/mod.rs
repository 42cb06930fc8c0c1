//! The passes, one a file, and the pipelines that are made of them.

mod budget;
mod call_graph;
mod cse;
mod dead_code;
mod fold;
mod fold_ranges;
mod gather;
mod inline;
mod legalize;
mod lower_indices;
mod lower_returns;
mod options;
mod privates;
mod repair;
mod simplify;
mod specialize;
mod structurize;
mod unroll;
mod variables;
mod wrap_kills;

use budget::Budget;
pub use options::Options;
pub use specialize::Number;

use crate::error::{Place, Result};
use crate::ir::{Function, FunctionId, Globals, Module};
use crate::mem::Region;

/// A pass, or a pipeline of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// Changes nothing.
    None,
    /// Turns the control flow of each function that is not structured into ifs, switches and loops.
    Structurize,
    /// The main pipeline: structurize, lower returns, inline, variables to SSA, fold, remove dead code.
    Prepare,
    /// Leaves each function with at most one return, at its end. It structurizes first where it must.
    LowerReturns,
    /// Inlines the calls of the entry points, and removes the functions that are then unused.
    Inline,
    /// Turns local variables, or the parts of them that nothing may alias, into SSA values.
    VariablesToSsa,
    /// Folds constants and constant branches, and propagates copies.
    Fold,
    /// Removes instructions, functions and declarations that nothing needs.
    DeadCode,
    /// Unrolls the loops whose trip count is known or bounded, within the limits of [`Options`].
    Unroll,
    /// Turns loads and stores with indirect indices into trees of ifs, where [`Options`] says so.
    LowerIndices,
    /// Replaces an instruction by an equal one that dominates it.
    CommonSubexpressions,
    /// `Prepare`, then until nothing changes: unroll, lower indices, fold by ranges, and remove common subexpressions
    /// and dead code.
    Optimize,
    /// Folds the comparisons and branches that ranges decide, and drops a min, max, clamp, abs or mask that does nothing.
    FoldRanges,
}

impl Pass {
    /// Every pass and pipeline.
    pub const ALL: &'static [Pass] = &[
        Self::None,
        Self::Structurize,
        Self::Prepare,
        Self::LowerReturns,
        Self::Inline,
        Self::VariablesToSsa,
        Self::Fold,
        Self::DeadCode,
        Self::Unroll,
        Self::LowerIndices,
        Self::CommonSubexpressions,
        Self::Optimize,
        Self::FoldRanges,
    ];

    /// Its name on the command line and in C.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Structurize => "structurize",
            Self::Prepare => "prepare",
            Self::LowerReturns => "lower-returns",
            Self::Inline => "inline",
            Self::VariablesToSsa => "vars-to-ssa",
            Self::Fold => "fold",
            Self::DeadCode => "dce",
            Self::Unroll => "unroll",
            Self::LowerIndices => "lower-indices",
            Self::CommonSubexpressions => "cse",
            Self::Optimize => "optimize",
            Self::FoldRanges => "fold-ranges",
        }
    }

    /// The pass that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }
}

impl<'a> Module<'a> {
    /// Runs a pass, and returns whether it changed any code. If it fails, the module refuses further use.
    pub fn run(&mut self, pass: Pass) -> Result<bool> {
        self.run_with(pass, &Options::default())
    }

    /// As [`Self::run`], with other options than the default.
    pub fn run_with(&mut self, pass: Pass, options: &Options) -> Result<bool> {
        self.change(|module| {
            let changed = match pass {
                Pass::None => return Ok(false),
                Pass::Structurize => module.on_each_function(structurize::run)?,
                Pass::Prepare => prepare(module)?,
                Pass::LowerReturns => module.on_each_function(lower_returns::run)?,
                Pass::Inline => inline::run(module)?,
                Pass::VariablesToSsa => variables::run(module)?,
                Pass::Fold => specialize::fold_declarations(module)? | module.on_each_function(fold::run)?,
                Pass::DeadCode => dead_code::run(module)?,
                Pass::Unroll => unroll::run(module, options, &mut Budget::new(module))?,
                Pass::LowerIndices => lower_indices::run(module, options, &mut Budget::new(module))?,
                Pass::CommonSubexpressions => module.on_each_function(cse::run)?,
                Pass::Optimize => optimize(module, options)?,
                Pass::FoldRanges => fold_ranges::run(module)?,
            } | legalize::run(module)?;
            debug_assert_eq!(module.verify().err().filter(|error| error.kind() == crate::ErrorKind::Invalid), None);
            Ok(changed)
        })
    }

    /// Runs `pass` on a function that has a body, and places its errors there.
    fn on_function<T>(
        &mut self,
        id: FunctionId,
        pass: impl FnOnce(&mut Globals<'a>, &mut Function<'a>, Region<'a>) -> Result<T>,
    ) -> Result<T> {
        let done = pass(&mut self.globals, &mut self.functions[id], self.arena.scratch());
        done.map_err(|error| error.at(Place::Function(id.0)))
    }

    fn on_each_function(
        &mut self,
        mut pass: impl FnMut(&mut Globals<'a>, &mut Function<'a>, Region<'a>) -> Result<bool>,
    ) -> Result<bool> {
        let mut changed = false;
        for id in self.functions.keys() {
            changed |= self.functions[id].has_body() && self.on_function(id, &mut pass)?;
        }
        Ok(changed)
    }
}

fn prepare(module: &mut Module) -> Result<bool> {
    Ok(specialize::fold_declarations(module)?
        | module.on_each_function(lower_returns::run)?
        | inline::run(module)?
        | simplify::run(module)?
        | module.remove_unused_functions()?
        | dead_code::remove_declarations(module)?)
}

/// Real code settles in two or three rounds. The bound keeps the cost linear.
const MOST_ROUNDS: usize = 12;

fn optimize(module: &mut Module, options: &Options) -> Result<bool> {
    let mut changed = prepare(module)?;
    let mut budget = Budget::new(module);
    for _ in 0..MOST_ROUNDS {
        // Indices wait for unrolling, which makes many of them constant.
        let has_grown = unroll::run(module, options, &mut budget)? || lower_indices::run(module, options, &mut budget)?;
        let has_shrunk = simplify::run(module)? | module.on_each_function(cse::run)? | fold_ranges::run(module)?;
        if !has_grown && !has_shrunk {
            break;
        }
        changed = true;
    }
    Ok(changed | dead_code::run(module)?)
}
