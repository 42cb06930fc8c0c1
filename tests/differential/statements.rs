//! Random statements and control flow.

use spirv::{LoopControl, Op};

use crate::assembler::{Assembler, Id, Type, WORD};
use crate::program::{Generator, Style};
use crate::values::INTEGERS;

/// Where a statement may jump to.
#[derive(Clone, Default)]
struct Exits {
    /// The merge of the innermost construct, if that is an if.
    if_merge: Option<usize>,
    /// The merge of the innermost switch within the innermost loop.
    switch_merge: Option<usize>,
    /// The merge and the continue block of the innermost loop.
    loop_exits: Vec<usize>,
    /// The merge and continue blocks of all the constructs around, for a function that needs no structure.
    gotos: Vec<usize>,
    /// Nothing may return from a continue construct.
    is_continuing: bool,
}

/// A list of statements that is yet to be made.
#[derive(Clone, Copy)]
struct Arm {
    key: u64,
    least: u32,
    depth: u32,
}

/// What keeps a loop from running for ever.
#[derive(Clone, Copy)]
struct Counter {
    ty: Type,
    /// A phi of the header, or a variable.
    id: Id,
    is_variable: bool,
    /// How it goes from one iteration to the next.
    step: (Op, Id),
    /// The comparison that holds while the loop goes on.
    test: (Op, Id),
    /// Where that holds, the counter is below this.
    limit: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum TestPlace {
    Header,
    Body,
    Latch,
}

impl Generator {
    pub fn function_body(&mut self, depth: u32) {
        self.repeat(1, 3, |this| {
            let ty = this.any_type();
            this.declare(ty);
        });
        if !self.body.has_merges && self.choices.one_in(2) {
            self.part(|this| this.graph(depth - 1));
        }
        self.statements(2, depth, &Exits::default());
        self.leave_function();
    }

    fn leave_function(&mut self) {
        if self.body.current.is_none() {
            return;
        }
        match self.body.result.map(|ty| self.value(ty, 1)) {
            Some(value) => self.terminate(Op::ReturnValue, &[value]),
            None => self.terminate(Op::Return, &[]),
        }
    }

    /// Some statements, with constructs up to `depth` deep. It stops where nothing is reachable.
    fn statements(&mut self, least: u32, depth: u32, exits: &Exits) {
        self.repeat(least, least + 2, |this| match this.choices.below(if depth == 0 { 5 } else { 14 }) {
            _ if this.body.current.is_none() => {}
            0..=3 => this.plain_statement(),
            4 => this.conditional_exit(exits),
            5..=8 => this.construct(2, 0, depth - 1, exits, Self::selection),
            9..=11 => this.construct(1, 1, depth - 1, exits, Self::repetition),
            12 => {
                let cases = this.choices.below(5);
                this.construct(cases, 0, depth - 1, exits, Self::switch);
            }
            _ => this.construct(1, 0, depth - 1, exits, Self::guarded_variable),
        });
        self.repeat(1, 2, Self::observation);
    }

    /// Puts a construct around some lists of statements. If shrinking cuts the construct, they stay.
    fn construct(&mut self, count: u32, least: u32, depth: u32, exits: &Exits, make: fn(&mut Self, &[Arm], &Exits)) {
        let arms: Vec<Arm> = (0..count).map(|_| Arm { key: self.choices.next(), least, depth }).collect();
        if self.part(|this| make(this, &arms, exits)).is_none() {
            arms.iter().for_each(|&arm| self.fill(arm, exits));
        }
    }

    fn fill(&mut self, arm: Arm, exits: &Exits) {
        self.keyed(arm.key, |this| this.statements(arm.least, arm.depth, exits));
    }

    /// Fills a branch or a case, which may end in a jump of its own.
    fn fill_to(&mut self, next: usize, arm: Arm, exits: &Exits) {
        self.fill(arm, exits);
        if self.choices.one_in(3) {
            self.part(|this| this.exit(exits));
        }
        self.jump(next);
    }

    fn observation(&mut self) {
        let Some(item) = self.find(|_| true).filter(|_| self.body.current.is_some()) else { return };
        if self.style == Style::Compute && self.choices.one_in(3) {
            let word = self.communicate(self.body.lane);
            self.define(word, WORD);
            return self.observe(word, WORD);
        }
        let value = if item.class.is_some() { self.emit(Op::Load, item.ty, &[item.id]) } else { item.id };
        self.observe(value, item.ty);
    }

    fn plain_statement(&mut self) {
        let ty = self.any_type();
        match self.choices.below(12) {
            0 => _ = self.declare(ty),
            1 | 2 => {
                let value = self.value(ty, 2);
                self.define(value, ty);
            }
            3 => {
                let value = self.value(ty, 2);
                self.observe(value, ty);
            }
            4..=6 => {
                if let Some((value, ty)) = self.call(None).filter(|&(_, ty)| ty != Type::Void) {
                    self.define(value, ty);
                    self.part(|this| this.observe(value, ty));
                }
            }
            kind => {
                let Some(target) = self.pointer(None) else { return };
                // What is left from the last iteration or call shows.
                if kind > 9 {
                    let old = self.emit(Op::Load, target.ty, &[target.id]);
                    self.observe(old, target.ty);
                }
                match (kind == 7).then(|| self.pointer(Some(target.ty))).flatten() {
                    Some(source) => self.effect(Op::CopyMemory, &[target.id, source.id]),
                    None => {
                        let value = self.value(target.ty, 1);
                        self.effect(Op::Store, &[target.id, value]);
                    }
                }
                if !self.body.scope.contains(&target) {
                    self.body.scope.push(target);
                }
            }
        }
    }

    fn exit_target(&mut self, exits: &Exits) -> Option<usize> {
        let mut targets = [exits.if_merge.as_slice(), exits.switch_merge.as_slice(), &exits.loop_exits].concat();
        targets.extend(exits.gotos.iter().filter(|_| !self.body.has_merges));
        (!targets.is_empty()).then(|| self.choices.pick(&targets))
    }

    /// A break, a continue, a return or a discard.
    fn exit(&mut self, exits: &Exits) {
        match self.exit_target(exits) {
            _ if self.body.current.is_none() => {}
            Some(target) if exits.is_continuing || self.choices.one_in(2) => self.jump(target),
            _ if exits.is_continuing => {}
            _ if self.style == Style::Fragment && self.choices.one_in(4) => self.terminate(Op::Kill, &[]),
            _ => self.leave_function(),
        }
    }

    /// A branch that heads no construct, since one of its edges leaves.
    fn conditional_exit(&mut self, exits: &Exits) {
        let Some(target) = self.exit_target(exits) else { return };
        let (condition, next) = (self.condition(), self.plain_block());
        if self.choices.one_in(2) {
            self.branch(condition, target, next)
        } else {
            self.branch(condition, next, target)
        }
        self.start(next);
    }

    fn selection_merge(&mut self, merge: usize) {
        if self.body.has_merges {
            self.effect(Op::SelectionMerge, &[self.label(merge), 0]);
        }
    }

    fn selection(&mut self, arms: &[Arm], exits: &Exits) {
        let tested = self.choices.one_in(5).then(|| (self.value(WORD, 1), 1 + self.choices.below(5)));
        let condition = match tested {
            Some((word, limit)) => {
                let limit = self.word(limit);
                self.emit(Op::ULessThan, Type::Bool, &[word, limit])
            }
            None => self.condition(),
        };
        let merge = self.join();
        let blocks = [8, 2].map(|odds| if self.choices.one_in(odds) { merge } else { self.plain_block() });
        self.selection_merge(merge);
        self.branch(condition, blocks[0], blocks[1]);
        let inner = Exits { if_merge: Some(merge), gotos: [&exits.gotos[..], &[merge]].concat(), ..exits.clone() };
        for (block, &arm) in blocks.into_iter().zip(arms).filter(|&(block, _)| block != merge) {
            self.start(block);
            if let Some((word, limit)) = tested.filter(|_| block == blocks[0]) {
                self.define_below(word, limit);
            }
            self.fill_to(merge, arm, &inner);
        }
        self.start_merge(merge);
    }

    fn when(&mut self, condition: Id, then: impl FnOnce(&mut Self)) {
        let (arm, merge) = (self.plain_block(), self.plain_block());
        self.selection_merge(merge);
        self.branch(condition, arm, merge);
        self.start(arm);
        then(self);
        self.jump(merge);
        self.start(merge);
    }

    /// A variable that is written and later read under one condition, and is undefined otherwise.
    fn guarded_variable(&mut self, arms: &[Arm], exits: &Exits) {
        let (condition, ty) = (self.condition(), self.any_type());
        let variable = self.local(ty, None).id;
        self.when(condition, |this| {
            let value = this.value(ty, 1);
            this.effect(Op::Store, &[variable, value]);
        });
        self.fill(arms[0], exits);
        if self.body.current.is_some() {
            self.when(condition, |this| {
                let value = this.emit(Op::Load, ty, &[variable]);
                this.observe(value, ty);
            });
        }
    }

    fn switch(&mut self, arms: &[Arm], exits: &Exits) {
        let (ty, merge) = (self.choices.pick(INTEGERS), self.join());
        let selector = if self.choices.one_in(3) { self.varying(ty) } else { self.value(ty, 1) };
        let selector = self.part(|this| this.bounded(selector, ty, 4)).unwrap_or(selector);
        let cases: Vec<usize> = arms.iter().map(|_| self.join()).collect();
        let default = self.choices.pick(&[&cases[..], &[merge]].concat());
        let mut operands = vec![selector, self.edge(default, None)];
        let mut value = self.choices.pick(&[-1, 0, 0, 1]);
        for &case in cases.iter().chain(self.choices.one_in(4).then_some(&merge)).filter(|&&case| case != default) {
            for _ in 0..self.choices.pick(&[1, 1, 2]) {
                operands.extend(Assembler::literal(ty, value));
                operands.push(self.edge(case, None));
                value += 1;
            }
        }
        self.selection_merge(merge);
        self.terminate(Op::Switch, &operands);
        let gotos = [&exits.gotos[..], &[merge]].concat();
        let inner = Exits { if_merge: None, switch_merge: Some(merge), gotos, ..exits.clone() };
        for (index, &case) in cases.iter().enumerate() {
            self.start(case);
            let next = cases.get(index + 1).filter(|_| self.choices.one_in(3));
            self.fill_to(*next.unwrap_or(&merge), arms[index], &inner);
        }
        self.start_merge(merge);
    }

    fn repetition(&mut self, arms: &[Arm], exits: &Exits) {
        let (header, merge) = (self.join(), self.join());
        let counter = (!self.choices.one_in(3)).then(|| self.counter(header));
        let label = self.edge(header, counter.and_then(|(counter, start)| (!counter.is_variable).then_some(start)));
        self.terminate(Op::Branch, &[label]);
        self.start(header);
        self.repeat(0, 1, Self::plain_statement);
        let counter = counter.map(|(counter, _)| counter);
        let control =
            self.choices.pick(&[LoopControl::NONE, LoopControl::NONE, LoopControl::UNROLL, LoopControl::DONT_UNROLL]);
        if self.choices.one_in(8) {
            self.repeat(1, 2, Self::observation);
            self.close_loop(header, Some(merge), counter, Some([self.label(merge), label, control.bits()]));
            return self.start_merge(merge);
        }

        let (body, latch) = (self.plain_block(), self.join());
        let place = self.choices.pick(&[TestPlace::Header, TestPlace::Header, TestPlace::Body, TestPlace::Latch]);
        let goes_on = (place == TestPlace::Header).then(|| self.goes_on(counter));
        if self.body.has_merges {
            self.effect(Op::LoopMerge, &[self.label(merge), self.label(latch), control.bits()]);
        }
        match goes_on {
            Some(condition) => self.branch(condition, body, merge),
            None => self.jump(body),
        }
        self.start(body);
        let gotos = [&exits.gotos[..], &[merge, latch]].concat();
        let inner =
            Exits { loop_exits: vec![merge, latch], gotos, is_continuing: exits.is_continuing, ..Exits::default() };
        if place == TestPlace::Body {
            self.test_in_body(counter, merge, exits.is_continuing);
        }
        if let Some(counter) = counter.filter(|_| place != TestPlace::Latch) {
            let word = self.count_word(counter);
            self.define_below(word, counter.limit);
        }
        self.fill(arms[0], &inner);
        if self.choices.one_in(8) {
            self.part(|this| this.exit(&inner));
        }
        self.jump(latch);

        if self.start(latch) {
            if self.choices.one_in(2) {
                self.statements(0, arms[0].depth.min(1), &Exits { is_continuing: true, ..Exits::default() });
            }
            self.close_loop(header, (place == TestPlace::Latch).then_some(merge), counter, None);
        } else {
            // An unreachable edge takes nothing out of scope.
            let scope = self.body.blocks[header].scope.clone();
            self.jump(header);
            self.body.blocks[header].scope = scope;
        }
        self.start_merge(merge);
    }

    /// A counter that lets a loop go round at most a few times, and its first value.
    fn counter(&mut self, header: usize) -> (Counter, Id) {
        let ty = self.choices.pick(INTEGERS);
        let most = self.choices.pick(&[0, 1, 2, 2, 3, 3, 4, 4]);
        let mut far = self.assembler.integer(ty, most.into());
        if self.choices.one_in(3) {
            let any = self.value(ty, 0);
            far = self.bounded(any, ty, most + 1);
        }
        let [zero, one, two, eight] = [0, 1, 2, 8].map(|it| self.assembler.integer(ty, it));
        let (start, step, test, limit) = self.choices.pick(&[
            (zero, (Op::IAdd, one), (Op::ULessThan, far), most),
            (zero, (Op::IAdd, one), (Op::SLessThan, far), most),
            (zero, (Op::IAdd, one), (Op::INotEqual, far), most),
            (one, (Op::IAdd, two), (Op::ULessThanEqual, far), most + 1),
            (far, (Op::ISub, one), (Op::SGreaterThan, zero), most + 1),
            (far, (Op::ISub, two), (Op::SGreaterThanEqual, zero), most + 1),
            (far, (Op::ShiftRightLogical, one), (Op::INotEqual, zero), most + 1),
            (one, (Op::IMul, two), (Op::ULessThan, eight), 5),
        ]);
        let is_variable = self.choices.one_in(2);
        let id = if is_variable { self.local(ty, None).id } else { self.add_phi(header, ty) };
        if is_variable {
            self.effect(Op::Store, &[id, start]);
        }
        (Counter { ty, id, is_variable, step, test, limit }, start)
    }

    fn count(&mut self, counter: Counter) -> Id {
        if counter.is_variable { self.emit(Op::Load, counter.ty, &[counter.id]) } else { counter.id }
    }

    fn count_word(&mut self, counter: Counter) -> Id {
        let count = self.count(counter);
        self.convert(count, counter.ty, WORD)
    }

    /// The condition under which a loop goes on. It must be tested in every iteration.
    fn goes_on(&mut self, counter: Option<Counter>) -> Id {
        let bound = match counter {
            Some(counter) => {
                let (count, word) = (self.count(counter), self.count_word(counter));
                self.define(word, WORD);
                self.emit(counter.test.0, Type::Bool, &[count, counter.test.1])
            }
            None => self.burn_fuel(),
        };
        let other = self.choices.one_in(if counter.is_some() { 5 } else { 2 }).then(|| self.condition());
        other.map_or(bound, |other| self.emit(Op::LogicalAnd, Type::Bool, &[bound, other]))
    }

    /// `if (!goes_on) { ...; break or return }`, whose statements run apart for each iteration.
    fn test_in_body(&mut self, counter: Option<Counter>, merge: usize, is_continuing: bool) {
        let goes_on = self.goes_on(counter);
        let stops = self.emit(Op::LogicalNot, Type::Bool, &[goes_on]);
        self.when(stops, |this| {
            this.statements(0, 0, &Exits::default());
            if !is_continuing && this.choices.one_in(4) { this.leave_function() } else { this.jump(merge) }
        });
    }

    /// Steps the counter and takes the back edge, after a test if the loop has its `exit` here.
    fn close_loop(
        &mut self,
        header: usize,
        exit: Option<usize>,
        counter: Option<Counter>,
        own_merge: Option<[u32; 3]>,
    ) {
        let goes_on = exit.map(|_| self.goes_on(counter));
        let mut next = None;
        if let Some(counter) = counter {
            let count = self.count(counter);
            let stepped = self.emit(counter.step.0, counter.ty, &[count, counter.step.1]);
            if counter.is_variable { self.effect(Op::Store, &[counter.id, stepped]) } else { next = Some(stepped) }
        }
        if let Some(operands) = own_merge.filter(|_| self.body.has_merges) {
            self.effect(Op::LoopMerge, &operands);
        }
        let back = self.edge(header, next);
        match exit.zip(goes_on) {
            Some((exit, condition)) => {
                let out = self.edge(exit, None);
                self.terminate(Op::BranchConditional, &[condition, back, out]);
            }
            None => self.terminate(Op::Branch, &[back]),
        }
    }

    /// Blocks joined by gotos, with cycles that may have several entries.
    fn graph(&mut self, depth: u32) {
        let blocks: Vec<usize> = (0..3 + self.choices.below(7)).map(|_| self.join()).collect();
        let outer_scope = self.body.scope.clone();
        self.jump(blocks[0]);
        for (index, &block) in blocks.iter().enumerate() {
            let (earlier, later) = blocks.split_at(index + 1);
            // A block that uses nothing from the graph can be entered from anywhere in it.
            let is_open = self.choices.one_in(2);
            if let Some(scope) = self.body.blocks[block].scope.as_mut().filter(|_| is_open) {
                scope.clone_from(&outer_scope);
            }
            if later.is_empty() || self.body.blocks[block].scope.is_none() {
                self.start_merge(block);
                continue;
            }
            self.start(block);
            self.part(|this| {
                let depth = if this.choices.one_in(4) { depth.min(1) } else { 0 };
                this.statements(0, depth, &Exits { gotos: later.to_vec(), ..Exits::default() });
            });
            self.part(|this| this.gotos(earlier, later));
            self.jump(later[0]);
        }
    }

    fn gotos(&mut self, earlier: &[usize], later: &[usize]) {
        if self.body.current.is_none() {
            return;
        }
        let (forward, back) = (self.choices.pick(later), self.choices.pick(earlier));
        let needed = self.body.blocks[back].scope.as_ref();
        let can_go_back = needed.is_some_and(|needed| needed.iter().all(|item| self.body.scope.contains(item)));
        match self.choices.below(8) {
            0..=3 if can_go_back => {
                let condition = self.goes_on(None);
                self.branch(condition, back, later[0]);
            }
            4 => {
                let selector = self.value(WORD, 1);
                let mut operands = vec![self.bounded(selector, WORD, 4), self.edge(later[0], None)];
                for value in 0..3 {
                    let target = self.choices.pick(later);
                    operands.extend([value, self.edge(target, None)]);
                }
                self.terminate(Op::Switch, &operands);
            }
            5 => self.jump(forward),
            _ => {
                let condition = self.condition();
                self.branch(condition, forward, later[0]);
            }
        }
    }
}
