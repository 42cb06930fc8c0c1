//! Checks a plan against its graph, sharing nothing with the code that made it.
//!
//! Both variables are forgotten at every block. So if each edge on its own leads to the right block, so does
//! every path, and the plan has the same traces as the graph.

use std::vec;
use std::vec::Vec;

use super::{Comparison, Options, Step, Variable};
use crate::graph::testing::{Demanding, Lists};
use crate::graph::{Block, Cfg};
use crate::mem::Handle;

/// A plan that is well formed and has the traces of its graph.
pub(super) struct Checked<'a> {
    graph: &'a Lists,
    options: Options,
    steps: &'a [Step],
    /// The target of each step that jumps.
    goes_to: Vec<usize>,
    was_run: Vec<bool>,
    /// For the first step of each construct: the last, and those that begin its arms or its continue construct.
    ends: Vec<usize>,
    parts: Vec<Vec<usize>>,
    /// For each step, the first step of the innermost construct around it.
    parents: Vec<Option<usize>>,
    /// The step of each reachable block.
    places: Vec<Option<usize>>,
    /// The most constructs that are open at once.
    pub depth: usize,
    /// The tests run by all the edges together.
    pub tests_run: usize,
}

/// Panics unless `steps` is well formed and has the traces of `graph`.
pub(super) fn check<'a>(graph: &'a Lists, options: Options, steps: &'a [Step]) -> Checked<'a> {
    let count = steps.len();
    let mut checked = Checked {
        graph,
        options,
        steps,
        goes_to: vec![usize::MAX; count],
        was_run: vec![false; count],
        ends: vec![0; count],
        parts: vec![vec![]; count],
        parents: vec![None; count],
        places: vec![None; graph.0.len()],
        depth: 0,
        tests_run: 0,
    };
    checked.parse();
    checked.follow(0, None, graph.entry());
    for (block, is_reachable) in graph.reachable_without(usize::MAX).into_iter().enumerate() {
        let place = checked.places[block];
        checked.require(place.is_some() == is_reachable, "the blocks placed are not the reachable ones", 0);
        for (index, &target) in graph.0[block].iter().enumerate() {
            place.inspect(|at| checked.follow(at + 1, Some((Block::new(block), index as u32)), Block::new(target)));
        }
    }
    for (at, step) in steps.iter().enumerate() {
        let is_mark = step.closes() || matches!(step, Step::Arm | Step::Continuing);
        checked.require(is_mark || checked.was_run[at], "a step is never run", at);
    }
    checked
}

impl Checked<'_> {
    #[track_caller]
    fn require(&self, holds: bool, fault: &str, at: usize) {
        assert!(holds, "{fault} at step {at}\n{:?}\n{:?}\n{:?}", self.graph.0, self.options, self.steps);
    }

    /// The first steps of the constructs around a step, from the inside out.
    fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(self.parents[at], |&it| self.parents[it])
    }

    fn loop_around(&self, at: usize) -> Option<usize> {
        self.around(at).find(|&it| self.steps[it] == Step::Loop)
    }

    /// For each block, whether it lies in a loop.
    pub fn in_loops(&self) -> Vec<bool> {
        self.places.iter().map(|place| place.and_then(|at| self.loop_around(at)).is_some()).collect()
    }

    /// Matches the constructs up, and resolves the jumps.
    fn parse(&mut self) {
        // The first step of each open construct, with the steps that go to its end, or to its `Continuing`.
        let mut open: Vec<(usize, Vec<usize>, Vec<usize>)> = vec![];
        let steps = self.steps;
        for (at, &step) in steps.iter().enumerate() {
            let innermost = |is: fn(Step) -> bool| open.iter().rposition(|construct| is(steps[construct.0]));
            let innermost_loop = || innermost(|step| step == Step::Loop);
            self.parents[at] = open.last().map(|construct| construct.0);
            match step {
                Step::Block(block) => {
                    let earlier = self.places[block.index()].replace(at);
                    self.require(earlier.is_none(), "a block is placed twice", at);
                }
                Step::Branch(_) | Step::Switch(_) | Step::Case { .. } | Step::Loop => open.push((at, vec![], vec![])),
                Step::Test(..) => open.push((at, vec![at], vec![])),
                Step::Arm => {
                    let (first, leaving, _) = open.last_mut().unwrap();
                    leaving.push(at);
                    self.parts[*first].push(at);
                }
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
                    continues.drain(..).for_each(|source| self.goes_to[source] = at + 1);
                    self.parts[*first].push(at);
                }
                Step::End | Step::EndSwitch | Step::EndLoop => {
                    let (first, leaving, continues) = open.pop().unwrap();
                    self.require(continues.is_empty(), "a continue construct continues", at);
                    self.check_construct(first, at);
                    leaving.into_iter().for_each(|source| self.goes_to[source] = at + 1);
                    self.goes_to[at] = if step == Step::EndLoop { first + 1 } else { at + 1 };
                    self.ends[first] = at;
                }
                Step::Edge { .. } | Step::Set(..) | Step::Dispatch => {}
            }
            self.depth = self.depth.max(open.len());
        }
        self.require(open.is_empty(), "a construct is left open", 0);
    }

    fn check_construct(&self, first: usize, last: usize) {
        let (parts, Options { avoids_switches, avoids_continuing, .. }) = (&self.parts[first], self.options);
        let has_arms = parts.first() == Some(&(first + 1)) && parts.iter().all(|&it| self.steps[it] == Step::Arm);
        let is_sound = match (self.steps[first], self.steps[last]) {
            (Step::Branch(block), Step::End) => has_arms && parts.len() == 2 && !self.graph.is_switch(block),
            (Step::Switch(block), Step::EndSwitch) => has_arms && !avoids_switches && self.graph.is_switch(block),
            (Step::Case { block, index }, Step::End) => {
                has_arms && parts.len() == 2 && avoids_switches && self.graph.is_switch(block) && index > 0
            }
            (Step::Test(..), Step::End) => parts.is_empty(),
            (Step::Loop, Step::EndLoop) if parts.len() == 1 => {
                self.steps[parts[0]] == Step::Continuing && (!avoids_continuing || parts[0] + 1 == last)
            }
            _ => false,
        };
        self.require(is_sound, "a construct is malformed", first);
    }

    /// The edges listed from step `at` on.
    fn edges_at(&self, at: usize) -> impl Iterator<Item = (Block, u32)> {
        self.steps[at..].iter().map_while(|&step| match step {
            Step::Edge { block, index } => Some((block, index)),
            _ => None,
        })
    }

    /// The first step in the arm that the construct at `first` picks for `edge`.
    fn pick_arm(&self, first: usize, edge: Option<(Block, u32)>) -> usize {
        let lists = |arm: usize, edge| self.edges_at(arm + 1).any(|it| Some(it) == edge);
        let mut arms = self.parts[first].iter().copied();
        let (owner, arm) = match self.steps[first] {
            Step::Branch(block) | Step::Switch(block) => (block, arms.find(|&arm| lists(arm, edge))),
            Step::Case { block, index } => {
                (block, arms.find(|&arm| lists(arm, Some((block, index))) == (edge == Some((block, index)))))
            }
            _ => unreachable!(),
        };
        self.require(edge.is_some_and(|it| it.0 == owner) && arm.is_some(), "a branch lacks the edge taken", first);
        arm.unwrap() + 1
    }

    /// Runs from step `at` through the step of `edge` and no other, to the next block, which must be `target`.
    fn follow(&mut self, mut at: usize, mut edge: Option<(Block, u32)>, target: Block) {
        let (mut selector, mut label, mut is_unread) = (None, None, false);
        for _ in 0..=self.steps.len() {
            self.require(at < self.steps.len(), "control falls off the end", at);
            self.was_run[at] = true;
            let mut next = at + 1;
            match self.steps[at] {
                Step::Block(block) => {
                    self.require(block == target && edge.is_none(), "an edge arrives wrongly", at);
                    return self.require(!is_unread, "the selector is set for nothing", at);
                }
                Step::Edge { .. } => {
                    let row: Vec<_> = self.edges_at(at).collect();
                    let is_one_jump =
                        row.iter().all(|&(block, index)| self.graph.successor(block, index as usize) == target);
                    let is_listed = row.iter().filter(|&&it| Some(it) == edge).count() == 1;
                    let is_shared = row.len() > 1 && self.options.splits_parallel_edges;
                    self.require(is_one_jump && is_listed && !is_shared, "another edge is run", at);
                    (next, edge) = (at + row.len(), None);
                    self.was_run[at..next].fill(true);
                }
                Step::Branch(_) | Step::Switch(_) | Step::Case { .. } => {
                    self.require(!is_unread, "the selector is set for nothing", at);
                    (next, selector) = (self.pick_arm(at, edge), None);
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
                    (self.tests_run, is_unread) = (self.tests_run + 1, false);
                    if !holds {
                        next = self.goes_to[at];
                    }
                }
                Step::Loop => {}
                Step::Arm | Step::End | Step::EndSwitch | Step::EndLoop => next = self.goes_to[at],
                Step::Break | Step::Continue | Step::BreakSwitch => next = self.goes_to[at],
                Step::Continuing => break,
            }
            at = next;
        }
        self.require(false, "an edge arrives at no block", at);
    }

    /// Whether removing a block's step cuts off all that removing the block does. It takes quadratic time.
    pub fn keeps_dominance(&self) -> bool {
        let successors = |(at, &step): (usize, &Step)| match step {
            Step::Block(block) if self.graph.successor_count(block) == 0 => vec![],
            Step::Branch(_) | Step::Switch(_) | Step::Case { .. } => self.parts[at].iter().map(|arm| arm + 1).collect(),
            Step::Test(..) => vec![at + 1, self.goes_to[at]],
            _ if self.goes_to[at] == usize::MAX => vec![at + 1],
            _ => vec![self.goes_to[at]],
        };
        let paths = Lists(self.steps.iter().enumerate().map(successors).chain([vec![]]).collect());
        self.placed().all(|(above, place)| {
            let (before, after) = (self.graph.reachable_without(above), paths.reachable_without(place));
            self.steps.iter().enumerate().all(|(at, step)| match step {
                Step::Block(block) | Step::Case { block, .. } => before[block.index()] || !after[at],
                _ => true,
            })
        })
    }

    /// Each reachable block with its step.
    fn placed(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places.iter().enumerate().filter_map(|(block, place)| Some((block, (*place)?)))
    }

    /// The block's step, or that of the loop which it heads.
    fn start(&self, block: usize) -> Option<usize> {
        self.places[block].map(|at| if at > 0 && self.steps[at - 1] == Step::Loop { at - 1 } else { at })
    }

    /// Panics unless the plan keeps each promise that the C header makes for merge and continue blocks.
    pub fn check_obeys(&self, input: &Demanding) {
        let mut tied = Lists(self.graph.0.clone());
        for (header, _) in self.placed() {
            let named = [input.merges[header], input.continues[header]].into_iter().flatten();
            tied.0[header].extend(named.filter(|&it| self.places[it].is_some()));
        }
        for (header, place) in self.placed() {
            let start = self.start(header).unwrap();
            if let Some(merge) = input.merges[header] {
                self.check_merge(&tied, header, merge);
            }
            match input.continues[header] {
                Some(_) if start == place => self.require(false, "a block with a continue block heads no loop", place),
                Some(latch) if latch != header && self.places[latch].is_some() => self.check_latch(&tied, start, latch),
                Some(_) => self.require(self.parts[start][0] + 1 == self.ends[start], "a latch is made up", start),
                None if start == place => {}
                None => {
                    let code = &self.steps[self.parts[start][0]..self.ends[start]];
                    let count = |is: fn(&&Step) -> bool| code.iter().filter(is).count();
                    let others = count(|step| matches!(step, Step::Test(..) | Step::Switch(_) | Step::Loop));
                    let is_plain = count(|step| matches!(step, Step::Block(_))) <= 1 && others == 0;
                    self.require(is_plain, "a latch is more than a block", start);
                }
            }
        }
    }

    fn check_merge(&self, tied: &Lists, header: usize, merge: usize) {
        let (start, place) = (self.start(header).unwrap(), self.places[header].unwrap());
        let mut outside = tied.reachable_without(header);
        if let Some(after) = self.start(merge) {
            tied.mark_reachable(merge, header, &mut outside);
            let is_clear = self.around(after).all(|it| it < start || matches!(self.steps[it], Step::Test(..)));
            let is_beside = is_clear && self.loop_around(after) == self.loop_around(start);
            self.require(is_beside, "a merge block does not follow its construct", after);
            let is_last = self.placed().all(|(block, at)| outside[block] || (start..after).contains(&at));
            self.require(is_last, "a merge block comes too early", after);
        }
        if start != place {
            let is_exact = self.placed().all(|(block, at)| outside[block] != (start..self.ends[start]).contains(&at));
            return self.require(is_exact, "a loop is not its construct", start);
        }
        for &first in self.graph.0[header].iter().filter(|&&it| !outside[it] && self.graph.0[header].len() > 1) {
            let is_shared = tied.reachable_without(first);
            let entries = self.placed().filter(|it| is_shared[it.0]).flat_map(|it| &tied.0[it.0]);
            let is_in_arm = |(block, at)| is_shared[block] || (place..self.ends[place + 1]).contains(&at);
            let is_held = entries.filter(|&&it| it == first).count() > 1 || self.placed().all(is_in_arm);
            self.require(is_held, "a block has left its arm", place);
        }
    }

    fn check_latch(&self, tied: &Lists, start: usize, latch: usize) {
        let (is_body, first) = (tied.reachable_without(latch), self.start(latch).unwrap());
        let mut inside = self.placed().filter(|it| (start..self.ends[start]).contains(&it.1));
        self.require(inside.all(|(block, at)| is_body[block] == (at < first)), "a latch is not last", first);
        let holder = self.around(first).find(|&it| !matches!(self.steps[it], Step::Test(..)));
        let is_marked = self.options.avoids_continuing || self.parts[start][0] + 1 == first;
        self.require(holder == Some(start) && is_marked, "a latch is out of place", first);
    }
}
