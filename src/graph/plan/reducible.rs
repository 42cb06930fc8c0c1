//! A copy of the input in which every cycle has one entry.
//!
//! Lift each edge that is no back edge to start at a child of its target's immediate dominator. Cycles among
//! these siblings are the irreducible regions. Each gets a dispatch node, which takes the edges that enter the
//! region and the lifted edges that go backwards in it, and passes them on by their label.

use core::ops::Range;

use crate::error::Result;
use crate::graph::{Block, Cfg, Dominators, Flow, Loops};
use crate::mem::{BitSet, Handle, Region, Stack, Table, Vec};

/// A block of the copy. Nodes are numbered in the order of discovery, whatever the input's numbers are.
pub(super) type Node = Block;

#[derive(Clone, Copy)]
struct NodeData {
    /// `NONE` for a dispatch node.
    block: Block,
    is_switch: bool,
    merge: Hint,
    first_arm: u32,
    arm_count: u32,
    first_edge: u32,
}

impl NodeData {
    fn new(block: Block) -> Self {
        Self { block, is_switch: false, merge: Hint::None, first_arm: 0, arm_count: 0, first_edge: 0 }
    }
}

/// What the input says follows a loop.
#[derive(Clone, Copy)]
pub(super) enum Hint {
    None,
    Unreachable,
    Merge(Node),
}

/// All the edges from one block to another.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    pub target: Node,
    /// Where the edges went in the input. It differs from `target` if that is a dispatch node.
    pub destination: Node,
    /// The successor index of the first of them.
    pub index: u32,
}

/// A graph whose successors are arms.
pub(super) struct Graph<'a> {
    nodes: Table<'a, Node, NodeData>,
    pub arms: Vec<'a, Arm>,
    /// For each edge of the input, the index of the next one in its arm, or zero.
    next_parallel: Vec<'a, u32>,
}

/// A reducible graph, and what is known of it.
pub(super) struct Reducible<'a> {
    pub graph: Graph<'a>,
    pub flow: Flow<'a>,
    pub dominators: Dominators<'a>,
    pub loops: Loops<'a>,
}

impl<'a> Reducible<'a> {
    pub fn new(cfg: &impl Cfg, region: Region<'a>) -> Result<Self> {
        let mut reducible = Self::analyze(Graph::copy(cfg, region)?, region)?;
        if reducible.loops.is_reducible() {
            return Ok(reducible);
        }
        reducible.add_dispatch_nodes(region)?;
        let Self { graph, flow, dominators, loops } = reducible;
        drop((flow, dominators, loops));
        Self::analyze(graph, region)
    }

    fn analyze(graph: Graph<'a>, region: Region<'a>) -> Result<Self> {
        let flow = Flow::new(&graph, region)?;
        let dominators = Dominators::new(&flow, region)?;
        let loops = Loops::new(&flow, &dominators, region)?;
        Ok(Self { graph, flow, dominators, loops })
    }

    /// The sources of the arms into `node`, back edges apart.
    pub fn entering(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let position = self.flow.position(node);
        self.flow.predecessors(node).iter().map(|it| it.block).take_while(move |&it| self.flow.position(it) < position)
    }

    /// The sources of the back edges into `node`.
    pub fn returning(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let position = self.flow.position(node);
        let sources = self.flow.predecessors(node).iter().rev().map(|it| it.block);
        sources.take_while(move |&it| self.flow.position(it) >= position)
    }

    pub fn is_join(&self, node: Node) -> bool {
        self.entering(node).nth(1).is_some()
    }

    fn add_dispatch_nodes(&mut self, region: Region) -> Result {
        let lifted = self.lift_arms(region)?;
        let Self { graph, flow, dominators, .. } = self;
        let count = flow.order.len();
        // Kosaraju's second search. The order of the whole graph is also a depth-first order of the siblings.
        let mut leaders = Table::filled(region, count, Node::NONE)?;
        let mut members = Stack::new(region, count)?;
        let mut is_entry = BitSet::new(region, count)?;
        for &leader in &flow.order[1..] {
            if leaders[leader] != Node::NONE {
                continue;
            }
            leaders[leader] = leader;
            members.truncate(0);
            members.push(leader)?;
            let mut done = 0;
            while let Some(&member) = members.get(done) {
                done += 1;
                for edge in flow.predecessors(member) {
                    let source = lifted[graph.arm_numbers(edge.block).start + edge.index as usize];
                    if leaders[source] == Node::NONE && Some(source) != dominators.parent(member) {
                        leaders[source] = leader;
                        members.push(source)?;
                    }
                }
            }
            if members.len() == 1 {
                continue;
            }
            let first_arm = graph.arms.len() as u32;
            let dispatch = graph.nodes.add(NodeData { first_arm, ..NodeData::new(Block::NONE) })?;
            for &member in members.iter() {
                for edge in flow.predecessors(member) {
                    let arm = graph.arm_numbers(edge.block).start + edge.index as usize;
                    if leaders[lifted[arm]] == leader && flow.position(lifted[arm]) <= flow.position(member) {
                        continue;
                    }
                    graph.arms[arm].target = dispatch;
                    if is_entry.insert(member) {
                        graph.arms.push(Arm { target: member, destination: member, index: 0 })?;
                        graph.nodes[dispatch].arm_count += 1;
                    }
                }
            }
        }
        Ok(())
    }

    /// For each arm, the target's immediate dominator if it is the source, or else its child above the source.
    /// So a back edge is lifted to its own target.
    fn lift_arms<'b>(&self, region: Region<'b>) -> Result<Vec<'b, Node>> {
        let count = self.flow.order.len();
        let mut lifted = Vec::filled(region, self.graph.arms.len(), Node::NONE)?;
        let mut preorder = Vec::filled(region, count, Node::NONE)?;
        for &node in self.flow.order.iter() {
            preorder[self.dominators.subtree(node).start as usize] = node;
        }
        // The next node on the tree's path from each node to the one visited.
        let mut towards = Table::filled(region, count, Node::NONE)?;
        for &node in preorder.iter() {
            towards[node] = node;
            if let Some(parent) = self.dominators.parent(node) {
                towards[parent] = node;
            }
            for arm in self.graph.arm_numbers(node) {
                let target = self.graph.arms[arm].target;
                lifted[arm] = self.dominators.parent(target).map_or(target, |parent| towards[parent]);
            }
        }
        Ok(lifted)
    }
}

impl<'a> Graph<'a> {
    fn copy(cfg: &impl Cfg, region: Region<'a>) -> Result<Self> {
        let mut node_of = Table::filled(region, cfg.block_count(), Node::NONE)?;
        let mut nodes: Table<Node, NodeData> = Table::with_capacity(region, cfg.block_count())?;
        node_of[cfg.entry()] = nodes.add(NodeData::new(cfg.entry()))?;
        let (mut done, mut edge_count) = (0, 0);
        while let Some(&NodeData { block, .. }) = nodes.get(Node::new(done)) {
            done += 1;
            for index in 0..cfg.successor_count(block) {
                let successor = cfg.successor(block, index);
                if node_of[successor] == Node::NONE {
                    node_of[successor] = nodes.add(NodeData::new(successor))?;
                }
                edge_count += 1;
            }
        }
        let mut arms = Vec::with_capacity(region, edge_count)?;
        let mut next_parallel = Vec::with_capacity(region, edge_count)?;
        // One more than the number of the latest edge into each node.
        let mut latest_edge = Table::filled(region, nodes.len(), 0)?;
        for data in nodes.iter_mut() {
            (data.first_arm, data.first_edge) = (arms.len() as u32, next_parallel.len() as u32);
            for index in 0..cfg.successor_count(data.block) as u32 {
                let target = node_of[cfg.successor(data.block, index as usize)];
                next_parallel.push(0)?;
                match core::mem::replace(&mut latest_edge[target], next_parallel.len() as u32) {
                    latest if latest > data.first_edge => next_parallel[latest as usize - 1] = index,
                    _ => arms.push(Arm { target, destination: target, index })?,
                }
            }
            data.arm_count = arms.len() as u32 - data.first_arm;
            data.is_switch = cfg.is_switch(data.block);
            data.merge = match cfg.loop_merge(data.block).and_then(|merge| node_of.get(merge)) {
                None => Hint::None,
                Some(&Node::NONE) => Hint::Unreachable,
                Some(&merge) => Hint::Merge(merge),
            };
        }
        Ok(Self { nodes, arms, next_parallel })
    }

    /// The input's block, unless this is a dispatch node.
    pub fn block(&self, node: Node) -> Option<Block> {
        self.nodes[node].block.some()
    }

    pub fn hint(&self, node: Node) -> Hint {
        self.nodes[node].merge
    }

    /// The node's part of `arms`.
    pub fn arm_numbers(&self, node: Node) -> Range<usize> {
        let NodeData { first_arm, arm_count, .. } = self.nodes[node];
        first_arm as usize..(first_arm + arm_count) as usize
    }

    pub fn arms_of(&self, node: Node) -> &[Arm] {
        &self.arms[self.arm_numbers(node)]
    }

    /// How many edges the input has.
    pub fn edge_count(&self) -> usize {
        self.next_parallel.len()
    }

    /// The successor indices of the input's edges in an arm of `node`.
    pub fn edges(&self, node: Node, arm: Arm) -> impl Iterator<Item = u32> {
        let next = &self.next_parallel[self.nodes[node].first_edge as usize..];
        core::iter::successors(Some(arm.index), |&index| Some(next[index as usize]).filter(|&it| it != 0))
    }
}

impl Cfg for Graph<'_> {
    fn block_count(&self) -> usize {
        self.nodes.len()
    }

    fn entry(&self) -> Node {
        Node::new(0)
    }

    fn successor_count(&self, node: Node) -> usize {
        self.nodes[node].arm_count as usize
    }

    fn successor(&self, node: Node, index: usize) -> Node {
        self.arms[self.nodes[node].first_arm as usize + index].target
    }

    fn is_switch(&self, node: Node) -> bool {
        self.nodes[node].is_switch
    }
}
