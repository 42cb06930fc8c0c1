//! Answers do not depend on the floating-point mode of the calling thread.
//!
//! It runs on x86-64 and AArch64, whose control registers it knows.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::hint::black_box;

use tepui::{AnalysisOptions, Arena, Bound, Entry, Input, Module, Number, Pass, Trips, ValueRange};

use crate::common::computing;
use crate::{compile, files};

/// The default, the three other roundings, and denormal results and operands as zero.
#[cfg(target_arch = "x86_64")]
const MODES: [u64; 5] = [0x1F80, 0x3F80, 0x5F80, 0x7F80, 0x9FC0];
#[cfg(target_arch = "aarch64")]
const MODES: [u64; 5] = [0, 1 << 22, 2 << 22, 3 << 22, 1 << 24];

fn set_mode(mode: u64) {
    // SAFETY: it changes only how this thread rounds, as a C caller may have, and `in_mode` restores that.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &mode);
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) mode);
    }
}

fn in_mode<T>(mode: u64, work: impl FnOnce() -> T) -> T {
    set_mode(mode);
    let result = black_box(black_box(work)());
    set_mode(MODES[0]);
    result
}

/// Every count and range after `prepare`, and the words after `optimize`.
fn answers(mut module: Module, bounds: &[Bound]) -> (Vec<Trips>, Vec<ValueRange>, Vec<u32>) {
    let (mut trips, mut ranges, mut options) = (Vec::new(), Vec::new(), AnalysisOptions::default());
    options.bounds = bounds;
    module.run(Pass::Prepare).unwrap();
    for function in module.defined_functions() {
        let mut facts = module.facts_with(function, &options).unwrap();
        trips.extend(facts.loops().map(|found| found.unwrap().trips));
        for it in facts.values() {
            ranges.extend(
                (0..it.components.unwrap_or(0)).map(|component| facts.range(it.value, component, None).unwrap()),
            );
        }
    }
    module.run(Pass::Optimize).unwrap();
    let mut words = vec![0; module.write_spirv(&mut []).unwrap()];
    module.write_spirv(&mut words).unwrap();
    (trips, ranges, words)
}

#[test]
fn each_mode_changes_the_arithmetic_of_the_thread() {
    let probe = || [(1.0, 3.0), (-1.0, 3.0), (1e-38f32, 4.0)].map(|(top, bottom)| (black_box(top) / bottom).to_bits());
    let results: std::collections::BTreeSet<_> = MODES.iter().map(|&mode| in_mode(mode, probe)).collect();
    assert_eq!(results.len(), MODES.len());
}

#[test]
fn the_float_cases_have_the_same_answers_in_every_mode() {
    let has_floats = |case: &&std::path::PathBuf| std::fs::read_to_string(case).unwrap().contains("float");
    for case in files("tests/cases").iter().filter(has_floats) {
        let words = compile(case);
        let work = || answers(Module::read_spirv(&Arena::on_heap(), &words, Entry::All).unwrap(), &[]);
        assert!(MODES.iter().all(|&mode| in_mode(mode, work) == work()), "{}", case.display());
    }
}

#[test]
fn each_float_operation_has_the_same_range_in_every_mode() {
    const UNARY: &str =
        "fneg fabs fsign round round_even trunc floor ceil fract sqrt inverse_sqrt exp exp2 log log2 sin cos";
    const BINARY: &str = "fadd fsub fmul fdiv frem fmod fmin fmax nmin nmax step pow";
    const TERNARY: &str = "fma fclamp nclamp fmix smooth_step";
    let limits = [(0.1, 0.7), (1e-40, 3e-39), (1e-310, 1e-308), (-2.3, 3.1), (1.0, 1e30), (-100.7, -87.3)];
    for (ty, other) in [("f16", "f32"), ("f32", "f64"), ("f64", "f32")] {
        let declarations = format!(
            "@Push = OpTypeStruct {ty} {ty} !member 0 Offset 0 !member 1 Offset 8 !Block
            @push: @Push*PushConstant = OpVariable PushConstant"
        );
        let mut body = format!("%both: @Push = load @push\n%a: {ty} = extract %both, 0\n%b: {ty} = extract %both, 1\n");
        let forms = [(UNARY, "%a"), (BINARY, "%a, %b"), (TERNARY, "%a, %b, %b")];
        let all =
            forms.iter().flat_map(|(names, operands)| names.split(' ').map(move |name| format!("{name} {operands}")));
        let all = all.map(|it| (ty, it)).chain([(other, "fconvert %a".into()), (ty, "u_to_f %word".into())]);
        for (number, (ty, instruction)) in all.enumerate() {
            body += &format!(
                "%r{number}: {ty} = {instruction}\n%w{number}: u32 = f_to_s %r{number}\nstore %out, %w{number}\n"
            );
        }
        let text = computing(1, &declarations, &format!("{body}%result: u32 = copy %word"));
        let text =
            text.replace("OpCapability Shader", "OpCapability Shader\nOpCapability Float16\nOpCapability Float64");
        for (first, second) in limits.iter().flat_map(|first| limits.iter().map(move |second| (first, second))) {
            let bound = |offset, &(least, most)| {
                Bound::new(Input::PushConstant(offset), Number::Float(least), Number::Float(most))
            };
            let bounds = [bound(0, first), bound(8, second)];
            let work = || answers(Module::parse(&Arena::on_heap(), text.as_bytes(), Entry::All).unwrap(), &bounds);
            let expected = work();
            assert!(
                expected.1.iter().filter(|range| range.is_finite() && range.float().is_some()).count() > 5
                    || ty == "f16"
            );
            assert!(MODES[1..].iter().all(|&mode| in_mode(mode, work) == expected), "{ty}: {first:?}, {second:?}");
        }
    }
}
