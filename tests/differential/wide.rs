//! Random 64-bit arithmetic on values at the edges of 32 bits, where `narrow` must tell what fits from what does not.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::choices::Choices;
use crate::common::computing;
use crate::program::INVOCATIONS;

const EDGES: &[i64] = &[0, 0, 0, 1, 5, -1, -4, 31, 1 << 16, (1 << 31) - 4, -(1 << 31), -(1 << 31) - 2, (1 << 32) - 4];
const ANY_OPERANDS: &[&str] = &["iadd", "iadd", "isub", "imul", "and", "or", "xor", "umin", "umax", "smin", "smax"];
const TESTS: &[&str] = &["ieq", "ine", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

struct Writer {
    choices: Choices,
    text: String,
    count: u32,
    /// `x2` where the program works on vectors.
    lanes: &'static str,
    /// The 64-bit values in scope.
    values: Vec<String>,
}

/// A compute shader as text IR.
pub fn generate(seed: u64) -> String {
    let mut choices = Choices::new(seed, &BTreeSet::new());
    let lanes = choices.pick(&["", "", "x2"]);
    let mut writer = Writer { choices, text: String::new(), count: 0, lanes, values: Vec::new() };
    (0..3).for_each(|_| writer.leaf());
    writer.steps(4);
    writer.counted_loop();
    writer.steps(4);
    let digest = (0..3).fold("%word".to_owned(), |digest, _| writer.observe(&digest));
    computing(INVOCATIONS as usize, "", &format!("{}%result: u32 = copy {digest}", writer.text))
}

impl Writer {
    fn emit(&mut self, ty: &str, instruction: &str) -> String {
        self.count += 1;
        writeln!(self.text, "%v{}: {ty} = {instruction}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn each(&mut self, scalar: &str, instruction: &str) -> String {
        self.emit(&format!("{scalar}{}", self.lanes), instruction)
    }

    fn constant(&self, bits: i64) -> String {
        if self.lanes.is_empty() { format!("u64({})", bits as u64) } else { format!("u64x2({0}, {0})", bits as u64) }
    }

    fn any(&mut self) -> String {
        let (edge, count) = (self.choices.pick(EDGES), self.values.len() as u32);
        let place = self.choices.below(count).max(self.choices.below(count));
        if self.choices.one_in(6) { self.constant(edge) } else { self.values[place as usize].clone() }
    }

    /// A few bits of the input or all of them, moved to an edge. The components of a vector have different ranges.
    fn leaf(&mut self) {
        let [first, second] = [(); 2].map(|()| {
            let (mask, edge) = (self.choices.pick(&[3, 3, 7, 7, 0xFFFF, u32::MAX]), self.choices.pick(EDGES));
            let bits = self.emit("u32", &format!("and %word, u32({mask})"));
            let extension = self.choices.pick(&["uconvert", "sconvert"]);
            let bits = if self.choices.one_in(5) { self.emit("u16", &format!("uconvert {bits}")) } else { bits };
            let wide = self.emit("u64", &format!("{extension} {bits}"));
            if edge == 0 { wide } else { self.emit("u64", &format!("iadd {wide}, u64({})", edge as u64)) }
        });
        let leaf =
            if self.lanes.is_empty() { first } else { self.each("u64", &format!("construct {first}, {second}")) };
        self.values.push(leaf);
    }

    fn steps(&mut self, count: u32) {
        for _ in 0..count {
            let instruction = self.instruction();
            let value = self.each("u64", &instruction);
            self.values.push(value);
        }
    }

    fn instruction(&mut self) -> String {
        let (a, b) = (self.any(), self.any());
        match self.choices.below(10) {
            0 => format!("{} {a}", self.choices.pick(&["ineg", "not", "sabs", "copy"])),
            1 => {
                let mask = self.choices.pick(&[3, 31, 33, 63]);
                let count = self.each("u64", &format!("and {b}, {}", self.constant(mask)));
                format!("{} {a}, {count}", self.choices.pick(&["shl", "ushr", "sshr"]))
            }
            2 => {
                // Neither a division by zero nor the least 64-bit integer over -1 is defined.
                let dividend = self.each("u64", &format!("smax {a}, {}", self.constant(i64::MIN + 1)));
                let divisor = self.each("u64", &format!("or {b}, {}", self.constant(1)));
                format!("{} {dividend}, {divisor}", self.choices.pick(&["udiv", "umod", "sdiv", "srem", "smod"]))
            }
            3 | 4 => format!("select {}, {}, {}", self.test(&a, &b), self.any(), self.any()),
            5 => {
                let (op, order) = self.choices.pick(&[("uclamp", "umax"), ("sclamp", "smax")]);
                let (high, value) = (self.each("u64", &format!("{order} {a}, {b}")), self.any());
                format!("{op} {value}, {a}, {high}")
            }
            6 => {
                let op = self.choices.pick(&["s_to_f", "u_to_f"]);
                let float = self.each("f64", &format!("{op} {a}"));
                let (low, op) = self.choices.pick(&[(0, "f_to_u"), (0, "f_to_s"), (-(1 << 40), "f_to_s")]);
                let [low, high] =
                    [low, 1 << 40].map(|bound| self.each("f64", &format!("s_to_f {}", self.constant(bound))));
                format!("{op} {}", self.each("f64", &format!("nclamp {float}, {low}, {high}")))
            }
            7 => {
                let op = self.choices.pick(ANY_OPERANDS);
                format!("bitcast {}", self.each("i64", &format!("{op} {a}, {b}")))
            }
            _ => format!("{} {a}, {b}", self.choices.pick(ANY_OPERANDS)),
        }
    }

    fn test(&mut self, a: &str, b: &str) -> String {
        let op = self.choices.pick(TESTS);
        self.each("bool", &format!("{op} {a}, {b}"))
    }

    /// Its counter may cross an edge, and it carries one more value.
    fn counted_loop(&mut self) {
        let (start, trips) = (self.choices.pick(EDGES), i64::from(self.choices.below(6)));
        let (first, ty) = (self.any(), format!("u64{}", self.lanes));
        let (start, end) = (start as u64, (start + trips) as u64);
        writeln!(
            self.text,
            "jump head(u64({start}), {first})\nhead(%i: u64, %carried: {ty}): !merge exit continue body
            %more: bool = slt %i, u64({end})\nbranch %more, body, exit\nbody:\n%next: u64 = iadd %i, u64(1)"
        )
        .unwrap();
        self.values.push("%carried".into());
        self.values.extend(self.lanes.is_empty().then(|| "%i".into()));
        let outside = self.values.len();
        self.steps(2);
        writeln!(self.text, "jump head(%next, {})\nexit:", self.values[outside + 1]).unwrap();
        self.values.truncate(outside);
    }

    /// Mixes the low half of a value into the digest, and often the high half too.
    fn observe(&mut self, digest: &str) -> String {
        let mut value = self.any();
        if self.choices.one_in(2) {
            let high = self.each("u64", &format!("ushr {value}, {}", self.constant(32)));
            value = self.each("u64", &format!("iadd {value}, {high}"));
        }
        let mut word = self.each("u32", &format!("uconvert {value}"));
        if !self.lanes.is_empty() {
            let lane = self.choices.below(2);
            word = self.emit("u32", &format!("extract {word}, {lane}"));
        }
        let scaled = self.emit("u32", &format!("imul {digest}, u32(31)"));
        self.emit("u32", &format!("iadd {scaled}, {word}"))
    }
}
