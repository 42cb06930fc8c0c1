//! Builds the graph of nodes from the IR, as far as queries reach. Each lane is described once.

use super::control::Control;
use super::counters::sum_of_steps;
use super::facts::{Fact, Facts};
use super::guards::Guards;
use super::node::{Input, LAST_EDGE, Node, NodeId, Rule, SUBJECT};
use super::range::Relation;
use super::slots::{NO_SUCH_LANE, Slots, VACANT};
use super::{Definition, FloatMode, IntRange, Lane, Precision, Range, Ssa, Term};
use crate::error::{Result, require};
use crate::graph::Block;
use crate::mem::{Region, Table};
use crate::op::{Kind, Op, Scalar};

/// How far a loop's integer phi gets from the value that it enters with.
pub(super) struct Drift {
    /// What one iteration adds, and how many there are at most.
    pub step: IntRange,
    pub count: u64,
    /// Following the back edges could add nothing to this.
    pub is_tight: bool,
    /// The lower count in the blocks under each of these, which the last iteration does not reach. Outermost first.
    pub in_body: heapless::Vec<(Block, u64), 3>,
}

/// What a graph is told about loop counters. Trip counts come from a graph that is told nothing.
pub(super) trait Counters<'a, S> {
    fn drift(&mut self, ssa: &S, control: &Control<'a>, phi: Lane) -> Result<Option<Drift>>;
}

impl<'a, S> Counters<'a, S> for () {
    fn drift(&mut self, _: &S, _: &Control<'a>, _: Lane) -> Result<Option<Drift>> {
        Ok(None)
    }
}

/// What a graph keeps between queries.
pub(super) struct Store<'a> {
    pub region: Region<'a>,
    pub nodes: Table<'a, NodeId, Node>,
    pub facts: Facts<'a>,
    pub guards: Guards<'a>,
    pub modes: [FloatMode; 3],
    slots: Slots<'a>,
}

impl<'a> Store<'a> {
    pub fn new(region: Region<'a>, modes: [FloatMode; 3]) -> Self {
        let (nodes, facts, guards) = (Table::new(region), Facts::new(region), Guards::new(region));
        Self { region, nodes, facts, guards, modes, slots: Slots::new(region) }
    }

    /// A table that grows leaves its old memory behind. These are the proportions of typical shaders.
    pub fn reserve(&mut self, operations: usize) -> Result {
        self.nodes.reserve_exact(2 * operations)?;
        self.slots.reserve(operations)?;
        self.facts.reserve(2 * operations)?;
        self.guards.reserve(operations / 2)
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.facts.clear();
        self.guards.clear();
        self.slots.clear();
    }

    /// The range of a fact or of a solved node.
    #[inline(always)]
    pub fn range(&self, input: Input) -> Range {
        self.facts.load(self.fact(input).unwrap_or(Fact::UNDEFINED))
    }

    #[inline]
    pub fn fact(&self, input: Input) -> Option<Fact> {
        self.nodes.get(NodeId(input.0)).map_or(input.as_fact(), |node| node.state.as_fact())
    }

    #[inline]
    pub fn node(&self, input: Input) -> Option<&Node> {
        self.nodes.get(NodeId(input.0))
    }
}

/// A store, with all that it needs to grow.
pub(super) struct Graph<'g, 'a, S, C> {
    pub ssa: &'g S,
    pub control: &'g Control<'a>,
    pub store: &'g mut Store<'a>,
    pub counters: &'g mut C,
}

impl<'a, S: Ssa, C: Counters<'a, S>> Graph<'_, 'a, S, C> {
    /// A term as an input that has not been looked up.
    #[inline(always)]
    pub fn input(&mut self, term: Term) -> Result<Input> {
        Ok(match term {
            Term::Lane(lane) => {
                let is_valid =
                    (lane.value as usize) < Lane::MOST_VALUES && usize::from(lane.component) < Lane::MOST_PER_VALUE;
                require(is_valid, NO_SUCH_LANE)?;
                Input::lane(lane)
            }
            Term::Constant(scalar, bits) => self.store.facts.constant(scalar, bits)?.into(),
            Term::Unknown(scalar) => Fact::any(scalar).into(),
            Term::Undefined => Fact::UNDEFINED.into(),
        })
    }

    /// The value that a term stands for: a fact, or the node of its definition.
    #[inline(always)]
    pub fn identify(&mut self, term: Term) -> Result<Input> {
        if let Term::Lane(lane) = term { self.look_up(lane) } else { self.input(term) }
    }

    /// The same for any input, whatever guards it.
    #[inline]
    pub fn identity(&mut self, input: Input) -> Result<Input> {
        match (input.as_lane(), self.store.node(input)) {
            (Some(lane), _) => self.look_up(lane),
            (_, Some(node)) if matches!(node.rule, Rule::Guard(..)) => Ok(node.inputs[SUBJECT]),
            _ => Ok(input),
        }
    }

    /// The value of one input of a node.
    pub fn operand(&mut self, node: NodeId, place: usize) -> Result<Input> {
        self.identity(self.store.nodes[node].inputs[place])
    }

    /// One input of a node, under the guards that hold where it is used.
    #[inline(never)]
    pub fn resolve(&mut self, id: NodeId, place: usize) -> Result<Input> {
        self.resolve_inline(id, place)
    }

    /// The same, for the solver's inner loop.
    #[inline(always)]
    pub fn resolve_inline(&mut self, id: NodeId, place: usize) -> Result<Input> {
        let node = &self.store.nodes[id];
        let Some(lane) = node.inputs[place].as_lane() else { return Ok(node.inputs[place]) };
        let (rule, block, last_edge) = (node.rule, node.block, node.inputs[LAST_EDGE].0 as usize);
        let value = self.look_up(lane)?;
        let guarded = match rule {
            Rule::Join => self.guarded_on_edge(value, self.control.flow.predecessors(block)[last_edge + place - 1])?,
            Rule::Operation(Op::Select, _) if place != 0 => {
                let guarded = self.guarded_in(value, block)?;
                self.guarded_as_arm(value, guarded, id, place == 1)?
            }
            _ => self.guarded_in(value, block)?,
        };
        self.store.nodes[id].inputs[place] = guarded;
        Ok(guarded)
    }

    #[inline(always)]
    fn look_up(&mut self, lane: Lane) -> Result<Input> {
        self.store.slots.known(lane).map_or_else(|| self.look_up_slowly(lane), Ok)
    }

    /// Follows aliases to a definition. Their slots hold the path, until a second walk puts the answer in each.
    #[inline(never)]
    fn look_up_slowly(&mut self, first: Lane) -> Result<Input> {
        let mut lane = first;
        let found = loop {
            let place = self.store.slots.place(self.ssa, lane)?;
            let known = self.store.slots[place];
            if known != VACANT {
                require(known.as_lane().is_none(), "a value is an alias of itself")?;
                break known;
            }
            let found = self.add_definition(lane)?;
            self.store.slots[place] = found;
            match found.as_lane() {
                Some(next) => lane = next,
                None => break found,
            }
        };
        let mut alias = Some(first).filter(|&first| first != lane);
        while let Some(lane) = alias {
            let place = self.store.slots.place(self.ssa, lane)?;
            alias = core::mem::replace(&mut self.store.slots[place], found).as_lane();
        }
        Ok(found)
    }

    /// The lane's node, or what it is an alias of.
    #[inline]
    fn add_definition(&mut self, lane: Lane) -> Result<Input> {
        let (block, scalar, fact) = match self.ssa.define(lane) {
            Definition::Alias(term) => return self.input(term),
            Definition::Operation { block, .. } | Definition::Phi(block, _)
                if !self.control.flow.is_reachable(block) =>
            {
                return Ok(Fact::EMPTY.into());
            }
            Definition::Operation { block, op, precision, result, operand, ref operands, arity } => {
                let mut inputs = [Fact::EMPTY.into(); 4];
                for (input, &term) in inputs.iter_mut().zip(operands).take(arity.into()) {
                    *input = self.input(term)?;
                }
                let node = Node::new(Rule::Operation(op, precision), block, result, arity.clamp(1, 4), inputs);
                return self.add(Node { operand: (operand.bits, operand.kind == Kind::Float), ..node });
            }
            Definition::Phi(block, scalar) if block != self.ssa.entry() => return self.add_phi(lane, block, scalar),
            Definition::Phi(block, scalar) | Definition::Unknown(block, scalar) => (block, scalar, Fact::any(scalar)),
            Definition::Bounded(block, scalar, ref range) => (block, scalar, self.store.facts.store(range)?),
        };
        self.add(Node { state: fact.into(), ..Node::new(Rule::Leaf, block, scalar, 0, [Input::lane(lane); 4]) })
    }

    #[inline(always)]
    pub fn add(&mut self, node: Node) -> Result<Input> {
        Ok(self.store.nodes.add(node)?.into())
    }

    #[inline(never)]
    fn add_phi(&mut self, phi: Lane, block: Block, scalar: Scalar) -> Result<Input> {
        let count = self.control.flow.predecessors(block).len();
        let forward = count - self.control.back_edges(block).len();
        let entry = self.add_joins(phi, block, scalar, 0..forward)?;
        if forward == count {
            return Ok(entry);
        }
        let drift = if scalar.kind == Kind::Int { self.counters.drift(self.ssa, self.control, phi)? } else { None };
        self.add_header(phi, block, scalar, entry, drift.as_ref())
    }

    #[inline(never)]
    fn add_header(
        &mut self,
        phi: Lane,
        block: Block,
        scalar: Scalar,
        entry: Input,
        drift: Option<&Drift>,
    ) -> Result<Input> {
        let count = self.control.flow.predecessors(block).len();
        let limit = drift.and_then(|drift| sum_of_steps(&drift.step, drift.count.into()));
        let drift = drift.filter(|_| limit.is_some());
        let back = match drift {
            Some(drift) if drift.is_tight => Fact::any(scalar).into(),
            _ => self.add_joins(phi, block, scalar, count - self.control.back_edges(block).len()..count)?,
        };
        let limit = limit.map_or(Range::Undefined, Range::Int);
        let limit = self.store.facts.store(&limit)?.into();
        let header = self.add(Node::binary(Rule::Header, block, scalar, [entry, back, limit]))?;
        let mut guarded = header;
        for (body, count) in drift.iter().flat_map(|drift| &drift.in_body) {
            let Some(drift) = drift.and_then(|drift| sum_of_steps(&drift.step, (*count).into())) else { break };
            let (drift, add) =
                (self.store.facts.store(&Range::Int(drift))?.into(), Rule::Operation(Op::IAdd, Precision::Exact));
            let reach = self.add(Node::binary(add, block, scalar, [entry, drift, drift]))?;
            let guard = Rule::Guard(Relation::EQUAL, Precision::Exact);
            guarded = self.add(Node::binary(guard, *body, scalar, [guarded, reach, header]))?;
            self.put_in_force_under(guarded, *body)?;
        }
        Ok(header)
    }

    /// What a phi takes from some of the edges into its block, of which there is at least one.
    fn add_joins(&mut self, phi: Lane, block: Block, scalar: Scalar, edges: core::ops::Range<usize>) -> Result<Input> {
        let mut joined = Input::from(Fact::EMPTY);
        for index in edges.clone() {
            let incoming = self.input(self.ssa.incoming(phi, self.control.flow.predecessors(block)[index]))?;
            // A lane needs a join around it, which says by what edge it comes.
            let can_wait = index == edges.start && (edges.len() > 1 || incoming.as_fact().is_some());
            let join = Node::binary(Rule::Join, block, scalar, [joined, incoming, Input(index as u32)]);
            joined = if can_wait { incoming } else { self.add(join)? };
        }
        Ok(joined)
    }
}
