use core::mem::MaybeUninit;
use std::vec;

use super::*;
use crate::error::{ErrorKind, Result};
use crate::testing::{Rng, seeds};

/// Makes, grows and drops vectors at both ends in any order, checking that none overwrites another.
fn churn(arena: &Arena, seed: u64) -> Result {
    let mut rng = Rng(seed);
    let mut live: std::vec::Vec<(Vec<u32>, u32)> = vec![];
    for mark in 0..300 {
        let at = rng.below(live.len().max(1));
        match rng.below(4) {
            0 if !live.is_empty() => drop(live.swap_remove(at)),
            1 if !live.is_empty() => {
                let (vec, mark) = &mut live[at];
                vec.resize(vec.len() + rng.below(500), *mark)?;
            }
            _ => live.push((Vec::filled(rng.pick(&[arena.ir(), arena.scratch()]), rng.below(2000), mark)?, mark)),
        }
    }
    assert!(live.iter().all(|(vec, mark)| vec.iter().all(|item| item == mark)));
    Ok(())
}

#[test]
fn dropping_everything_returns_everything() {
    for seed in seeds(20) {
        let arena = Arena::on_heap();
        churn(&arena, seed).unwrap();
        let peak = arena.peak();
        churn(&arena, seed).unwrap();
        assert_eq!(arena.peak(), peak);
    }
}

#[test]
fn the_peak_is_what_a_buffer_or_a_limit_needs() {
    for seed in seeds(20) {
        let heap = Arena::on_heap();
        churn(&heap, seed).unwrap();
        let mut buffer = vec![MaybeUninit::uninit(); heap.peak() + 96];
        let start = seed as usize % 16;
        churn(&Arena::in_buffer(&mut buffer[start..][..heap.peak() + 80]), seed).unwrap();
        churn(&Arena::on_heap_up_to(heap.peak()), seed).unwrap();
        for small in [Arena::in_buffer(&mut buffer[..heap.peak()]), Arena::on_heap_up_to(heap.peak() - 1)] {
            assert_eq!(churn(&small, seed).unwrap_err().kind(), ErrorKind::OutOfMemory);
        }
    }
}

#[test]
fn impossible_sizes_are_out_of_memory() {
    for arena in [Arena::on_heap(), Arena::in_buffer(&mut [])] {
        assert!(Vec::<u64>::with_capacity(arena.ir(), usize::MAX / 2).is_err());
    }
}

#[test]
fn a_stack_does_not_grow() {
    let arena = Arena::on_heap();
    let mut stack = Stack::new(arena.scratch(), 1).unwrap();
    stack.push(1).unwrap();
    assert_eq!(stack.push(2).unwrap_err().kind(), ErrorKind::Internal);
}

#[test]
fn a_map_keeps_the_last_value_of_each_key() {
    let arena = Arena::on_heap();
    let mut map = Map::new(arena.scratch());
    for n in 0..2000 {
        map.insert([n % 1000, 7], n).unwrap();
    }
    assert!((0..1000).all(|n| map.get([n, 7]) == Some(n + 1000) && map.get([n, 8]).is_none()));
}

#[test]
fn sorts() {
    for seed in seeds(50) {
        let mut rng = Rng(seed);
        let mut items: std::vec::Vec<usize> = (0..seed % 50).map(|_| rng.below(30)).collect();
        let mut expected = items.clone();
        expected.sort();
        sort_by_key(&mut items, |&item| item);
        assert_eq!(items, expected);
    }
}
