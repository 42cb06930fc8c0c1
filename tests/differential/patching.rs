//! Patching random programs: a tame one must give the same output, and one that is made wild must become defined.
//!
//! The strict interpreter is the judge. It fails on an index out of range, on `OpUnreachable`, on a branch, an address
//! or an output that rests on an undefined value, and on a run that does not end.

use std::collections::BTreeSet;
use std::path::Path;

use spirv::{GlslStd450Op as Glsl, Op};
use tepui::{Arena, Module, PatchOptions, PatchReport};

use crate::choices::Choices;
use crate::program::{Program, Style, generate};
use crate::{Output, RUNS, inputs, outputs, print, read, seeds, shrink};

#[test]
fn tame_programs_keep_their_meaning() {
    for seed in seeds(2 << 32, 60) {
        let failure = |program: &Program| {
            let expected = outputs(&read(&Arena::on_heap(), &program.words)?, seed, RUNS)?;
            // Far more trips than any program makes, but fewer than a loop of unknown count may be proved to.
            let (words, found, _) = patched(&program.words, seed, 100_000)?;
            keep(program, "tame", seed, &words);
            if found == expected { Ok(()) } else { Err(format!("the outputs are {found:?}, not {expected:?}")) }
        };
        require(seed, failure, |program| program.words.clone());
    }
}

#[test]
fn wild_programs_become_defined() {
    let (mut tried, mut were_undefined, mut total) = (0, 0, PatchReport::default());
    for seed in seeds(3 << 32, 100) {
        let failure = |program: &Program| patched(&wild(program, seed), seed, 1 + seed as u32 % 6);
        let (program, (words, _, report)) = require(seed, failure, |program| wild(program, seed));
        keep(&program, "wild", seed, &words);
        were_undefined += u32::from(is_undefined(&wild(&program, seed), seed));
        tried += 1;
        total.loops_guarded += report.loops_guarded;
        total.loops_proved += report.loops_proved;
        total.indices_clamped += report.indices_clamped;
        total.indices_proved += report.indices_proved;
    }
    // The programs need their guards, and there are proofs to get wrong.
    assert!(2 * were_undefined > tried, "only {were_undefined} of {tried} were undefined");
    let least = [total.loops_guarded, total.loops_proved, total.indices_clamped, total.indices_proved];
    assert!(least.iter().all(|&count| 4 * count > tried), "{total:?}");
}

/// Panics with a shrunk program unless `run` passes.
fn require<T>(
    seed: u64,
    run: impl Fn(&Program) -> Result<T, String>,
    words: impl Fn(&Program) -> Vec<u32>,
) -> (Program, T) {
    let program = generate(seed, &BTreeSet::new());
    let Ok(done) = run(&program) else {
        let small = shrink(seed, |program| run(program).is_err());
        let text = read(&Arena::on_heap(), &words(&small)).and_then(|module| print(&module));
        panic!("seed {seed}: {}\n{}", run(&small).err().unwrap(), text.unwrap_or_else(|why| why));
    };
    (program, done)
}

/// The patched words, and what they give. The seed chooses between a bound, fuel and both.
fn patched(words: &[u32], seed: u64, bound: u32) -> Result<(Vec<u32>, Vec<Output>, PatchReport), String> {
    let (arena, mut options) = (Arena::on_heap(), PatchOptions::default());
    options.clamp_indices = true;
    (options.loop_bound, options.fuel) = [(bound, 0), (0, 3 * bound), (bound, 5 * bound)][(seed / 6 % 3) as usize];
    let mut module = read(&arena, words)?;
    let write = |module: &Module, report| {
        let mut words = vec![0; module.verify().and_then(|()| module.write_spirv(&mut []))?];
        module.write_spirv(&mut words).map(|_| (words, report))
    };
    let (words, report) =
        module.patch(&options).and_then(|it| write(&module, it)).map_err(|error| error.to_string())?;
    let found = outputs(&read(&arena, &words)?, seed, RUNS)?;
    Ok((words, found, report))
}

fn is_undefined(words: &[u32], seed: u64) -> bool {
    let (arena, mut options) = (Arena::on_heap(), tepui::RunOptions::default());
    (options.is_strict, options.step_limit) = (true, 1_000_000);
    let (module, mut input, mut output) = (read(&arena, words).unwrap(), inputs(seed)[0], Output::default());
    module.interpret([tepui::Buffer::new(0, 0, &mut input), tepui::Buffer::new(0, 1, &mut output)], &options).is_err()
}

/// What the instructions so far have declared.
#[derive(Default)]
struct Seen {
    word_type: u32,
    /// The types that any integer may index, the pointers to those, and their variables.
    indexable: BTreeSet<u32>,
    locals: BTreeSet<u32>,
    /// The words that the block at hand has computed.
    words: Vec<u32>,
}

impl Seen {
    fn note(&mut self, op: Op, words: &[u32]) {
        match op {
            Op::TypeInt if words[2..] == [32, 0] => self.word_type = words[1],
            Op::TypeArray | Op::TypeMatrix | Op::TypeVector => self.indexable.extend([words[1]]),
            Op::TypePointer if self.indexable.contains(&words[3]) => self.indexable.extend([words[1]]),
            Op::Variable => {
                self.indexable.extend(self.indexable.contains(&words[1]).then_some(words[2]));
                self.locals.extend((words[3] == spirv::StorageClass::Function as u32).then_some(words[2]));
            }
            Op::Label => self.words.clear(),
            Op::Phi | Op::Load | Op::IAdd | Op::BitwiseAnd | Op::UMod | Op::Select | Op::ExtInst | Op::ConvertFToU => {
                self.words.extend((words[1] == self.word_type).then_some(words[2]));
            }
            _ => {}
        }
    }
}

/// Undoes some of what keeps a program defined: its indices, masks, tests, counters, fuel, first stores and returns.
/// Every type stays as it is, so the program stays valid.
fn wild(program: &Program, seed: u64) -> Vec<u32> {
    let (mut words, mut rest) = (program.words[..5].to_vec(), &program.words[5..]);
    let (mut choices, mut seen) = (Choices::new(!seed, &BTreeSet::new()), Seen::default());
    let odds = choices.pick(&[2, 4, 8]);
    while let Some((own, after)) = rest.first().map(|first| rest.split_at(*first as usize >> 16)) {
        let (mut own, op) = (own.to_vec(), Op::from_u32(own[0] & 0xFFFF).unwrap());
        rest = after;
        seen.note(op, &own);
        if op == Op::AccessChain && seen.indexable.contains(&own[3]) && !seen.words.is_empty() && choices.one_in(2) {
            own[4] = choices.pick(&seen.words);
        }
        let (new, length) = match op {
            _ if !choices.one_in(odds) => (op, own.len()),
            Op::BitwiseAnd | Op::UMod => (choices.pick(&[Op::IAdd, Op::BitwiseXor, Op::ShiftLeftLogical]), 5),
            Op::BitwiseOr => (choices.pick(&[Op::BitwiseAnd, Op::SDiv, Op::SMod, Op::SRem]), 5),
            Op::IAdd | Op::ISub => (choices.pick(&[Op::IAdd, Op::ISub, Op::IMul]), 5),
            Op::ULessThan | Op::SLessThan | Op::SGreaterThan => {
                (choices.pick(&[Op::INotEqual, Op::ULessThanEqual, Op::SLessThan, Op::UGreaterThanEqual]), 5)
            }
            Op::ExtInst if own[4] == Glsl::UMin as u32 => {
                own[4] = choices.pick(&[Glsl::UMax, Glsl::SMin]) as u32;
                (op, own.len())
            }
            Op::Select | Op::IMul | Op::BitwiseXor => (Op::Undef, 3),
            Op::Variable => (op, 4),
            Op::Store if seen.locals.contains(&own[1]) => continue,
            Op::Return | Op::ReturnValue if choices.one_in(2) => (Op::Unreachable, 1),
            _ => (op, own.len()),
        };
        crate::assembler::encode(&mut words, new, &own[1..length]);
    }
    words
}

/// Leaves a patched compute shader for `tools/check patched-programs`.
fn keep(program: &Program, kind: &str, seed: u64, words: &[u32]) {
    let Some(folder) = std::env::var_os("TEPUI_KEEP_PATCHED") else { return };
    if program.style == Style::Fragment {
        return;
    }
    let path = Path::new(&folder).join(format!("{kind}-{seed}"));
    let header = format!("// input: {}\n", inputs(seed)[0].map(|word| word.to_string()).join(" "));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(path.with_extension("txt"), header).unwrap();
    std::fs::write(path.with_extension("spv"), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
        .unwrap();
}
