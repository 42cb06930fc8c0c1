//! Induction variables: the phis of a loop that each iteration steps in one way.

use super::facts::Fact;
use super::node::{BACK, ENTRY, NodeId, Rule};
use super::{Analysis, IntRange, Lane, Range, Ssa, Term};
use crate::cause::Result;
use crate::graph::{Block, Loop};
use crate::op::{Op, Scalar};

/// How an induction variable's next value follows from its value and its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stepping {
    /// The sum. A subtraction is the addition of a negative step.
    Add,
    /// The product.
    Multiply,
    /// The quotient of floats or of signed integers.
    Divide,
    /// The quotient of unsigned integers.
    DivideUnsigned,
    /// The value shifted left.
    ShiftLeft,
    /// The value shifted right, with copies of its sign coming in.
    ShiftRight,
    /// The value shifted right, with zeros coming in.
    ShiftRightUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Induction {
    pub header: Block,
    pub scalar: Scalar,
    pub start: Range,
    pub stepping: Stepping,
    pub step: Range,
    pub is_step_invariant: bool,
}

impl Analysis<'_> {
    /// `None` unless the term is a phi of a loop's header that changes, by an invariant step or by bounded sums.
    pub fn induction(&mut self, ssa: &impl Ssa, term: Term) -> Result<Option<Induction>> {
        let Term::Lane(lane) = term else { return Ok(None) };
        let phi = self.with_counts(ssa, |graph| {
            let phi = graph.look_up(lane)?;
            let Some(&node) = graph.store.node(phi).filter(|node| node.rule == Rule::Header) else { return Ok(None) };
            let Some(of) = graph.control.regular_loop(node.block) else { return Ok(None) };
            Ok(Some((of, node.scalar, graph.settle_input(NodeId(phi.0), ENTRY)?)))
        })?;
        let Some((of, scalar, start)) = phi else { return Ok(None) };
        self.begin()?;
        let step = self.step_of(ssa, of, lane)?;
        self.is_spoilt = false;
        Ok(self.describe_induction(of, scalar, start, step))
    }

    /// The step, on the graph that knows no counts, and the operation that applies it, if it is invariant.
    #[inline(never)]
    fn step_of(&mut self, ssa: &impl Ssa, of: Loop, phi: Lane) -> Result<(Fact, Option<Op>)> {
        let mut graph = self.counts.graph(ssa, &self.control);
        let phi = NodeId(graph.look_up(phi)?.0);
        let next = graph.sole_input(phi, BACK)?;
        if let Some(op) = graph.inside(of, next).and_then(|node| node.full_width_op())
            && stepping(op).is_some()
        {
            let (next, commutes) = (NodeId(next.0), matches!(op, Op::IAdd | Op::IMul | Op::FAdd | Op::FMul));
            for place in 0..=usize::from(commutes) {
                let step = graph.operand(next, 1 - place)?;
                if graph.operand(next, place)? == phi.into() && graph.can_be_hoisted(&mut self.homes, of, step)? {
                    return Ok((graph.settle_input(next, 1 - place)?, Some(op)));
                }
            }
        }
        Ok((self.counts.step(ssa, &self.control, of, phi)?, None))
    }

    #[inline(never)]
    fn describe_induction(&self, of: Loop, scalar: Scalar, start: Fact, step: (Fact, Option<Op>)) -> Option<Induction> {
        let (step, op) = (self.counts.facts().load(step.0), step.1);
        let constant = step.as_int().and_then(IntRange::as_constant);
        let step = match (op, step) {
            (_, Range::Undefined | Range::Empty) => return None,
            (None, _) if step.is_any() || constant == Some(0) => return None,
            (Some(Op::ISub), Range::Int(step)) => Range::Int(step.negate()),
            (Some(Op::FSub), Range::Float(step)) => Range::Float(step.negate()),
            _ => step,
        };
        let (header, start) = (self.control.loops.header(of), self.store.facts.load(start));
        let (stepping, is_step_invariant) = (stepping(op.unwrap_or(Op::IAdd))?, op.is_some() || constant.is_some());
        Some(Induction { header, scalar, start, stepping, step, is_step_invariant })
    }
}

fn stepping(op: Op) -> Option<Stepping> {
    Some(match op {
        Op::IAdd | Op::ISub | Op::FAdd | Op::FSub => Stepping::Add,
        Op::IMul | Op::FMul | Op::FScale => Stepping::Multiply,
        Op::SDiv | Op::FDiv => Stepping::Divide,
        Op::UDiv => Stepping::DivideUnsigned,
        Op::Shl => Stepping::ShiftLeft,
        Op::SShr => Stepping::ShiftRight,
        Op::UShr => Stepping::ShiftRightUnsigned,
        _ => return None,
    })
}
