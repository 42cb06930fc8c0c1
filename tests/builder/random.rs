//! Random calls, most of them wrong. None may panic, and whatever finishes must survive every pass.
//!
//! An error ends a builder, so a call that fails is dropped and the others are replayed. `TEPUI_EFFORT` multiplies the
//! number of seeds, and `TEPUI_SEED` is the first.

use std::panic::{AssertUnwindSafe, catch_unwind};

use spirv::Op;
use tepui::{Arena, Builder, Cursor, Entry, ErrorKind, Module, Pass};

use super::{Shader, printed};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as usize % bound
    }

    /// Mostly one of the newest.
    fn pick(&mut self, known: &[u32]) -> u32 {
        match self.below(16) {
            0 => self.below(u32::MAX as usize) as u32,
            1 | 2 => self.below(9) as u32,
            3..8 => known[self.below(known.len())],
            _ => known[known.len() - 1 - self.below(known.len().min(3))],
        }
    }
}

/// The builder, and the numbers that it has given.
struct Player<'a> {
    shader: Shader<'a>,
    function: u32,
    functions: Vec<u32>,
    types: Vec<u32>,
    values: Vec<u32>,
    blocks: Vec<u32>,
}

impl<'a> Player<'a> {
    /// With the calls of a `start`, it adds to their module after a pass, which makes many of its numbers stale.
    fn replay(arena: &'a Arena<'a>, start: Option<&[u64]>, calls: &[u64]) -> Self {
        let mut shader = Shader::new(arena, 0x1_0500);
        let (function, types) =
            (shader.main, vec![shader.op(Op::TypeBool, &[]), shader.op(Op::TypeFloat, &[32]), shader.int]);
        let values = vec![shader.buffer, shader.number(0), shader.load(0), shader.condition(1)];
        if let Some(earlier) = start {
            let mut module = Self::finish(arena, None, earlier).unwrap();
            module.run(Pass::ALL[earlier.len() % Pass::ALL.len()]).unwrap();
            shader.builder = Builder::edit(module);
            shader.set_cursor(function, Cursor::End(0));
        }
        let mut player = Self { shader, function, functions: vec![function], types, values, blocks: vec![0] };
        calls.iter().for_each(|&call| player.call(&mut Random(call)));
        player
    }

    fn call(&mut self, random: &mut Random) {
        let b = &mut self.shader;
        let (ty, block) = (random.pick(&self.types), random.pick(&self.blocks));
        let [x, y, z] = [(); 3].map(|()| random.pick(&self.values));
        match random.below(32) {
            0 => self.values.push(b.constant(ty, random.below(5) as u64)),
            1 => self.values.push(b.variable(ty, [7, 7, 6, random.below(13)][random.below(4)] as u32)),
            2 => self.values.push(b.condition(2)),
            3 | 4 => self.blocks.push(b.push_if(x)),
            5 => self.blocks.push(b.push_loop(random.below(4) as u32)),
            6..9 => self.blocks.push([Builder::push_else, Builder::push_continue, Builder::block][random.below(3)](b)),
            9..12 => self.blocks.push([Builder::pop_if, Builder::pop_loop][random.below(2)](b)),
            12 => self.blocks.push([Builder::break_loop, Builder::continue_loop][random.below(2)](b)),
            13 => {
                let cursors = [Cursor::Before(x), Cursor::After(x), Cursor::Start(block), Cursor::End(block)];
                self.function = random.pick(&self.functions);
                b.set_cursor(self.function, cursors[random.below(4)]);
            }
            14 if random.below(4) == 0 => self.values.push(b.op(Op::Phi, &[x, block])),
            14 | 15 => b.phi_source(x, block, y),
            16 => {
                let other = random.pick(&self.blocks);
                let jumps: [(Op, &[u32]); 7] = [
                    (Op::Branch, &[block]),
                    (Op::BranchConditional, &[x, block, other]),
                    (Op::Switch, &[x, block, y, other]),
                    (Op::SelectionMerge, &[block, 0]),
                    (Op::LoopMerge, &[block, other, 0]),
                    (Op::Return, &[]),
                    (Op::Kill, &[]),
                ];
                let (op, operands) = jumps[random.below(jumps.len())];
                b.op(op, operands);
            }
            17 | 18 => {
                let operands = [ty, [x, 2, random.pick(&self.types)][random.below(3)]];
                self.types.push(b.instruction(19 + random.below(15) as u32, None, &operands[..random.below(3)]));
            }
            19 => self.values.push(b.extended(
                "GLSL.std.450",
                random.below(82) as u32,
                None,
                &[x, y, z][..random.below(4)],
            )),
            20 => _ = b.op(Op::Decorate, &[x, random.below(45) as u32, y][..2 + random.below(2)]),
            21 if random.below(8) == 0 => {
                self.function = b.entry_point(5, "other");
                self.functions.push(self.function);
            }
            21 => self.values.push(b.op(Op::FunctionCall, &[random.pick(&self.functions)])),
            22 | 23 => b.store(1, x),
            24 => {
                let (next, condition) = (b.block(), b.condition(3));
                b.op(Op::BranchConditional, &[condition, [next, block][random.below(2)], next]);
                b.set_cursor(self.function, Cursor::End(next));
                self.blocks.push(next);
            }
            25 => {
                let arms = [b.push_else(), b.pop_if()];
                self.values.push(b.op(Op::Phi, &[x, arms[0], y, arms[1]]));
            }
            _ => {
                let opcode = [random.below(420), 41 + random.below(43), 109 + random.below(97)][random.below(3)];
                let ty = (random.below(3) == 0).then_some(ty);
                self.values.push(b.instruction(opcode as u32, ty, &[x, y, z, x][..random.below(5)]));
            }
        }
    }

    /// Closes what is open, as far as that is allowed, and finishes.
    fn finish(arena: &'a Arena<'a>, start: Option<&[u64]>, calls: &[u64]) -> tepui::Result<Module<'a>> {
        let closers: [fn(&mut Shader) -> u32; 3] = [|b| b.pop_if(), |b| b.pop_loop(), |b| b.op(Op::Return, &[])];
        let closed = |chosen: &[usize]| {
            let mut shader = Self::replay(arena, start, calls).shader;
            chosen.iter().for_each(|&closer| _ = closers[closer](&mut shader));
            shader.builder
        };
        let mut chosen = Vec::new();
        while let Some(more) = (0..3).map(|it| [&chosen[..], &[it]].concat()).find(|it| closed(it).status().is_ok()) {
            chosen = more;
        }
        closed(&chosen).finish()
    }
}

/// The calls that could be finished, and their module. They are tried three at a time, since some need a later one.
fn play<'a>(arena: &'a Arena<'a>, start: Option<&[u64]>, random: &mut Random, rounds: usize) -> (Vec<u64>, Module<'a>) {
    let is_fine = |outcome: tepui::Result| {
        outcome.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).is_ok()
    };
    let mut calls = Vec::new();
    for _ in 0..rounds {
        let finished = calls.len();
        for _ in 0..3 {
            calls.push(random.below(u32::MAX as usize) as u64);
            if !is_fine(Player::replay(arena, start, &calls).shader.status()) {
                calls.pop();
            }
        }
        if calls.len() > finished && !is_fine(Player::finish(arena, start, &calls).map(|_| ())) {
            calls.truncate(finished);
        }
    }
    let module = Player::finish(arena, start, &calls).unwrap();
    (calls, module)
}

fn check(module: &Module, seed: u64) {
    let (arena, text) = (Arena::on_heap(), printed(module));
    Module::parse(&arena, text.as_bytes(), Entry::All).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    for &pass in Pass::ALL {
        let mut copy = module.clone_into(&arena, Entry::All).unwrap();
        let done = catch_unwind(AssertUnwindSafe(|| copy.run(pass).and_then(|_| copy.verify())));
        let mut done = done.unwrap_or_else(|_| panic!("seed {seed}, {}:\n{text}", pass.name()));
        if pass == Pass::Optimize {
            let mut words = vec![0; 1 << 14];
            done = done
                .and_then(|()| copy.write_spirv(&mut words))
                .and_then(|count| Module::read_spirv(&arena, &words[..count], Entry::All).map(|_| ()));
        }
        done.unwrap_or_else(|error| panic!("seed {seed}, {}: {error}\n{text}", pass.name()));
    }
}

#[test]
fn whatever_finishes_survives_every_pass() {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().expect(name));
    let (first, count, mut lines) = (setting("TEPUI_SEED", 0), 20 * setting("TEPUI_EFFORT", 1), 0);
    for seed in first..first + count {
        let arena = Arena::on_heap();
        let (calls, module) = play(&arena, None, &mut Random(seed), 100);
        check(&module, seed);
        lines += printed(&module).lines().count() as u64;
        check(&play(&arena, Some(&calls), &mut Random(!seed), 8).1, seed);
    }
    assert!(lines > count * 50, "the modules are too small to tell: {lines} lines");
}
