//! The query engine: finds the range of a node, after those of all the nodes that it depends on.
//!
//! A depth-first search finds cycles as strongly connected components, by Pearce's form of Tarjan's algorithm. It
//! keeps a query stack, of the nodes whose inputs it is still visiting, and a result stack, of those that wait for
//! the rest of their cycle. A node is on at most one, so both are lists through `Node::link`, and cannot overflow.
//!
//! A cycle is solved whole, in rounds that update all its loop phis at once. So no answer depends on where the
//! search entered it. The rounds are few, and the whole takes linear time.

use super::facts::Fact;
use super::graph::{Counters, Graph, Store};
use super::node::{BACK, Input, Node, NodeId, Rule, State};
use super::{Range, Ssa};
use crate::error::{Result, require};
use crate::mem::{Stack, Vec};

/// While a node is on a stack, its state is twice the number of the earliest such node that it is known to reach.
/// This bit is set while that is the node itself.
const IS_ROOT: u32 = 1;

/// After so many rounds, the phis of a cycle that has not settled are given up on.
const MOST_ROUNDS: usize = 10;
/// Rounds that win back what widening gave away.
const NARROWING_ROUNDS: usize = 2;

impl<'a, S: Ssa, C: Counters<'a, S>> Graph<'_, 'a, S, C> {
    /// The range of a fact or a node.
    #[inline]
    pub fn solve(&mut self, input: Input) -> Result<Range> {
        self.settle(input)?;
        Ok(self.store.range(input))
    }

    /// Makes sure that the store has that range.
    #[inline]
    pub fn settle(&mut self, input: Input) -> Result {
        if self.store.fact(input).is_some() { Ok(()) } else { self.search(NodeId(input.0)) }
    }

    /// The range of one input of a node, where it is used.
    pub fn solve_input(&mut self, node: NodeId, place: usize) -> Result<Range> {
        let input = self.resolve(node, place)?;
        self.solve(input)
    }

    #[inline(never)]
    fn search(&mut self, start: NodeId) -> Result {
        let (mut query, mut results, mut count) = (start, NodeId::NONE, 0);
        (self.store.nodes[start].state, self.store.nodes[start].link) = (State(IS_ROOT), NodeId::NONE);
        'queries: while query != NodeId::NONE {
            // Coming back from an input, this looks at all of them again. There are at most four.
            let Node { mut state, arity, link: caller, .. } = self.store.nodes[query];
            let mut is_in_cycle = false;
            for place in 0..arity.into() {
                let id = NodeId(self.resolve_inline(query, place)?.0);
                let Some(input) = self.store.nodes.get_mut(id) else { continue };
                if input.state == State::UNSEEN {
                    count += 2;
                    (input.state, input.link, query) = (State(count | IS_ROOT), query, id);
                    continue 'queries;
                }
                is_in_cycle |= input.state.as_fact().is_none();
                if input.state.0 | IS_ROOT < state.0 | IS_ROOT {
                    state = State(input.state.0 & !IS_ROOT);
                }
            }
            let store = &mut *self.store;
            if is_in_cycle {
                (store.nodes[query].state, store.nodes[query].link, results) = (state, results, query);
                if state.0 & IS_ROOT != 0 {
                    results = store.solve_cycle(results)?;
                }
            } else {
                let fact = store.evaluate(query)?;
                store.nodes[query].state = fact.into();
            }
            query = caller;
        }
        Ok(())
    }
}

/// A node of the cycle being solved, whose state is meanwhile its place among these.
#[derive(Clone, Copy)]
struct Row {
    node: NodeId,
    range: Range,
}

/// A loop phi of that cycle, and what is assumed to come to it by its back edges.
#[derive(Clone, Copy)]
struct Carried {
    row: usize,
    back: Range,
}

const UNORDERED: State = State(State::UNSEEN.0 - 1);
const BEING_ORDERED: State = State(State::UNSEEN.0 - 2);

impl<'a> Store<'a> {
    /// For a node whose inputs are all solved.
    #[inline(always)]
    fn evaluate(&mut self, id: NodeId) -> Result<Fact> {
        let node = &self.nodes[id];
        if node.is_anything(|place| self.fact(node.inputs[place]).is_some_and(Fact::is_any)) {
            return Ok(Fact::any(node.scalar));
        }
        self.apply_rule(id)
    }

    #[inline(never)]
    fn apply_rule(&mut self, id: NodeId) -> Result<Fact> {
        let node = &self.nodes[id];
        let range = node.evaluate(&self.modes, |place| self.range(node.inputs[place]));
        self.facts.store(&range)
    }

    /// Solves the cycle that is on top of the result stack, root first, and returns the rest of the stack.
    #[inline(never)]
    fn solve_cycle(&mut self, root: NodeId) -> Result<NodeId> {
        let (first, mut rest, mut count, mut phis) = (self.nodes[root].state.0 & !IS_ROOT, root, 0, 0);
        while let Some(node) = self.nodes.get_mut(rest).filter(|node| node.state.0 >= first) {
            (node.state, rest, count) = (UNORDERED, node.link, count + 1);
            phis += usize::from(node.rule == Rule::Header);
        }
        let mut rows = self.order_cycle(root, count)?;
        let mut carried = Vec::with_capacity(self.region, phis)?;
        let is_header = |row: &usize| self.nodes[rows[*row].node].rule == Rule::Header;
        carried.extend((0..count).filter(is_header).map(|row| Carried { row, back: Range::Empty }))?;

        for round in 0.. {
            self.evaluate_rows(&mut rows, &carried);
            if !self.grow_assumptions(&rows, &mut carried, round) {
                break;
            }
        }
        // The assumptions hold now, so what follows from them holds too.
        for _ in 0..NARROWING_ROUNDS {
            let mut has_changed = false;
            for phi in carried.iter_mut() {
                phi.back = self.next_range(&rows, phi.row);
                has_changed |= !phi.back.includes(&rows[phi.row].range);
            }
            if !has_changed {
                break;
            }
            self.evaluate_rows(&mut rows, &carried);
        }
        for row in rows.iter() {
            self.nodes[row.node].state = self.facts.store(&row.range)?.into();
        }
        Ok(rest)
    }

    /// Puts each node of a cycle after its inputs, back edges apart.
    fn order_cycle(&mut self, first: NodeId, count: usize) -> Result<Vec<'a, Row>> {
        let (mut rows, mut path) = (Vec::with_capacity(self.region, count)?, Stack::new(self.region, count)?);
        let mut member = first;
        while rows.len() < count {
            if self.nodes[member].state == UNORDERED {
                path.push(member)?;
            }
            member = self.nodes[member].link;
            while let Some(&id) = path.last() {
                self.nodes[id].state = BEING_ORDERED;
                let node = &self.nodes[id];
                let inputs = &node.inputs[..if node.rule == Rule::Header { BACK } else { node.arity.into() }];
                let has = |state| inputs.iter().find(|&&input| self.node(input).is_some_and(|it| it.state == state));
                require(has(BEING_ORDERED).is_none(), "a value depends on itself other than through a loop's phi")?;
                if let Some(input) = has(UNORDERED) {
                    path.push(NodeId(input.0))?;
                } else {
                    self.nodes[id].state = State(rows.len() as u32);
                    rows.push(Row { node: id, range: Range::Empty })?;
                    path.pop();
                }
            }
        }
        Ok(rows)
    }

    #[inline]
    fn range_in(&self, rows: &[Row], input: Input) -> Range {
        let row = self.node(input).and_then(|node| rows.get(node.state.0 as usize));
        row.map_or_else(|| self.range(input), |row| row.range)
    }

    fn evaluate_rows(&self, rows: &mut [Row], carried: &[Carried]) {
        let mut carried = carried.iter();
        for row in 0..rows.len() {
            let node = &self.nodes[rows[row].node];
            let assumed = if node.rule == Rule::Header { carried.next() } else { None };
            rows[row].range = self.evaluate_in(rows, node, assumed.map(|phi| &phi.back));
        }
    }

    #[inline(never)]
    fn evaluate_in(&self, rows: &[Row], node: &Node, back: Option<&Range>) -> Range {
        node.evaluate(&self.modes, |place| match back {
            Some(back) if place == BACK => *back,
            _ => self.range_in(rows, node.inputs[place]),
        })
    }

    /// A phi's range with what its back edges really bring.
    fn next_range(&self, rows: &[Row], row: usize) -> Range {
        self.evaluate_in(rows, &self.nodes[rows[row].node], None)
    }

    /// Returns whether any assumption was too narrow.
    fn grow_assumptions(&self, rows: &[Row], carried: &mut [Carried], round: usize) -> bool {
        let mut has_grown = false;
        for phi in carried.iter_mut() {
            let (last, next) = (&rows[phi.row].range, self.next_range(rows, phi.row));
            if !last.includes(&next) && !phi.back.includes(&next) {
                // Many phis take only two or three values, which a first plain round finds.
                phi.back = phi.back.join(&if round == 0 { next } else { last.widen(&next) });
                has_grown = true;
            }
        }
        for phi in carried.iter_mut().filter(|_| has_grown && round >= MOST_ROUNDS) {
            let any = Range::any(self.nodes[rows[phi.row].node].scalar);
            phi.back = if round == MOST_ROUNDS { phi.back.join(&any) } else { Range::Undefined };
        }
        has_grown
    }
}
