//! Random programs that are dense in control flow, in which uniform and divergent values mix.
//!
//! Each is a graph of gotos over a few variables. Structurizing it gives breaks, continues and early returns.

use std::fmt::Write;

use tepui::{Arena, Entry, Module, Pass};

use crate::common::shader;
use crate::confirm;

const VARIABLES: u64 = 4;
const INVOCATIONS: usize = 12;

struct Generator {
    state: u64,
    text: String,
    values: u32,
    /// One in so many fresh values is divergent.
    odds: u64,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % bound
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn emit(&mut self, ty: &str, instruction: &str) -> String {
        self.values += 1;
        self.line(&format!("%t{}: {ty} = {instruction}", self.values));
        format!("%t{}", self.values)
    }

    fn operand(&mut self) -> String {
        let (odds, variable, small) = (self.odds, self.below(VARIABLES), self.below(5));
        match self.below(5) {
            _ if self.below(odds) == 0 => ["%word", "%lane"][small as usize % 2].into(),
            0 => format!("u32({small})"),
            1 => {
                let pointer = self.emit("u32*StorageBuffer", &format!("access @input, u32(0), u32({small})"));
                self.emit("u32", &format!("load {pointer}"))
            }
            _ => self.emit("u32", &format!("load %v{variable}")),
        }
    }

    fn statement(&mut self) {
        let (left, right, small) = (self.operand(), self.operand(), self.below(7));
        let instruction = match self.below(12) {
            0 => "OpGroupNonUniformIAdd u32(3) Reduce %word".into(),
            1 => "OpGroupNonUniformBroadcastFirst u32(3) %lane".into(),
            2 => {
                let groups = ["Reduce", "InclusiveScan", "ExclusiveScan"];
                format!("OpGroupNonUniformIAdd u32(3) {} {left}", groups[small as usize % 3])
            }
            3 if small == 0 => format!("OpGroupNonUniformShuffle u32(3) %word {left}"),
            3 => format!("{} {left}, u32({small})", ["shl", "ushr", "sshr", "and"][small as usize % 4]),
            4 | 5 => format!("copy u32({small})"),
            6 | 7 => format!("iadd {left}, u32(1)"),
            _ => format!("{} {left}, {right}", ["iadd", "isub", "imul", "xor", "or", "umin", "and"][small as usize]),
        };
        let (value, variable) = (self.emit("u32", &instruction), self.below(VARIABLES));
        self.line(&format!("store %v{variable}, {value}"));
    }

    /// It often lives on in a variable, so that what its test proves is checked too.
    fn selector(&mut self) -> String {
        let (operand, variable) = (self.operand(), self.below(3 * VARIABLES));
        let selector = self.emit("u32", &format!("and {operand}, u32(3)"));
        if variable < VARIABLES {
            self.line(&format!("store %v{variable}, {selector}"));
        }
        selector
    }

    fn condition(&mut self) -> String {
        let (selector, limit) = (self.selector(), 1 + self.below(3));
        self.emit("bool", &format!("ult {selector}, u32({limit})"))
    }

    /// An edge that goes back is taken at most three times.
    fn terminator(&mut self, block: u64, blocks: u64) {
        let near = |this: &mut Self| (block + 1 + this.below(2) + this.below(2) * this.below(blocks)).min(blocks);
        let (next, later, other) = (block + 1, near(self), near(self));
        let line = match self.below(12) {
            0 => format!("jump b{later}"),
            1 => format!("switch {}, default: b{next}, 1: b{later}, 2: b{other}", self.selector()),
            2 => format!("branch {}, b{next}, stop", self.condition()),
            3..=6 => {
                let (count, condition) = (self.emit("u32", &format!("load %fuel{block}")), self.condition());
                let more = self.emit("u32", &format!("iadd {count}, u32(1)"));
                self.line(&format!("store %fuel{block}, {more}"));
                let has_fuel = self.emit("bool", &format!("ult {count}, u32(3)"));
                let repeats = self.emit("bool", &format!("bool_and {condition}, {has_fuel}"));
                format!("branch {repeats}, b{}, b{next}", block - self.below(block + 1).min(self.below(6)))
            }
            _ => format!("branch {}, b{next}, b{later}", self.condition()),
        };
        self.line(&line);
    }

    fn body(&mut self, blocks: u64) {
        let names = (0..VARIABLES).map(|it| format!("v{it}")).chain((0..blocks).map(|it| format!("fuel{it}")));
        names.for_each(|name| self.line(&format!("%{name}: u32*Function = variable Function, u32(0)")));
        self.line("jump b0\nstop:\nreturn");
        for block in 0..blocks {
            self.line(&format!("b{block}:"));
            (0..self.below(3)).for_each(|_| self.statement());
            self.terminator(block, blocks);
        }
        self.line(&format!("b{blocks}:"));
        let mut sum = "u32(0)".to_string();
        for variable in 0..VARIABLES {
            let value = self.emit("u32", &format!("load %v{variable}"));
            let mask = [0xFF, 0xF0, 3, u32::MAX][self.below(4) as usize];
            let part = self.emit("u32", &format!("and {value}, u32({mask})"));
            sum = self.emit("u32", &format!("iadd {sum}, {part}"));
        }
        self.line(&format!("store %out, {sum}\nreturn"));
    }
}

/// How many phis its listing calls uniform, and how many divergent.
fn verdicts(module: &Module) -> [usize; 2] {
    let mut text = String::new();
    module.print_facts(&mut text, &Default::default()).unwrap();
    let phis = || text.lines().filter(|line| line.starts_with("    ; %"));
    ["; uniform", "; divergent"].map(|verdict| phis().filter(|line| line.contains(verdict)).count())
}

#[test]
fn random_graphs_keep_to_their_facts() {
    let effort = std::env::var("TEPUI_EFFORT").map_or(1, |effort| effort.parse().expect("TEPUI_EFFORT is a number"));
    let mut phis = [0; 2];
    for seed in 0..600 * effort {
        let odds = [6, 12, 25][seed as usize % 3];
        let mut generator = Generator { state: seed, text: String::new(), values: 0, odds };
        generator.body(3 + seed % 11);
        let (text, arena) = (shader(&format!("{INVOCATIONS} 1 1"), "", &generator.text), Arena::on_heap());
        let mut module =
            Module::parse(&arena, text.as_bytes(), Entry::All).unwrap_or_else(|why| panic!("{why}\n{text}"));
        for pass in [Pass::VariablesToSsa, Pass::Structurize, Pass::Prepare] {
            module.run(pass).unwrap();
            for subgroup_size in [4, 16] {
                let input = [(); INVOCATIONS].map(|()| generator.below(8) as u32 * 0x2001_0021);
                if let Err(why) = confirm(&module, &input, INVOCATIONS, subgroup_size) {
                    let mut listing = String::new();
                    module.print_facts(&mut listing, &Default::default()).unwrap();
                    panic!("seed {seed}, after {}, on {input:?}: {why}\n{listing}", pass.name());
                }
            }
        }
        verdicts(&module).iter().zip(&mut phis).for_each(|(found, total)| *total += found);
    }
    // An analysis that called everything divergent would pass.
    assert!(phis[0] * 5 > phis[1] && phis[1] * 5 > phis[0], "uniform and divergent phis: {phis:?}");
}
