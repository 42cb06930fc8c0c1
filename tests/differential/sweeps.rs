//! With any amount of memory or work, a pass gives exactly the right words or says what it lacked, and leaves nothing.

use std::collections::BTreeSet;
use std::mem::MaybeUninit;

use tepui::{Arena, Entry, ErrorKind, Module, Pass, PatchOptions};

use crate::program::generate;
use crate::seeds;

/// `None` stands for patching.
type Job = Option<Pass>;

/// Every block of an arena is a multiple of this, so no size between two gives another result.
const GRAIN: usize = 16;

#[test]
fn every_buffer_size_and_pipeline_on_one_shader() {
    let bytes = include_bytes!("../../examples/blur.spv");
    let words: Vec<u32> = bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect();
    for job in [Some(Pass::None), Some(Pass::Structurize), Some(Pass::Prepare), Some(Pass::Optimize), None] {
        sweep(&words, job, |enough| (0..enough).step_by(GRAIN).collect());
    }
}

#[test]
fn some_buffer_sizes_and_every_pass_on_random_programs() {
    for seed in seeds(4 << 32, 4) {
        let words = generate(seed, &BTreeSet::new()).words;
        for job in Pass::ALL.iter().copied().map(Some).chain([None]) {
            // Reading takes the lower half, and is the same for every job.
            sweep(&words, job, |enough| (enough / 2 + seed as usize % 97..enough).step_by(enough / 40).collect());
        }
    }
}

fn run(arena: &Arena, words: &[u32], job: Job) -> tepui::Result<Vec<u32>> {
    let (mut module, mut options) = (Module::read_spirv(arena, words, Entry::All)?, PatchOptions::default());
    (options.clamp_indices, options.loop_bound, options.fuel) = (true, 3, 100);
    let done = match job {
        Some(pass) => module.run(pass).map(drop),
        None => module.patch(&options).map(drop),
    };
    done.inspect_err(|_| assert!(module.verify().is_err(), "{job:?} failed, and yet the module can be used"))?;
    module.run(Pass::Structurize)?;
    let mut out = vec![0; module.write_spirv(&mut [])?];
    module.write_spirv(&mut out).map(|_| out)
}

/// Tries each of the `amounts` below what is enough, first of bytes and then of work.
fn sweep(words: &[u32], job: Job, amounts: impl Fn(usize) -> Vec<usize>) {
    let heap = Arena::on_heap();
    let expected = run(&heap, words, job).unwrap();
    let (bytes, work) = (heap.peak() + 80, heap.work());
    let check = |arena: &Arena, lack, is_enough: bool| {
        match run(arena, words, job) {
            Ok(found) => assert!(found == expected, "{job:?} gives other words"),
            Err(error) => assert!(error.kind() == lack && !is_enough, "{job:?}: {error}"),
        }
        assert_eq!(arena.used(), 0, "{job:?}");
    };
    let mut buffer = vec![MaybeUninit::uninit(); bytes];
    for size in amounts(bytes).into_iter().chain([bytes]) {
        check(&Arena::in_buffer(&mut buffer[..size]), ErrorKind::OutOfMemory, size == bytes);
    }
    // One arena takes all the budgets, so each run also shows that the failure before it did no harm.
    for budget in amounts(work as usize).into_iter().map(|budget| budget as u64).chain([work]) {
        heap.start_work(Some(budget));
        check(&heap, ErrorKind::OutOfWork, budget == work);
        assert!(heap.work() <= budget);
    }
}
