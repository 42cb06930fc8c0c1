//! A closer look at one integer in one block, for when its kept range is not enough.
//!
//! A kept range uses the conditions above the value's definition, and those on the value itself. This computes the
//! value's expression again with all that holds in the block. So `j = 2 * i; if (i < 4) a[j]` is proved. It also sees
//! that a condition tested the same expression, as in `if (i + j < 8) a[i + j]`. Nothing is kept, and the cost has a
//! fixed bound.

use super::graph::{Counters, Graph};
use super::node::{Input, Node, NodeId, Rule};
use super::{Range, Ssa};
use crate::error::Result;
use crate::graph::Block;
use crate::mem::Vec;
use crate::op::{Kind, Op};

const MOST_NODES: usize = 32;
const MOST_DOMINATORS: usize = 24;

type Values = heapless::Vec<Input, MOST_NODES>;

impl<'a, S: Ssa, C: Counters<'a, S>> Graph<'_, 'a, S, C> {
    /// `block` is reachable, and the value's definition dominates it.
    #[inline(never)]
    pub fn look_closer(&mut self, value: Input, block: Block) -> Result<Range> {
        let tested = self.tested_above(block)?;

        let mut found: Vec<(Input, Range)> = Vec::with_capacity(self.store.region, MOST_NODES)?;
        let (mut path, mut budget) = (Values::from_array([value]), MOST_NODES - 1);
        'path: while let Some(&next) = path.last() {
            let guarded = self.guarded_in(next, block)?;
            let mut range = self.solve(guarded)?;
            if let Some(node) = self.integer_operation(next) {
                let mut operands = [Range::Empty; 4];
                for (place, range) in operands.iter_mut().enumerate().take(node.arity.into()) {
                    let operand = self.identity(node.inputs[place])?;
                    *range = match found.iter().find(|known| known.0 == operand) {
                        Some(known) => known.1,
                        None if budget > 0 && operand.as_node().is_some() => {
                            path.extend([operand]);
                            budget -= 1;
                            continue 'path;
                        }
                        None => self.solve_input(NodeId(next.0), place)?,
                    };
                }
                self.recompute(next, &operands, &mut range);
                for &twin in &tested {
                    if twin != next && self.is_same_expression(twin, next)? {
                        let guarded = self.guarded_in(twin, block)?;
                        narrow(&mut range, &self.solve(guarded)?);
                    }
                }
            }
            found.push((next, range))?;
            path.pop();
        }
        Ok(found.last().map_or(Range::Undefined, |root| root.1))
    }

    #[inline(never)]
    fn recompute(&self, value: Input, operands: &[Range; 4], range: &mut Range) {
        narrow(range, &self.store.nodes[NodeId(value.0)].evaluate(&self.store.modes, |place| operands[place]));
    }

    fn integer_operation(&self, value: Input) -> Option<Node> {
        let is_integer =
            |node: &&Node| node.full_width_op().is_some() && node.scalar.kind != Kind::Float && !node.operand.1;
        self.store.node(value).filter(is_integer).copied()
    }

    /// The integer operations that the nearest conditions above a block compare.
    #[inline(never)]
    fn tested_above(&mut self, block: Block) -> Result<Values> {
        let (control, mut tested) = (self.control, Values::new());
        for above in core::iter::successors(Some(block), |&it| control.dominators.parent(it)).take(MOST_DOMINATORS) {
            let Some(&[edge]) = control.sole_source(above) else { continue };
            let Some(claim) = self.claim_of(edge)? else { continue };
            for claim in self.implied_by(claim)?.claims {
                let sides = self.comparison(claim)?.into_iter().flat_map(|comparison| comparison.sides);
                let room = tested.capacity() - tested.len();
                tested.extend(sides.filter(|&side| self.integer_operation(side).is_some()).take(room));
            }
        }
        Ok(tested)
    }

    /// Whether two values are the same operations on the same values, none of them with an undefined result.
    #[inline(never)]
    fn is_same_expression(&mut self, left: Input, right: Input) -> Result<bool> {
        let mut pending: heapless::Vec<(Input, Input), 16> = heapless::Vec::from_array([(left, right)]);
        for _ in 0..MOST_NODES {
            let Some((left, right)) = pending.pop() else { return Ok(true) };
            let (left, right) = (self.identity(left)?, self.identity(right)?);
            let is_same = match (self.integer_operation(left), self.integer_operation(right)) {
                _ if left == right && left.as_node().is_some() => self.solve(left)? != Range::Undefined,
                (Some(a), Some(b)) if (a.rule, a.scalar, a.operand) == (b.rule, b.scalar, b.operand) => {
                    let mut pairs = a.inputs.into_iter().zip(b.inputs).take(a.arity.into());
                    self.is_always_defined(&a)? && pairs.all(|pair| pending.push(pair).is_ok())
                }
                _ => self.constant(left).is_some_and(|value| self.constant(right) == Some(value)),
            };
            if !is_same {
                break;
            }
        }
        Ok(false)
    }

    /// The value of an integer constant.
    pub fn constant(&self, value: Input) -> Option<u64> {
        self.store.facts.load(value.as_fact()?).as_int()?.as_constant()
    }

    /// Whether an operation is known to have a result whatever its operands are. Two undefined ones need not agree.
    pub fn is_always_defined(&mut self, node: &Node) -> Result<bool> {
        use Op::*;
        let Rule::Operation(op, _) = node.rule else { return Ok(false) };
        let second = self.identity(node.inputs[1])?;
        Ok(match op {
            UDiv | UMod => self.constant(second).is_some_and(|divisor| divisor != 0),
            SDiv => self.constant(second).is_some_and(|divisor| node.scalar.signed(divisor) > 0),
            Shl | UShr | SShr => self.constant(second).is_some_and(|count| count < node.scalar.bits.into()),
            _ => {
                matches!(op, IAdd | ISub | IMul | INeg | And | Or | Xor | Not | SAbs | UConvert | SConvert)
                    || matches!(op, UMin | UMax | SMin | SMax)
            }
        })
    }
}

#[inline(never)]
fn narrow(kept: &mut Range, other: &Range) {
    match (&*kept, other) {
        (Range::Int(known), Range::Int(other)) => *kept = known.meet(other).into(),
        (_, Range::Empty) => *kept = Range::Empty,
        _ => {}
    }
}
