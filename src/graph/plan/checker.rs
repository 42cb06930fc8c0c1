//! Checks a plan against its graph, sharing nothing with the code that made it.
//!
//! Both variables are forgotten at every block. So if each edge on its own leads to the right block, so does
//! every path, and the plan has the same traces as the graph.

use std::vec;
use std::vec::Vec;

use super::{Comparison, Step, Variable};
use crate::graph::testing::Lists;
use crate::graph::{Block, Cfg};
use crate::mem::Handle;

/// What the checker saw of a plan that is right.
pub(super) struct Checked {
    /// The most constructs that are open at once.
    pub depth: usize,
    /// The tests run by all the edges together.
    pub tests_run: usize,
    /// For each block, the first step of the innermost loop around it.
    pub innermost_loops: Vec<Option<usize>>,
}

/// Panics unless `steps` is well formed and has the traces of `graph`.
pub(super) fn check(graph: &Lists, steps: &[Step]) -> Checked {
    let mut checker =
        Checker { graph, steps, goes_to: vec![usize::MAX; steps.len()], was_run: vec![false; steps.len()] };
    let mut checked = checker.parse();
    checked.tests_run += checker.follow(0, graph.entry());
    let reachable = graph.reachable_without(usize::MAX);
    let mut placed = vec![false; reachable.len()];
    for (at, &step) in steps.iter().enumerate() {
        if let Step::Block(block) = step {
            checker.require(!std::mem::replace(&mut placed[block.index()], true), "a block is placed twice", at);
            checked.tests_run += checker.follow_edges(at, block);
        }
    }
    checker.require(placed == reachable, "the blocks placed are not the reachable ones", 0);
    for (at, step) in steps.iter().enumerate() {
        let is_mark = matches!(step, Step::End | Step::EndSwitch | Step::Arm | Step::Continuing);
        checker.require(is_mark || checker.was_run[at], "a step is never run", at);
    }
    checked
}

struct Checker<'a> {
    graph: &'a Lists,
    steps: &'a [Step],
    /// The target of each step that jumps.
    goes_to: Vec<usize>,
    was_run: Vec<bool>,
}

impl Checker<'_> {
    #[track_caller]
    fn require(&self, holds: bool, fault: &str, at: usize) {
        assert!(holds, "{fault} at step {at}\n{:?}\n{:?}", self.graph.0, self.steps);
    }

    /// Matches the constructs up, and resolves the jumps.
    fn parse(&mut self) -> Checked {
        let mut checked = Checked { depth: 0, tests_run: 0, innermost_loops: vec![None; self.graph.0.len()] };
        // The first step of each open construct, with the steps that go to its end, or to its `Continuing`.
        let mut open: Vec<(usize, Vec<usize>, Vec<usize>)> = vec![];
        let steps = self.steps;
        for (at, &step) in steps.iter().enumerate() {
            let innermost = |is: fn(Step) -> bool| open.iter().rposition(|construct| is(steps[construct.0]));
            let innermost_loop = || innermost(|step| step == Step::Loop);
            match step {
                Step::Block(block) => checked.innermost_loops[block.index()] = innermost_loop().map(|it| open[it].0),
                Step::Branch(_) | Step::Switch(_) | Step::Loop => open.push((at, vec![], vec![])),
                Step::Test(..) => open.push((at, vec![at], vec![])),
                Step::Arm => open.last_mut().unwrap().1.push(at),
                Step::Break | Step::Continue => {
                    let index = innermost_loop().unwrap();
                    if step == Step::Break { open[index].1.push(at) } else { open[index].2.push(at) }
                }
                Step::BreakSwitch => {
                    let index = innermost(|step| matches!(step, Step::Switch(_))).unwrap();
                    self.require(Some(index) > innermost_loop(), "a switch is left from a loop", at);
                    open[index].1.push(at);
                }
                Step::Continuing => {
                    let (first, _, continues) = open.last_mut().unwrap();
                    self.require(steps[*first] == Step::Loop, "a latch is outside its loop", at);
                    continues.drain(..).for_each(|source| self.goes_to[source] = at + 1);
                    self.check_latch(at);
                }
                Step::End | Step::EndSwitch | Step::EndLoop => {
                    let (first, leaving, continues) = open.pop().unwrap();
                    let end = match steps[first] {
                        Step::Loop => Step::EndLoop,
                        Step::Switch(_) => Step::EndSwitch,
                        _ => Step::End,
                    };
                    self.require(step == end && continues.is_empty(), "a construct is closed wrongly", at);
                    leaving.into_iter().for_each(|source| self.goes_to[source] = at + 1);
                    self.goes_to[at] = if step == Step::EndLoop { first + 1 } else { at + 1 };
                }
                Step::Edge { .. } | Step::Set(..) | Step::Dispatch => {}
            }
            checked.depth = checked.depth.max(open.len());
        }
        self.require(open.is_empty(), "a construct is left open", 0);
        checked
    }

    fn check_latch(&self, at: usize) {
        let code = self.steps[at + 1..].iter().take_while(|&&step| step != Step::EndLoop);
        let count = |is: fn(&&Step) -> bool| code.clone().filter(is).count();
        let blocks = count(|step| matches!(step, Step::Block(_)));
        let others = count(|step| matches!(step, Step::Test(..) | Step::Switch(_) | Step::Loop | Step::Continue));
        self.require(blocks <= 1 && others == 0, "a latch is more than a block", at);
    }

    /// Follows each edge of the block at step `at`. Returns how many tests they run.
    fn follow_edges(&mut self, at: usize, block: Block) -> usize {
        let successors = &self.graph.0[block.index()];
        let mut starts = vec![];
        match self.steps.get(at + 1) {
            _ if successors.is_empty() => {}
            Some(&(Step::Branch(named) | Step::Switch(named))) => {
                let is_switch = self.steps[at + 1] == Step::Switch(named);
                self.require(named == block && is_switch == self.graph.is_switch(block), "a branch is wrong", at);
                self.was_run[at + 1] = true;
                let end = self.goes_to[at + 2];
                starts.extend((at + 2..end).filter(|&it| self.steps[it] == Step::Arm && self.goes_to[it] == end));
                self.require(starts.len() >= 2 && starts[0] == at + 2, "a branch lacks arms", at);
            }
            _ => starts.push(at),
        }
        let (mut taken, mut targets, mut tests_run) = (vec![], vec![], 0);
        for start in starts {
            let (mut next, first) = (start + 1, taken.len());
            while let Some(&Step::Edge { block: source, index }) = self.steps.get(next) {
                self.require(source == block, "an edge is at another block", next);
                taken.push(index as usize);
                self.was_run[next] = true;
                next += 1;
            }
            let target = successors[taken[first]];
            let is_one_jump = taken[first..].iter().all(|&index| successors[index] == target);
            self.require(is_one_jump && !targets.contains(&target), "an arm is not one target's", start);
            targets.push(target);
            tests_run += self.follow(next, Block::new(target));
        }
        taken.sort();
        self.require(taken.into_iter().eq(0..successors.len()), "the edges do not have one step each", at);
        tests_run
    }

    /// Runs from step `at` to the next block, which must be `target`. Returns how many tests that takes.
    fn follow(&mut self, mut at: usize, target: Block) -> usize {
        let (mut selector, mut label, mut tests_run) = (None, None, 0);
        let mut is_unread = false;
        for _ in 0..=self.steps.len() {
            self.require(at < self.steps.len(), "control falls off the end", at);
            self.was_run[at] = true;
            let mut next = at + 1;
            match self.steps[at] {
                Step::Block(block) => {
                    self.require(block == target, "an edge arrives at the wrong block", at);
                    self.require(!is_unread, "the selector is set for nothing", at);
                    return tests_run;
                }
                Step::Set(Variable::Selector, value) => (selector, is_unread) = (Some(value), true),
                Step::Set(Variable::Label, value) => label = Some(value),
                Step::Dispatch => selector = label.take(),
                Step::Test(comparison, constant) => {
                    self.require(selector.is_some(), "a test reads a stale selector", at);
                    let holds = match comparison {
                        Comparison::Equal => selector == Some(constant),
                        Comparison::AtMost => selector <= Some(constant),
                        Comparison::Above => selector > Some(constant),
                    };
                    (tests_run, is_unread) = (tests_run + 1, false);
                    if !holds {
                        next = self.goes_to[at];
                    }
                }
                Step::Loop => {}
                Step::Arm | Step::End | Step::EndSwitch | Step::EndLoop => next = self.goes_to[at],
                Step::Break | Step::Continue | Step::BreakSwitch => next = self.goes_to[at],
                Step::Edge { .. } | Step::Branch(_) | Step::Switch(_) | Step::Continuing => break,
            }
            at = next;
        }
        self.require(false, "an edge arrives at no block", at);
        tests_run
    }
}
