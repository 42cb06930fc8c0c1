use std::vec;
use std::vec::Vec;

use super::checker::check;
use super::{Step, plan};
use crate::error::ErrorKind;
use crate::graph::testing::{Hinted, Lists, SHAPES};
use crate::graph::{Block, Cfg};
use crate::mem::{Arena, Handle};
use crate::testing::{Rng, seeds};

fn steps_of(cfg: &impl Cfg) -> Vec<Step> {
    let arena = Arena::on_heap();
    plan(cfg, arena.scratch()).unwrap().to_vec()
}

fn has_selector(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Set(..)))
}

/// The first step of the innermost loop around each block.
fn loops_of(graph: &Lists, steps: &[Step]) -> Vec<Option<usize>> {
    check(graph, steps).innermost_loops
}

/// Blocks are numbered as a breadth-first search finds them, so each graph comes up once, whatever its numbering.
#[test]
fn every_graph_of_up_to_five_blocks_keeps_its_traces() {
    let arena = Arena::on_heap();
    let (mut work, mut count) = (vec![(Vec::<Vec<usize>>::new(), 1)], 0);
    while let Some((lists, found)) = work.pop() {
        if lists.len() == found {
            let graph = Lists(lists);
            check(&graph, &plan(&graph, arena.scratch()).unwrap());
            count += 1;
            continue;
        }
        let mut add = |successors: Vec<usize>, found| work.push(([&lists[..], &[successors]].concat(), found));
        add(vec![], found);
        for first in 0..5.min(found + 1) {
            let found = found.max(first + 1);
            add(vec![first], found);
            (0..5.min(found + 1)).for_each(|second| add(vec![first, second], found.max(second + 1)));
        }
    }
    assert_eq!(count, 362_568);
}

#[test]
fn random_graphs_keep_their_traces_whatever_the_hints() {
    for seed in seeds(6000) {
        let rng = &mut Rng(seed);
        let count = 2 + rng.below(if seed % 50 < 2 { 1500 } else { 40 });
        let reach = rng.pick(&[2, 3, 8, 50]);
        let graph = if seed % 2 == 0 { Lists::random(rng, count) } else { Lists::random_chain(rng, count, reach) };
        check(&graph, &steps_of(&graph));
        let merges = (0..count).map(|block| Some(block + rng.below(reach + 4)).filter(|_| rng.below(4) > 0)).collect();
        let hinted = Hinted { graph, merges };
        check(&hinted.graph, &steps_of(&hinted));
    }
}

#[test]
fn block_numbers_do_not_matter() {
    for seed in seeds(500) {
        let rng = &mut Rng(seed);
        let graph = Lists::random_chain(rng, 30, 4);
        let mut names: Vec<usize> = (0..30).collect();
        (2..30).for_each(|index| names.swap(index, 1 + rng.below(index)));
        let mut renamed = Lists(vec![vec![]; 30]);
        for (block, successors) in graph.0.iter().enumerate() {
            renamed.0[names[block]] = successors.iter().map(|&it| names[it]).collect();
        }
        let name = |block: Block| Block::new(names[block.index()]);
        let expected = steps_of(&graph).into_iter().map(|step| match step {
            Step::Block(block) => Step::Block(name(block)),
            Step::Branch(block) => Step::Branch(name(block)),
            Step::Switch(block) => Step::Switch(name(block)),
            Step::Edge { block, index } => Step::Edge { block: name(block), index },
            other => other,
        });
        assert_eq!(expected.collect::<Vec<_>>(), steps_of(&renamed));
    }
}

/// Sends edges past a random half of the blocks that only jump, as an optimizer does with empty ones.
fn skip_empty_blocks(graph: &mut Lists, rng: &mut Rng) {
    for block in 1..graph.0.len() {
        if let [target] = graph.0[block][..]
            && rng.below(2) == 0
        {
            graph.0.iter_mut().flatten().filter(|it| **it == block).for_each(|it| *it = target);
        }
    }
}

#[test]
fn few_properly_nested_graphs_get_a_selector() {
    let mut counts = [0; 3];
    for seed in seeds(4000) {
        let rng = &mut Rng(seed);
        let mut program = Hinted::nested(rng, 1 + seed as usize % 20);
        for (kind, count) in counts.iter_mut().enumerate() {
            if kind == 2 {
                skip_empty_blocks(&mut program.graph, rng);
            }
            let steps = if kind == 0 { steps_of(&program) } else { steps_of(&program.graph) };
            check(&program.graph, &steps);
            *count += u64::from(has_selector(&steps));
        }
    }
    assert!(counts.iter().all(|count| count * 100 <= seeds(4000).end), "{counts:?}");
}

#[test]
fn a_hint_keeps_a_break_path_in_its_loop() {
    // loop { 1; if c { 2; 3; break } } 4
    let graph = Lists(vec![vec![1], vec![2, 1], vec![3], vec![4], vec![]]);
    let inside = |merge| {
        let hinted = Hinted { graph: Lists(graph.0.clone()), merges: vec![None, merge, None, None, None] };
        loops_of(&graph, &steps_of(&hinted)).iter().map(Option::is_some).collect::<Vec<_>>()
    };
    assert_eq!(inside(Some(4)), [false, true, true, true, false]);
    assert_eq!(inside(Some(3)), [false, true, true, false, false]);
    for nonsense in [None, Some(0), Some(1), Some(99)] {
        assert_eq!(inside(nonsense), [false, true, false, false, false]);
    }
}

#[test]
fn the_code_after_a_loop_with_early_returns_follows_it() {
    // while 1 { if 2 || 3 { 4; return } 5 } 6; 7
    let graph = Lists(vec![vec![1], vec![2, 6], vec![4, 3], vec![4, 5], vec![], vec![1], vec![7], vec![]]);
    let steps = steps_of(&graph);
    assert!(!has_selector(&steps));
    assert_eq!(loops_of(&graph, &steps)[6], None);
}

#[test]
fn early_exits_and_loops_in_a_row_do_not_nest() {
    const COUNT: usize = 3000;
    let chain = |successors: fn(usize) -> Vec<usize>| {
        let graph = Lists((0..=COUNT).map(|block| if block < COUNT { successors(block) } else { vec![] }).collect());
        check(&graph, &steps_of(&graph)).depth
    };
    assert_eq!(chain(|block| if block % 2 == 0 { vec![block + 1, block + 2] } else { vec![] }), 1);
    assert_eq!(chain(|block| vec![block, block + 1]), 2);
    assert!(chain(|block| vec![COUNT, block + 1]) <= 40);
    assert!(chain(|block| vec![COUNT, block, block + 1]) <= 60);
    assert!(chain(|block| if block < COUNT / 2 { vec![COUNT - block, block + 1] } else { vec![block + 1] }) <= 60);
}

#[test]
fn plans_of_the_five_shapes_stay_small_and_shallow() {
    for shape in SHAPES {
        for count in [1000, 10_000] {
            let graph = Lists::shaped(shape, &mut Rng(1), count);
            let arena = Arena::on_heap();
            let steps = plan(&graph, arena.scratch()).unwrap();
            let checked = check(&graph, &steps);
            assert!(steps.len() <= 16 * count && arena.peak() <= 1000 * count, "{shape}");
            assert!(shape == "nest" || (checked.depth <= 60 && checked.tests_run <= 40 * count), "{shape}");
        }
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let graph = Lists::shaped("local", &mut Rng(1), 30);
    let fits = |&limit: &usize| match plan(&graph, Arena::on_heap_up_to(limit).scratch()) {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::OutOfMemory && panic!("{error}"),
    };
    assert!((0..1 << 16).step_by(16).find(fits) > Some(1000));
}
