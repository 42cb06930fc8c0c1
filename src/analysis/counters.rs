//! Finds loop counters: how a value follows from a loop's phi, on the graph that knows no counts.
//!
//! Each walk here has a small fixed budget, and gives up past it.

use super::facts::{Fact, Facts};
use super::graph::Graph;
use super::node::{BACK, Input, Node, NodeId, Rule};
use super::{IntRange, Ssa};
use crate::cause::Result;
use crate::graph::Loop;
use crate::op::Op;

const MOST_DEPTH: usize = 8;

/// A value that is `scale * phi + offset` in every iteration, or in some is one step further on. The phi may be wider
/// than the value, which then follows from its low bits.
pub(super) struct Affine {
    pub phi: NodeId,
    pub scale: IntRange,
    /// The same in every iteration.
    pub offset: IntRange,
    /// Whether it takes the phi's next value in place of the phi.
    pub is_ahead: bool,
}

impl Affine {
    pub const NONE: Self =
        Self { phi: NodeId::NONE, scale: IntRange::any(1), offset: IntRange::any(1), is_ahead: false };

    /// Makes it the phi itself, whichever that turns out to be.
    #[inline(never)]
    fn reset(&mut self, bits: u8) {
        *self = Self { scale: IntRange::constant(bits, 1), offset: IntRange::constant(bits, 0), ..Self::NONE };
    }

    /// Goes from a result to its leading operand, given the range of the other. Returns whether it could.
    #[inline(never)]
    fn descend(&mut self, op: Op, leading: usize, other: Fact, facts: &Facts) -> bool {
        let (Self { scale, offset, .. }, Some(other)) = (self, facts.int(other)) else { return false };
        let (count, other) = (other.as_constant(), &other.cut(scale.bits));
        match op {
            Op::IAdd => *offset = offset.add(&scale.multiply(other)),
            Op::ISub if leading == 0 => *offset = offset.subtract(&scale.multiply(other)),
            Op::ISub => (*offset, *scale) = (offset.add(&scale.multiply(other)), scale.negate()),
            Op::IMul => *scale = scale.multiply(other),
            _ => {
                let Some(count) = count.filter(|&count| count < scale.bits.into()) else { return false };
                *scale = scale.multiply(&IntRange::constant(scale.bits, 1 << count));
            }
        }
        true
    }
}

impl<S: Ssa> Graph<'_, '_, S> {
    /// The value of an input of a loop's phi, where only one edge brings it.
    pub fn sole_input(&mut self, phi: NodeId, place: usize) -> Result<Input> {
        let input = self.store.nodes[phi].inputs[place];
        match self.store.node(input) {
            Some(join) if join.inputs[0] == Fact::EMPTY.into() => self.operand(NodeId(input.0), 1),
            _ => Ok(input),
        }
    }

    /// The node of a value that is computed in the loop.
    pub fn inside(&self, of: Loop, value: Input) -> Option<Node> {
        self.store.node(value).filter(|node| self.control.loops.contains(of, node.block)).copied()
    }

    pub fn is_phi_of(&self, of: Loop, value: Input) -> bool {
        self.store
            .node(value)
            .is_some_and(|node| node.rule == Rule::Header && node.block == self.control.loops.header(of))
    }

    /// Whether a value is the same in all iterations of one run of the loop.
    #[inline(never)]
    pub fn is_invariant(&mut self, of: Loop, value: Input) -> Result<bool> {
        let mut pending: heapless::Vec<Input, 16> = heapless::Vec::from_array([value]);
        for _ in 0..2 * pending.capacity() {
            let Some(next) = pending.pop() else { return Ok(true) };
            let next = self.identity(next)?;
            let may_be = match self.inside(of, next) {
                Some(Node { rule: Rule::Leaf, inputs, .. }) => {
                    let fixed_in = inputs[0].as_lane().and_then(|lane| self.ssa.fixed_in(lane));
                    fixed_in.is_some_and(|block| !self.control.loops.contains(of, block))
                }
                Some(node) => {
                    node.full_width_op().is_some()
                        && self.is_always_defined(&node)?
                        && pending.extend_from_slice(&node.inputs[..node.arity.into()]).is_ok()
                }
                None => self.is_defined(next)?,
            };
            if !may_be {
                break;
            }
        }
        Ok(false)
    }

    /// Which operand of a sum is the likelier to come from a phi of the loop. Either choice would be sound.
    pub fn leading_operand(&mut self, of: Loop, sum: NodeId) -> Result<usize> {
        let mut promise = [0; 2];
        for (place, promise) in promise.iter_mut().enumerate() {
            let operand = self.operand(sum, place)?;
            *promise = match self.inside(of, operand).map(|node| node.rule) {
                Some(Rule::Header) => 4,
                Some(Rule::Operation(Op::UConvert | Op::SConvert, _)) => {
                    let converted = self.operand(NodeId(operand.0), 0)?;
                    if self.is_phi_of(of, converted) { 3 } else { 1 }
                }
                Some(Rule::Join | Rule::Operation(Op::IAdd | Op::ISub | Op::Select, _)) => 2,
                rule => u8::from(rule.is_some_and(|rule| rule != Rule::Leaf)),
            };
        }
        Ok(usize::from(promise[1] > promise[0]))
    }

    /// Writes an integer in terms of a phi of the loop, in place of `affine`. Returns whether it could.
    #[inline(never)]
    pub fn find_affine(&mut self, of: Loop, mut value: Input, affine: &mut Affine) -> Result<bool> {
        let Some(bits) = self.inside(of, value).map(|node| node.scalar.bits) else { return Ok(false) };
        affine.reset(bits);
        // What `value` was before the last conversions.
        let mut converted = value;
        for _ in 0..MOST_DEPTH {
            let (Some(node), id) = (self.inside(of, value), NodeId(value.0)) else { return Ok(false) };
            if self.is_phi_of(of, value) {
                affine.phi = id;
                return Ok(true);
            }
            if node.keeps_low_bits(bits) {
                value = self.operand(id, 0)?;
                continue;
            }
            let Some(op @ (Op::IAdd | Op::ISub | Op::IMul | Op::Shl)) = node.full_width_op() else { break };
            let leading = if op == Op::Shl { 0 } else { self.leading_operand(of, id)? };
            if !self.is_invariant(of, node.inputs[1 - leading])? {
                break;
            }
            if !affine.descend(op, leading, self.settle_input(id, 1 - leading)?, &self.store.facts) {
                break;
            }
            value = self.operand(id, leading)?;
            converted = value;
        }
        let mut phi = self.phi_that_takes(of, value)?;
        if phi.is_none() && converted != value {
            phi = self.phi_that_takes(of, converted)?;
        }
        (affine.phi, affine.is_ahead) = (phi.unwrap_or(NodeId::NONE), true);
        Ok(phi.is_some())
    }

    /// The phi of the loop whose next value this is, if it is made from that phi by sums and choices.
    fn phi_that_takes(&mut self, of: Loop, next: Input) -> Result<Option<NodeId>> {
        let mut value = next;
        for _ in 0..MOST_DEPTH {
            let (Some(node), id) = (self.inside(of, value), NodeId(value.0)) else { break };
            let place = match node.rule {
                Rule::Header if self.is_phi_of(of, value) => {
                    return Ok((self.sole_input(id, BACK)? == next).then_some(id));
                }
                Rule::Join | Rule::Operation(Op::Select, _) => 1,
                Rule::Operation(Op::IAdd, _) => self.leading_operand(of, id)?,
                Rule::Operation(Op::ISub | Op::UConvert | Op::SConvert, _) => 0,
                _ => break,
            };
            value = self.operand(id, place)?;
        }
        Ok(None)
    }

    /// `left - right` for two invariant integers, where one sum away they have a term in common. Or else `EMPTY`.
    #[inline(never)]
    pub fn difference(&mut self, left: Input, right: Input) -> Result<Fact> {
        for (left_way, right_way) in (0..9).map(|ways| (ways / 3, ways % 3)) {
            let Some(base) = self.base(left, left_way)? else { continue };
            if self.base(right, right_way)? == Some(base) && self.is_defined(base)? {
                let rests = [self.beyond_base(left, left_way)?, self.beyond_base(right, right_way)?];
                return self.subtract(rests);
            }
        }
        Ok(Fact::EMPTY)
    }

    #[inline(never)]
    fn subtract(&mut self, terms: [(Fact, bool); 2]) -> Result<Fact> {
        let facts = &mut self.store.facts;
        let signed = |(fact, is_negated)| facts.int(fact).map(|it| if is_negated { it.negate() } else { it });
        facts.store_int(signed(terms[0]).zip(signed(terms[1])).map(|(left, right)| left.subtract(&right)))
    }

    /// The three ways to write a value as another plus something are by itself, and by each operand of a sum.
    fn base(&mut self, value: Input, way: usize) -> Result<Option<Input>> {
        let base = match (way, self.store.node(value).and_then(Node::full_width_op)) {
            (0, _) => value,
            (_, Some(Op::IAdd)) | (1, Some(Op::ISub)) => self.operand(NodeId(value.0), way - 1)?,
            _ => return Ok(None),
        };
        Ok(base.as_node().map(Input::from))
    }

    /// That something, and whether it is taken away.
    fn beyond_base(&mut self, value: Input, way: usize) -> Result<(Fact, bool)> {
        let Node { scalar, rule, .. } = self.store.nodes[NodeId(value.0)];
        if way == 0 {
            return Ok((self.store.facts.constant(scalar, 0)?, false));
        }
        Ok((self.settle_input(NodeId(value.0), 2 - way)?, matches!(rule, Rule::Operation(Op::ISub, _))))
    }
}
