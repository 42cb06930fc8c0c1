//! Decides whether a plan keeps SSA form: whether what dominated a block in the input still does in the steps.
//!
//! A test of the selector adds paths that no run takes, and those can get round a definition. This takes the steps
//! themselves as a graph and compares the two dominator trees, so the answer is exact. It takes O(steps log steps).

use super::{Step, depth};
use crate::cause::Result;
use crate::graph::{Block, Cfg, Dominators, Flow};
use crate::mem::{Handle, Region, Stack, Table, Vec};

/// Whether each block's dominators in `cfg` dominate its step, and each block the `Case` steps of its switch.
pub(crate) fn keeps_dominance(cfg: &impl Cfg, steps: &[Step], region: Region) -> Result<bool> {
    if !steps.iter().any(|step| matches!(step, Step::Test(..))) {
        return Ok(true);
    }
    let before = Dominators::new(&Flow::new(cfg, region)?, region)?;
    let after = Dominators::new(&Flow::new(&Paths::new(cfg, steps, region)?, region)?, region)?;
    let mut places = Table::filled(region, cfg.block_count(), Block::NONE)?;
    for (at, &step) in steps.iter().enumerate() {
        let needed = match step {
            Step::Block(block) => {
                places[block] = Block::new(at);
                before.parent(block)
            }
            Step::Case { block, .. } => Some(block),
            _ => None,
        };
        if needed.is_some_and(|above| !places[above].some().is_some_and(|it| after.dominates(it, Block::new(at)))) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The steps as a graph. Each `Arm` stands for the choice between its own code and the later arms.
struct Paths<'a>(Vec<'a, [Block; 2]>);

/// Where the jumps of the innermost constructs go.
#[derive(Clone, Copy)]
struct Targets {
    /// The end of the innermost construct, and its next arm.
    end: Block,
    next_arm: Block,
    switch_end: Block,
    continuing: Block,
    after_loop: Block,
}

impl<'a> Paths<'a> {
    /// Scans backwards, so that all targets but those of back edges are known.
    fn new(cfg: &impl Cfg, steps: &[Step], region: Region<'a>) -> Result<Self> {
        let none = Block::NONE;
        let mut successors = Vec::filled(region, steps.len(), [none; 2])?;
        let mut outer = Stack::new(region, depth(steps))?;
        let mut targets = Targets { end: none, next_arm: none, switch_end: none, continuing: none, after_loop: none };
        for (at, &step) in steps.iter().enumerate().rev() {
            let here = Block::new(at);
            let next = match steps.get(at + 1) {
                None => none,
                Some(Step::Arm) if !step.opens() => targets.end,
                Some(_) => Block::new(at + 1),
            };
            successors[at] = match step {
                Step::Block(block) if cfg.successor_count(block) == 0 => [none; 2],
                Step::EndLoop => [none; 2],
                Step::Break => [targets.after_loop, none],
                Step::Continue => [targets.continuing, none],
                Step::BreakSwitch => [targets.switch_end, none],
                Step::Test(..) => [next, targets.end],
                Step::Arm => [next, core::mem::replace(&mut targets.next_arm, here)],
                _ => [next, none],
            };
            if step.closes() {
                outer.push(targets)?;
                (targets.end, targets.next_arm) = (here, none);
            }
            match step {
                Step::EndSwitch => targets.switch_end = here,
                Step::EndLoop => targets.after_loop = next,
                Step::Continuing => targets.continuing = here,
                Step::Loop => successors[targets.end.index()][0] = here,
                _ => {}
            }
            if step.opens() {
                targets = outer.pop().unwrap_or(targets);
            }
        }
        Ok(Self(successors))
    }
}

impl Cfg for Paths<'_> {
    fn block_count(&self) -> usize {
        self.0.len()
    }

    fn entry(&self) -> Block {
        Block(0)
    }

    fn successor_count(&self, step: Block) -> usize {
        self.0[step.index()].iter().take_while(|&&it| it != Block::NONE).count()
    }

    fn successor(&self, step: Block, index: usize) -> Block {
        self.0[step.index()][index]
    }
}
