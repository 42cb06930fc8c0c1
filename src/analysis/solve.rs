//! The query engine: finds the range of a node, after those of all the nodes that it depends on.
//!
//! A depth-first search finds cycles as strongly connected components, by Pearce's form of Tarjan's algorithm. It
//! keeps a query stack, of the nodes whose inputs it is still visiting, and a result stack, of those that wait for
//! the rest of their cycle. A node is on at most one, so both are lists through `Node::link`, and cannot overflow.
//!
//! A cycle is solved whole, in rounds that update all its loop phis at once. So no answer depends on where the
//! search entered it. The rounds are few, and the whole takes linear time.

use super::facts::{Fact, Key};
use super::graph::{Graph, Store};
use super::node::{BACK, Input, Node, NodeId, Rule, State};
use super::{Range, Ssa};
use crate::cause::{Cause, Result, require};
use crate::mem::{Handle, Stack, Vec};

/// While a node is on a stack, its state is twice the number of the earliest such node that it is known to reach.
/// This bit is set while that is the node itself.
const IS_ROOT: u32 = 1;

/// After so many rounds, the phis of a cycle that has not settled are given up on.
const MOST_ROUNDS: usize = 10;
/// Rounds that win back what widening gave away.
const NARROWING_ROUNDS: usize = 2;

/// The tops of the two stacks, and the last number given. They are kept while a search is interrupted.
#[derive(Clone, Copy)]
pub(super) struct Search {
    query: NodeId,
    results: NodeId,
    count: u32,
}

impl Search {
    pub const NONE: Self = Self { query: NodeId::NONE, results: NodeId::NONE, count: 0 };
}

impl<S: Ssa> Graph<'_, '_, S> {
    /// Makes sure that the store has the range of a fact or a node, and gives that.
    #[inline(always)]
    pub fn settle(&mut self, input: Input) -> Result<Fact> {
        match self.store.nodes.get_mut(NodeId(input.0)) {
            Some(node) if node.state.as_fact().is_none() => {
                (node.state, node.link) = (State(IS_ROOT), NodeId::NONE);
                self.store.search = Search { query: NodeId(input.0), ..Search::NONE };
                self.search_on()?;
                Ok(Fact(self.store.nodes[NodeId(input.0)].state.0))
            }
            Some(node) => Ok(Fact(node.state.0)),
            None => Ok(Fact(input.0)),
        }
    }

    pub fn is_defined(&mut self, input: Input) -> Result<bool> {
        Ok(self.settle(input)? != Fact::UNDEFINED)
    }

    /// The range of one input of a node, where it is used.
    #[inline(never)]
    pub fn solve_input(&mut self, node: NodeId, place: usize) -> Result<Range> {
        let input = self.resolve(node, place)?;
        let fact = self.settle(input)?;
        Ok(self.store.facts.load(fact))
    }

    #[inline(never)]
    pub fn search_on(&mut self) -> Result {
        while let Some(node) = self.store.nodes.get(self.store.search.query) {
            // Coming back from an input, this looks at all of them again. There are at most four.
            let (query, arity, inputs) = (self.store.search.query, usize::from(node.arity), node.inputs);
            for (place, input) in inputs.into_iter().enumerate().take(arity) {
                if let Some(lane) = input.as_lane() {
                    self.resolve_lane(query, place, lane)?;
                }
            }
            self.store.visit::<S>(query)?;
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
    /// Goes down to an input of the top query that has not been seen, or else ends that query.
    #[inline(always)]
    fn visit<S: Ssa>(&mut self, query: NodeId) -> Result {
        let (nodes, search) = (&mut **self.nodes, &mut self.search);
        let node = &nodes[query.index()];
        // The state of each input. That of a fact is the fact.
        let (mut states, mut earliest) = ([Fact::EMPTY; 4], State::UNSEEN.0);
        for (state, &input) in states.iter_mut().zip(node.sources()) {
            *state = Fact(nodes.get(input.0 as usize).map_or(input.0, |input| input.state.0));
            if state.0 == State::UNSEEN.0 {
                let next = &mut nodes[input.0 as usize];
                search.count += 2;
                (next.state, next.link, search.query) = (State(search.count | IS_ROOT), query, NodeId(input.0));
                return Ok(());
            }
            earliest = earliest.min(state.0);
        }
        search.query = node.link;
        if earliest != State::UNSEEN.0 {
            return self.wait_for_cycle::<S>(query, earliest);
        }
        // Most arithmetic on loaded values ends here.
        let is_anything = node.is_anything(|place| states[place].is_any());
        let fact = if is_anything { Fact::any(node.scalar) } else { self.apply_rule::<S>(query, &states)? };
        self.nodes[query].state = fact.into();
        Ok(())
    }

    /// For a node whose inputs have these facts.
    #[inline(always)]
    fn apply_rule<S: Ssa>(&mut self, id: NodeId, facts: &[Fact; 4]) -> Result<Fact> {
        let key = Key::new(self.nodes[id].signature(), facts.map(|fact| fact.0));
        self.facts.recall(&key).map_or_else(|| self.work_out::<S>(id, facts, &key), Ok)
    }

    #[inline(never)]
    fn work_out<S: Ssa>(&mut self, id: NodeId, facts: &[Fact; 4], key: &Key) -> Result<Fact> {
        let (node, mut facts) = (&self.nodes[id], facts.iter());
        let range = node.evaluate_on::<S>(&self.modes, |_, range| {
            self.facts.load_into(*facts.next().unwrap_or(&Fact::EMPTY), range)
        });
        let fact = self.facts.store(&range)?;
        self.facts.remember(key, fact)
    }

    /// Moves a node to the result stack. `earliest` is the least state of its inputs.
    #[inline(never)]
    fn wait_for_cycle<S: Ssa>(&mut self, id: NodeId, earliest: u32) -> Result {
        let node = &mut self.nodes[id];
        if earliest | IS_ROOT < node.state.0 | IS_ROOT {
            node.state = State(earliest & !IS_ROOT);
        }
        node.link = core::mem::replace(&mut self.search.results, id);
        if node.state.0 & IS_ROOT != 0 {
            self.search.results = self.solve_cycle::<S>(id)?;
        }
        Ok(())
    }

    /// Solves the cycle that is on top of the result stack, root first, and returns the rest of the stack.
    #[inline(never)]
    fn solve_cycle<S: Ssa>(&mut self, root: NodeId) -> Result<NodeId> {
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
            self.evaluate_rows::<S>(&mut rows, &carried);
            if !self.grow_assumptions::<S>(&rows, &mut carried, round) {
                break;
            }
        }
        // The assumptions hold now, so what follows from them holds too.
        for _ in 0..NARROWING_ROUNDS {
            let mut has_changed = false;
            for phi in carried.iter_mut() {
                phi.back = self.next_range::<S>(&rows, phi.row);
                has_changed |= !phi.back.includes(&rows[phi.row].range);
            }
            if !has_changed {
                break;
            }
            self.evaluate_rows::<S>(&mut rows, &carried);
        }
        for row in rows.iter() {
            self.nodes[row.node].state = self.facts.store(&row.range)?.into();
        }
        Ok(rest)
    }

    /// Puts each node of a cycle after its inputs, back edges apart.
    #[inline(never)]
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
                require(has(BEING_ORDERED).is_none(), Cause::CycleOfValues)?;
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

    fn evaluate_rows<S: Ssa>(&self, rows: &mut [Row], carried: &[Carried]) {
        let mut carried = carried.iter();
        for row in 0..rows.len() {
            let node = &self.nodes[rows[row].node];
            let assumed = if node.rule == Rule::Header { carried.next() } else { None };
            rows[row].range = self.evaluate_in::<S>(rows, node, assumed.map(|phi| &phi.back));
        }
    }

    #[inline(never)]
    fn evaluate_in<S: Ssa>(&self, rows: &[Row], node: &Node, back: Option<&Range>) -> Range {
        let mut ranges = [const { Range::Empty }; 4];
        for (place, (&input, range)) in node.sources().iter().zip(&mut ranges).enumerate() {
            let state = self.node(input).map_or(input.0, |node| node.state.0);
            match back.filter(|_| place == BACK).or(rows.get(state as usize).map(|row| &row.range)) {
                Some(known) => *range = *known,
                None => self.facts.load_into(Fact(state), range),
            }
        }
        node.evaluate::<S>(&self.modes, &mut ranges)
    }

    /// A phi's range with what its back edges really bring.
    fn next_range<S: Ssa>(&self, rows: &[Row], row: usize) -> Range {
        self.evaluate_in::<S>(rows, &self.nodes[rows[row].node], None)
    }

    /// Returns whether any assumption was too narrow.
    #[inline(never)]
    fn grow_assumptions<S: Ssa>(&self, rows: &[Row], carried: &mut [Carried], round: usize) -> bool {
        let mut has_grown = false;
        for phi in carried.iter_mut() {
            let (last, next) = (&rows[phi.row].range, self.next_range::<S>(rows, phi.row));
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
