//! What dominating conditions say of a value, indexed by that value.
//!
//! A guard is a node that restricts a value, and is in force over a run of points. Points follow the dominator
//! tree's preorder, so a block's subtree is one run. Each block has three: itself, and the two edges of its branch.
//! A value's guards nest, and the innermost at a point takes in those around it. It is found in a digital search
//! tree of the points at which it changes: O(log blocks), however many guards the value has.
//!
//! A block's guards are added when a query first needs that block, after those of its dominators.

use core::ops::Range as Run;

use super::conditions::Claim;
use super::facts::Fact;
use super::graph::{Counters, Graph};
use super::node::{Input, Node, NodeId, Rule, SUBJECT};
use super::range::Relation;
use super::{Choice, Precision, Range, Ssa, Term};
use crate::error::Result;
use crate::graph::{Block, Predecessor};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;

/// From `point` on, until the next change, `node` stands for the value.
#[derive(Clone, Copy)]
struct Change {
    point: u32,
    node: Input,
    /// By the next bit of the point, from the top. Past the end of the table for none.
    children: [u32; 2],
}

#[derive(Clone, Copy)]
struct BlockState {
    /// A bit for each of its points whose guards have been added.
    indexed: u8,
    /// While guards are being added down the dominator tree, the next block.
    below: Block,
}

pub(super) struct Guards<'a> {
    changes: Vec<'a, Change>,
    blocks: Table<'a, Block, BlockState>,
    /// The highest bit that any point has.
    top_bit: u32,
}

const POINTS_PER_BLOCK: u32 = 3;

impl<'a> Guards<'a> {
    pub fn new(region: Region<'a>) -> Self {
        Self { changes: Vec::new(region), blocks: Table::new(region), top_bit: 0 }
    }

    pub fn clear(&mut self) {
        self.changes.clear();
        self.blocks.clear();
    }

    pub fn reserve(&mut self, changes: usize) -> Result {
        self.changes.reserve_exact(changes)
    }

    /// The node of the last change at or before `point`.
    #[inline(never)]
    fn find(&self, root: u32, point: u32) -> Option<Input> {
        let (mut best, mut next, mut bit): (Option<&Change>, _, _) = (None, root, self.top_bit);
        // The last subtree passed whose points are all lower. Its highest may be the answer.
        let (mut lower, mut target) = (u32::MAX, point);
        loop {
            let Some(change) = self.changes.get(next as usize) else {
                if lower == u32::MAX {
                    return best.map(|change| change.node);
                }
                (next, lower, target) = (lower, u32::MAX, u32::MAX);
                continue;
            };
            if change.point <= point && best.is_none_or(|best| best.point < change.point) {
                best = Some(change);
            }
            let goes_right = target == u32::MAX || target & bit != 0;
            if goes_right && change.children[0] != u32::MAX {
                lower = change.children[0];
            }
            (next, bit) = (change.children[usize::from(goes_right)], bit >> 1);
            if target == u32::MAX && next != u32::MAX {
                lower = u32::MAX;
            }
        }
    }

    /// The change at `point`, which is added with `node` if there is none.
    fn change_at(&mut self, root: &mut u32, point: u32, node: Input) -> Result<&mut Change> {
        let (mut place, mut parent, mut bit) = (*root as usize, None, self.top_bit);
        while let Some(change) = self.changes.get(place).filter(|change| change.point != point) {
            let side = usize::from(point & bit != 0);
            (parent, place, bit) = (Some((place, side)), change.children[side] as usize, bit >> 1);
        }
        if place >= self.changes.len() {
            place = self.changes.len();
            self.changes.push(Change { point, node, children: [u32::MAX; 2] })?;
            *parent.map_or(root, |(parent, side)| &mut self.changes[parent].children[side]) = place as u32;
        }
        Ok(&mut self.changes[place])
    }
}

impl<'a, S: Ssa, C: Counters<'a, S>> Graph<'_, 'a, S, C> {
    /// What stands for a value in a reachable block.
    #[inline(always)]
    pub fn guarded_in(&mut self, value: Input, block: Block) -> Result<Input> {
        if self.store.guards.blocks.get(block).is_none_or(|state| state.indexed == 0) {
            self.index_block(block)?;
        }
        match self.store.node(value) {
            Some(node) if node.guards != u32::MAX => Ok(self.guarded_at(value, self.points_under(block).start)),
            _ => Ok(value),
        }
    }

    /// What stands for a value on an edge, where a phi takes it.
    #[inline(never)]
    pub fn guarded_on_edge(&mut self, value: Input, edge: Predecessor) -> Result<Input> {
        let in_block = self.guarded_in(value, edge.block)?;
        if value.as_fact().is_some() || self.ssa.successor_count(edge.block) != 2 {
            return Ok(in_block);
        }
        let point = self.points_under(edge.block).start + 1 + edge.index;
        let (indexed, bit) = (&mut self.store.guards.blocks[edge.block].indexed, 2 << edge.index);
        if *indexed & bit == 0 {
            *indexed |= bit;
            if let Some(claim) = self.claim_of(edge)? {
                self.add_guards(claim, edge.block, point..point + 1)?;
            }
        }
        Ok(self.guarded_at(value, point))
    }

    /// Adds what a select's condition says, when it is `truth`, to what stands for `value` in the select's block.
    #[inline(never)]
    pub fn guarded_as_arm(&mut self, value: Input, mut guarded: Input, select: NodeId, truth: bool) -> Result<Input> {
        let Node { block, scalar, inputs, .. } = self.store.nodes[select];
        if value.as_fact().is_some() {
            return Ok(guarded);
        }
        for claim in self.implied_by((inputs[0], truth))?.claims {
            let Some(Comparison { relation, precision, sides }) = self.comparison(claim)? else { continue };
            for (relation, [subject, other]) in [(relation, sides), (relation.mirrored(), [sides[1], sides[0]])] {
                if subject == value {
                    let inputs = [guarded, self.guarded_at(other, self.points_under(block).start), value];
                    guarded = self.add(Node::binary(Rule::Guard(relation, precision), block, scalar, inputs))?;
                }
            }
        }
        Ok(guarded)
    }

    #[inline]
    fn guarded_at(&self, value: Input, point: u32) -> Input {
        let root = self.store.node(value).map(|node| node.guards).filter(|&root| root != u32::MAX);
        root.and_then(|root| self.store.guards.find(root, point)).unwrap_or(value)
    }

    #[inline]
    fn points_under(&self, block: Block) -> Run<u32> {
        let numbers = self.control.dominators.subtree(block);
        numbers.start * POINTS_PER_BLOCK..numbers.end * POINTS_PER_BLOCK
    }

    fn make_guard_tables(&mut self) -> Result {
        let (guards, count) = (&mut self.store.guards, self.control.flow.block_count());
        if guards.blocks.is_empty() {
            guards.blocks.resize(count, BlockState { indexed: 0, below: Block::NONE })?;
            guards.top_bit = 1 << (count as u32 * POINTS_PER_BLOCK).ilog2();
        }
        Ok(())
    }

    #[inline(never)]
    fn index_block(&mut self, block: Block) -> Result {
        self.make_guard_tables()?;
        let (blocks, mut top) = (&mut self.store.guards.blocks, block);
        while let Some(parent) = self.control.dominators.parent(top).filter(|&parent| blocks[parent].indexed == 0) {
            blocks[parent].below = core::mem::replace(&mut top, parent);
        }
        while let Some(block) = top.some() {
            self.store.guards.blocks[block].indexed = 1;
            if let Some(edges) = self.control.sole_source(block) {
                self.add_guards_of(edges, block)?;
            }
            top = self.store.guards.blocks[block].below;
        }
        Ok(())
    }

    /// For a block that is entered only by these edges, which have one source.
    fn add_guards_of(&mut self, edges: &[Predecessor], block: Block) -> Result {
        let source = edges[0].block;
        match self.ssa.choice(source) {
            Choice::Branch(condition) if edges.len() == 1 => {
                let condition = self.input(condition)?;
                self.add_guards((condition, edges[0].index == 0), block, self.points_under(block))
            }
            Choice::Switch(selector @ Term::Lane(_)) if edges[0].index != 0 => {
                let selector = self.identify(selector)?;
                let Some(scalar) = self.store.node(selector).map(|node| node.scalar) else { return Ok(()) };
                let cases =
                    edges.iter().map(|edge| Range::constant(scalar, self.ssa.case(source, edge.index as usize)));
                let cases = self.store.facts.store(&cases.fold(Range::Empty, |all, case| all.join(&case)))?;
                let rule = Rule::Guard(Relation::EQUAL, Precision::Exact);
                self.add_guard(selector, rule, cases.into(), block, self.points_under(block))
            }
            _ => Ok(()),
        }
    }

    fn add_guards(&mut self, claim: Claim, block: Block, points: Run<u32>) -> Result {
        for claim in self.implied_by(claim)?.claims {
            let Some(Comparison { relation, precision, sides }) = self.comparison(claim)? else {
                let rule = Rule::Guard(Relation::EQUAL, Precision::Exact);
                self.add_guard(claim.0, rule, Fact::truth(claim.1).into(), block, points.clone())?;
                continue;
            };
            // Each side is taken as it was before this claim, or the two guards would depend on each other.
            let [left, right] = sides.map(|side| self.guarded_at(side, points.start));
            self.add_guard(sides[0], Rule::Guard(relation, precision), right, block, points.clone())?;
            self.add_guard(sides[1], Rule::Guard(relation.mirrored(), precision), left, block, points.clone())?;
        }
        Ok(())
    }

    /// Guards `subject`, and then what it differs from by a constant.
    fn add_guard(&mut self, subject: Input, rule: Rule, other: Input, block: Block, points: Run<u32>) -> Result {
        let Some(&node) = self.store.node(subject) else { return Ok(()) };
        let inputs = [self.guarded_at(subject, points.start), other, subject];
        let guard = self.add(Node::binary(rule, block, node.scalar, inputs))?;
        self.put_in_force(guard, points.clone())?;

        let inverse = match node.full_width_op() {
            Some(Op::IAdd) => Op::ISub,
            Some(Op::ISub) => Op::IAdd,
            _ => return Ok(()),
        };
        let (base, offset) = (self.identity(node.inputs[0])?, self.identity(node.inputs[1])?);
        if base.as_node().is_some() && offset.as_fact().is_some_and(|fact| !fact.is_any()) {
            let rule = Rule::Operation(inverse, Precision::Exact);
            let undone = self.add(Node::binary(rule, block, node.scalar, [guard, offset, offset]))?;
            let (rule, before) = (Rule::Guard(Relation::EQUAL, Precision::Exact), self.guarded_at(base, points.start));
            let guard = self.add(Node::binary(rule, block, node.scalar, [before, undone, base]))?;
            self.put_in_force(guard, points)?;
        }
        Ok(())
    }

    /// For a guard that is made with its subject, and so before any that a condition gives.
    pub fn put_in_force_under(&mut self, guard: Input, block: Block) -> Result {
        self.make_guard_tables()?;
        self.put_in_force(guard, self.points_under(block))
    }

    fn put_in_force(&mut self, guard: Input, points: Run<u32>) -> Result {
        let subject = self.store.nodes[NodeId(guard.0)].inputs[SUBJECT];
        let afterwards = self.guarded_at(subject, points.end);
        let (root, guards) = (&mut self.store.nodes[NodeId(subject.0)].guards, &mut self.store.guards);
        guards.change_at(root, points.start, guard)?.node = guard;
        guards.change_at(root, points.end, afterwards).map(drop)
    }

    /// What a claim about a comparison says of its operands.
    pub fn comparison(&mut self, (value, truth): Claim) -> Result<Option<Comparison>> {
        let Some(&Node { rule: Rule::Operation(op, precision), inputs, .. }) = self.store.node(value) else {
            return Ok(None);
        };
        let Some(relation) = Relation::of(op) else { return Ok(None) };
        let sides = [self.identity(inputs[0])?, self.identity(inputs[1])?];
        Ok(Some(Comparison { relation: relation.being(truth), precision, sides }))
    }
}

/// Two values, and how they are known to be related.
pub(super) struct Comparison {
    pub relation: Relation,
    pub precision: Precision,
    pub sides: [Input; 2],
}
