//! The query engine: finds the range of a node, after those of all the nodes that it depends on.
//!
//! A depth-first search finds cycles as strongly connected components, by Pearce's form of Tarjan's algorithm. It
//! keeps a query stack, of the nodes whose inputs it is still visiting, and a result stack, of those that wait for
//! the rest of their cycle. A node is on at most one, so both are lists through `Node::link`, and cannot overflow.

use super::facts::{Fact, Key};
use super::graph::{Graph, Store};
use super::node::{Input, Node, NodeId, Rule, State};
use super::{Range, Ssa};
use crate::cause::Result;
use crate::op::Op;

/// While a node is on a stack, its state is twice the number of the earliest such node that it is known to reach.
/// This bit is set while that is the node itself.
const IS_ROOT: u32 = 1;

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
    #[cfg_attr(not(for_size), inline(always))]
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

    /// The same for one input of a node, where it is used. Callers keep the fact, and leave it to functions that call
    /// no further to load it, since a range takes much of the stack.
    #[inline(never)]
    pub fn settle_input(&mut self, node: NodeId, place: usize) -> Result<Fact> {
        let input = self.resolve(node, place)?;
        self.settle(input)
    }

    #[inline(never)]
    pub fn search_on(&mut self) -> Result {
        // Coming back from an input, this looks at all of them again. There are at most four.
        while let Some(node) = self.store.nodes.get(self.store.search.query) {
            let (query, [first, second, ..]) = (self.store.search.query, node.inputs);
            let needs_no_guards = matches!(node.rule, Rule::Operation(op, _) if op != Op::Select)
                && self.store.guards.has_indexed(node.block);
            let (Some(first), Some(second), 1..=2) = (
                self.store.unguarded(first, needs_no_guards),
                self.store.unguarded(second, needs_no_guards),
                node.sources().len(),
            ) else {
                self.resolve_all(query)?;
                self.store.visit_slowly::<S>(query)?;
                continue;
            };
            self.store.nodes[query].inputs[..2].copy_from_slice(&[first.0, second.0]);
            self.store.visit::<S, 2>(query, [first, second])?;
        }
        Ok(())
    }

    #[inline(never)]
    fn resolve_all(&mut self, id: NodeId) -> Result {
        let Node { arity, inputs, .. } = self.store.nodes[id];
        for (place, input) in inputs.into_iter().enumerate().take(arity.into()) {
            if let Some(lane) = input.as_lane() {
                self.resolve_lane(id, place, lane)?;
            }
        }
        Ok(())
    }
}

/// An input that is no lane, and its state. That of a fact is the fact.
type Source = (Input, State);

impl Store<'_> {
    /// An input as a source, if that takes no work. A lane may be one only where its own guards are all that count.
    #[cfg_attr(not(for_size), inline(always))]
    fn unguarded(&self, input: Input, may_be_lane: bool) -> Option<Source> {
        let Some(lane) = input.as_lane() else { return Some(self.source(input)) };
        let value = self.slots.known(lane).filter(|_| may_be_lane)?;
        self.node(value).is_none_or(|node| node.guards == u32::MAX).then(|| self.source(value))
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn source(&self, input: Input) -> Source {
        (input, self.node(input).map_or(State(input.0), |node| node.state))
    }

    #[inline(never)]
    fn visit_slowly<S: Ssa>(&mut self, query: NodeId) -> Result {
        let sources = self.nodes[query].sources();
        let source = |place| self.source(sources.get(place).copied().unwrap_or(Fact::EMPTY.into()));
        self.visit::<S, 4>(query, [source(0), source(1), source(2), source(3)])
    }

    /// Goes down to a source of the top query that has not been seen, or else ends that query.
    #[cfg_attr(not(for_size), inline(always))]
    fn visit<S: Ssa, const N: usize>(&mut self, query: NodeId, sources: [Source; N]) -> Result {
        let earliest = sources.iter().fold(u32::MAX, |earliest, source| earliest.min(source.1.0));
        if State(earliest).as_fact().is_some() {
            let facts = core::array::from_fn(|place| sources.get(place).map_or(Fact::EMPTY, |it| Fact(it.1.0)));
            let fact = self.evaluate::<S>(query, &facts)?;
            let node = &mut self.nodes[query];
            (node.state, self.search.query) = (fact.into(), node.link);
        } else if let Some(&(unseen, _)) = sources.iter().find(|source| source.1 == State::UNSEEN) {
            let (next, search) = (&mut self.nodes[NodeId(unseen.0)], &mut self.search);
            search.count += 2;
            (next.state, next.link, search.query) = (State(search.count | IS_ROOT), query, NodeId(unseen.0));
        } else {
            self.wait_for_cycle::<S>(query, earliest)?;
        }
        Ok(())
    }

    /// For a node whose sources have these facts. Most arithmetic on loaded values needs no rule.
    #[cfg_attr(not(for_size), inline(always))]
    fn evaluate<S: Ssa>(&mut self, id: NodeId, facts: &[Fact; 4]) -> Result<Fact> {
        let node = &self.nodes[id];
        if node.is_anything(|place| facts[place].is_any()) {
            return Ok(Fact::any(node.scalar));
        }
        self.apply_rule::<S>(id, facts)
    }

    #[inline(never)]
    fn apply_rule<S: Ssa>(&mut self, id: NodeId, facts: &[Fact; 4]) -> Result<Fact> {
        let node = &self.nodes[id];
        let key = Key::new(node.signature(), facts.map(|fact| fact.0));
        if let Some(fact) = self.facts.recall(&key) {
            return Ok(fact);
        }
        let mut ranges = [const { Range::Empty }; 4];
        for (range, &fact) in ranges.iter_mut().zip(facts).filter(|source| *source.1 != Fact::EMPTY) {
            self.facts.load_into(fact, range);
        }
        let fact = self.facts.store(&node.evaluate::<S>(&self.modes, &mut ranges))?;
        self.facts.remember(&key, fact)
    }

    /// Moves a node to the result stack. `earliest` is the least state of its inputs.
    #[inline(never)]
    fn wait_for_cycle<S: Ssa>(&mut self, id: NodeId, earliest: u32) -> Result {
        let node = &mut self.nodes[id];
        if earliest | IS_ROOT < node.state.0 | IS_ROOT {
            node.state = State(earliest & !IS_ROOT);
        }
        self.search.query = core::mem::replace(&mut node.link, core::mem::replace(&mut self.search.results, id));
        if node.state.0 & IS_ROOT != 0 {
            let first = node.state.0 & !IS_ROOT;
            self.search.results = self.solve_cycle::<S>(id, first)?;
        }
        Ok(())
    }
}
