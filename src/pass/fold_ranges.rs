//! Simplifies by what range analysis proves.
//!
//! ```text
//! i = n & 7; j = min(i, 9); if j < 8 { .. }      i = n & 7; ..
//! ```
//!
//! Integers and conditions that can have only one value become constants. A min, max, clamp, abs, mask or remainder
//! that changes nothing goes. Then `fold` removes the branches that are decided. Each edit keeps a value what it was,
//! so all are found on the unchanged function and made together.

use super::fold;
use crate::analysis::{Analysis, Range};
use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{Function, FunctionId, FunctionSsa, GlobalFlags, Globals, Module, Value};
use crate::mem::{Boxed, Vec};
use crate::op::{Kind, Op, Shape, Signature};

#[derive(Clone, Copy)]
enum Edit {
    /// The instruction gives this operand.
    Operand(Value),
    /// It gives, or if it is a terminator chooses by, the constant whose components start here in `Edits::bits`.
    Constant(usize),
}

struct Edits<'s> {
    edits: Vec<'s, (Value, Edit)>,
    bits: Vec<'s, u64>,
}

pub(super) fn run(module: &mut Module) -> crate::Result<bool> {
    let mut changed = false;
    for id in module.functions.keys() {
        let edits = if module.functions[id].has_body() { find(module, id)? } else { continue };
        if !edits.edits.is_empty() {
            module.on_function(id, |globals, function, scratch| {
                apply(globals, function, &edits)?;
                fold::run(globals, function, scratch)
            })?;
            changed = true;
        }
    }
    Ok(changed)
}

fn find<'s>(module: &Module<'s>, id: FunctionId) -> Result<Edits<'s>> {
    let (globals, function, scratch) = (&module.globals, &module.functions[id], module.arena.scratch());
    let mut edits = Edits { edits: Vec::new(scratch), bits: Vec::new(scratch) };
    let ssa = FunctionSsa::new(module, id);
    let mut prover = Prover { analysis: Analysis::boxed(&ssa, scratch)?, ssa, block: Function::ENTRY };
    for value in function.all_instructions().filter(|&value| function[function[value].block].is_reachable) {
        let (node, operands) = (&function[value], function.operands(value));
        let subject = match node.op {
            Op::Branch | Op::Switch if operands[0].is_local() => operands[0],
            op if op.is_arithmetic() && !globals.has(node.ty, GlobalFlags::STORAGE_ONLY) => value,
            _ => continue,
        };
        let Some(shape) = prover.ssa.shape_of(subject) else { continue };
        prover.block = node.block;
        let start = edits.bits.len();
        if prover.push_constant(subject, shape, &mut edits.bits)? {
            edits.edits.push((value, Edit::Constant(start)))?;
        } else if let Some(same) = prover.same_operand(node.op, shape, operands)? {
            // Integer operations may change a type's signedness.
            edits.edits.extend((function.type_of(globals, same) == node.ty).then_some((value, Edit::Operand(same))))?;
        }
    }
    Ok(edits)
}

fn apply(globals: &mut Globals, function: &mut Function, edits: &Edits) -> Result {
    for &(value, edit) in edits.edits.iter() {
        match edit {
            Edit::Operand(same) => function.replace(value, same),
            Edit::Constant(start) if function[value].op.is_terminator() => {
                let ty = function.type_of(globals, function.operands(value)[0]);
                function.operands_mut(value)[0] = globals.constant(ty, edits.bits[start])?;
            }
            Edit::Constant(start) => {
                function.replace(value, globals.constant_of(function[value].ty, &edits.bits[start..])?)
            }
        }
    }
    Ok(())
}

struct Prover<'m> {
    analysis: Boxed<'m, Analysis<'m>>,
    ssa: FunctionSsa<'m>,
    block: Block,
}

impl Prover<'_> {
    fn range(&mut self, value: Value, component: u8) -> Result<Range> {
        let (term, function) = (self.ssa.term(value, component), self.ssa.function);
        // A condition that was computed further up is worth computing again, under what has been tested since.
        let is_earlier_test = function
            .nodes
            .get(value)
            .is_some_and(|node| node.block != self.block && matches!(node.op.signature(), Signature::Test(..)));
        if is_earlier_test {
            return self.analysis.range_looking_closer(&self.ssa, term, self.block);
        }
        self.analysis.range(&self.ssa, term, Some(self.block))
    }

    /// Appends the components of a value, if each has only one.
    fn push_constant(&mut self, value: Value, shape: Shape, bits: &mut Vec<u64>) -> Result<bool> {
        let start = bits.len();
        for component in (0..shape.components).take_while(|_| shape.scalar.kind != Kind::Float) {
            let Some(constant) = self.range(value, component)?.as_int().and_then(|range| range.as_constant()) else {
                break;
            };
            bits.push(constant)?;
        }
        let is_whole = bits.len() == start + usize::from(shape.components);
        bits.truncate(if is_whole { bits.len() } else { start });
        Ok(is_whole)
    }

    /// The operand that the operation gives back unchanged, in every component.
    fn same_operand(&mut self, op: Op, shape: Shape, operands: &[Value]) -> Result<Option<Value>> {
        use Op::*;
        let candidates = match op {
            // A device that must flush denormals does so in these operations too.
            _ if shape.scalar.kind == Kind::Float && self.ssa.globals.traits.flushes_denormals => 0,
            UMin | UMax | SMin | SMax | FMin | FMax | NMin | NMax | And => 2,
            UClamp | SClamp | FClamp | NClamp | SAbs | FAbs | UMod => 1,
            _ => 0,
        };
        'candidates: for candidate in 0..candidates {
            for component in 0..shape.components {
                let mut ranges = [Range::Empty; 3];
                for (range, &operand) in ranges.iter_mut().zip(operands) {
                    *range = self.range(operand, component)?;
                }
                ranges.swap(0, candidate);
                if is_unchanged(op, &ranges) != Some(true) {
                    continue 'candidates;
                }
            }
            return Ok(Some(operands[candidate]));
        }
        Ok(None)
    }
}

/// Whether an operation on values in these ranges always gives the first.
fn is_unchanged(op: Op, [first, second, third]: &[Range; 3]) -> Option<bool> {
    use Op::*;
    // The bounds in the order that the operation compares by. A NaN has no place in it.
    let bounds = |range: &Range| match op {
        UMin | UMax | UClamp | UMod => range.as_int().map(|range| range.unsigned()),
        SMin | SMax | SClamp | SAbs => range.as_int().map(|range| range.signed()),
        _ => range.as_float().filter(|range| !range.may_be_nan).map(|range| (range.low.into(), range.high.into())),
    };
    let is_at_most = |low: &Range, high: &Range| Some(bounds(low)?.1 <= bounds(high)?.0);
    match op {
        And => Some((first.as_int()?.zeros | second.as_int()?.ones) == first.as_int()?.mask()),
        UMod => Some(bounds(first)?.1 < bounds(second)?.0),
        SAbs | FAbs => Some(bounds(first)?.0 >= 0),
        UMin | SMin | FMin | NMin => is_at_most(first, second),
        UMax | SMax | FMax | NMax => is_at_most(second, first),
        _ => Some(is_at_most(second, first)? && is_at_most(first, third)?),
    }
}
