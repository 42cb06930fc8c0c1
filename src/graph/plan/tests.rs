use std::vec;
use std::vec::Vec;

use super::checker::check;
use super::{Options, Step, keeps_dominance, plan};
use crate::error::{ErrorKind, Result};
use crate::graph::testing::{Demanding, Hinted, Lists, SHAPES};
use crate::graph::{Block, Cfg};
use crate::mem::{Arena, Handle};
use crate::testing::{Rng, seeds};

/// What our own pass asks for.
const PLAIN: Options = Options { splits_parallel_edges: false, avoids_switches: false, avoids_continuing: false };

/// Counts through what a driver can ask for.
const fn driver_options(number: u64) -> Options {
    Options { splits_parallel_edges: true, avoids_switches: number & 1 != 0, avoids_continuing: number & 2 != 0 }
}

const ALL_OPTIONS: [Options; 5] = [PLAIN, driver_options(0), driver_options(1), driver_options(2), driver_options(3)];

fn try_plan(cfg: &impl Cfg, options: Options) -> Result<Vec<Step>> {
    Ok(plan(cfg, options, Arena::on_heap().scratch())?.to_vec())
}

fn steps_of(cfg: &impl Cfg) -> Vec<Step> {
    try_plan(cfg, PLAIN).unwrap()
}

fn has_selector(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Set(..)))
}

/// Checks all that is promised of the plan, and returns it with whether it keeps dominance.
fn check_fully(input: &Demanding, options: Options) -> (Vec<Step>, bool) {
    let steps = try_plan(input, options).unwrap();
    let checked = check(&input.graph, options, &steps);
    checked.check_obeys(input);
    let is_kept = keeps_dominance(input, &steps, Arena::on_heap().scratch()).unwrap();
    assert_eq!(is_kept, checked.keeps_dominance(), "{:?}\n{steps:?}", input.graph.0);
    (steps, is_kept)
}

/// Tries random merge and continue blocks, and keeps those that are not refused.
fn demand_at_random(graph: Lists, rng: &mut Rng) -> Demanding {
    let (count, mut input) = (graph.0.len(), Demanding::new(graph));
    for _ in 0..2 * count {
        let header = rng.below(count);
        let before = (input.merges[header], input.continues[header]);
        let mut near = || Some((header + rng.below(8)) % count).filter(|_| rng.below(3) > 0);
        (input.merges[header], input.continues[header]) = (near().or(before.0), near().or(before.1));
        if let Err(error) = try_plan(&input, PLAIN) {
            assert_eq!(error.kind(), ErrorKind::Invalid);
            (input.merges[header], input.continues[header]) = before;
        }
    }
    input
}

/// Blocks are numbered as a breadth-first search finds them, so each graph comes up once, whatever its numbering.
#[test]
fn every_graph_of_up_to_five_blocks_keeps_its_traces() {
    let arena = Arena::on_heap();
    let (mut work, mut count) = (vec![(Vec::<Vec<usize>>::new(), 1)], 0);
    while let Some((lists, found)) = work.pop() {
        if lists.len() == found {
            let graph = Lists(lists);
            for options in
                [PLAIN, driver_options(count)].into_iter().take(if graph.0.len() < 5 || count % 7 == 0 { 2 } else { 1 })
            {
                check(&graph, options, &plan(&graph, options, arena.scratch()).unwrap());
            }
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
        let options = rng.pick(&ALL_OPTIONS);
        check(&graph, options, &try_plan(&graph, options).unwrap());
        let merges = (0..count).map(|block| Some(block + rng.below(reach + 4)).filter(|_| rng.below(4) > 0)).collect();
        let hinted = Hinted { graph, merges };
        check(&hinted.graph, PLAIN, &steps_of(&hinted));
    }
}

#[test]
fn random_demands_are_obeyed_and_repair_is_exact_with_every_option() {
    let mut counts = [0; 2];
    for seed in seeds(1500) {
        let rng = &mut Rng(seed);
        let (count, reach) = (2 + rng.below(16), rng.pick(&[1, 2, 3, 5]));
        let graph = if seed % 3 == 0 { Lists::random(rng, count) } else { Lists::random_chain(rng, count, reach) };
        let input = if seed % 4 == 0 { Demanding::new(graph) } else { demand_at_random(graph, rng) };
        for options in ALL_OPTIONS {
            let (steps, is_kept) = check_fully(&input, options);
            counts[usize::from(is_kept)] += u64::from(has_selector(&steps));
        }
    }
    assert!(counts.iter().all(|&count| count > seeds(1500).end / 2), "{counts:?}");
}

#[test]
fn a_structured_program_is_obeyed_whatever_it_leaves_out() {
    for seed in seeds(1000) {
        let rng = &mut Rng(seed);
        let mut input = Demanding::nested(rng, 1 + seed as usize % 12);
        assert!(!has_selector(&check_fully(&input, PLAIN).0), "{:?}", input.graph.0);
        check_fully(&input, driver_options(seed));
        input.merges.iter_mut().chain(&mut input.continues).for_each(|it| *it = it.filter(|_| rng.below(3) > 0));
        check_fully(&input, rng.pick(&ALL_OPTIONS));
    }
}

#[test]
fn a_continue_construct_may_hold_anything() {
    // loop { 1; if c break; } continuing { 2; loop { 3; if c continue outer; 4; if c break outer; 5 }; 6 } 7
    let successors = [&[1][..], &[2, 7], &[3], &[1, 4], &[7, 5], &[3, 6], &[1], &[]];
    let mut input = Demanding::new(Lists(successors.map(Vec::from).into()));
    (input.merges[1], input.continues[1]) = (Some(7), Some(2));
    ALL_OPTIONS.into_iter().for_each(|options| drop(check_fully(&input, options)));
}

#[test]
fn given_ifs_nest_as_deep_as_they_are() {
    const DEPTH: usize = 100;
    let successors = |block| if block < DEPTH { vec![block + 1, 2 * DEPTH - block] } else { vec![block + 1] };
    let mut input = Demanding::new(Lists((0..2 * DEPTH).map(successors).chain([vec![]]).collect()));
    (0..DEPTH).for_each(|header| input.merges[header] = Some(2 * DEPTH - header));
    let (steps, _) = check_fully(&input, PLAIN);
    assert!(!has_selector(&steps) && super::depth(&steps) == DEPTH);
}

#[test]
fn a_refusal_names_the_header_and_the_cause() {
    // 0; loop { 1; if c { 2; if c continue }; 3; if c { 4; break } } 5
    let successors = [&[1][..], &[2, 3], &[1, 3], &[1, 4], &[5], &[]];
    let refusal = |merges: &[(usize, usize)], latch| {
        let mut input = Demanding::new(Lists(successors.map(Vec::from).into()));
        merges.iter().for_each(|&(header, merge)| input.merges[header] = Some(merge));
        input.continues[1] = latch;
        std::format!("{}", try_plan(&input, PLAIN).unwrap_err())
    };
    assert!(refusal(&[(2, 3)], None).starts_with("the merge block of block 2 can be entered from outside"));
    assert!(refusal(&[(1, 5), (3, 5)], None).contains("block 3 can be entered from outside its construct, or another"));
    assert_eq!(refusal(&[(1, 3)], None), "the merge block of block 1 lies in its loop");
    assert!(refusal(&[], Some(0)).starts_with("the continue block of block 1 can be entered from outside"));
    assert_eq!(refusal(&[], Some(3)), "a back edge to block 1 bypasses its continue block");

    let mut input = Demanding::new(Lists(vec![vec![1, 2], vec![0, 2], vec![3], vec![]]));
    (input.merges[0], input.continues[0]) = (Some(3), Some(1));
    assert!(std::format!("{}", try_plan(&input, PLAIN).unwrap_err()).contains("block 0 leads back into the body"));
}

#[test]
fn block_numbers_do_not_matter() {
    for seed in seeds(300) {
        let rng = &mut Rng(seed);
        let graph = Lists::random_chain(rng, 30, 4);
        let input = if seed % 4 == 0 { demand_at_random(graph, rng) } else { Demanding::new(graph) };
        let mut names: Vec<usize> = (0..30).collect();
        (2..30).for_each(|index| names.swap(index, 1 + rng.below(index)));
        let mut renamed = Demanding::new(Lists(vec![vec![]; 30]));
        for (block, &name) in names.iter().enumerate() {
            renamed.graph.0[name] = input.graph.0[block].iter().map(|&it| names[it]).collect();
            renamed.merges[name] = input.merges[block].map(|it| names[it]);
            renamed.continues[name] = input.continues[block].map(|it| names[it]);
        }
        let (name, options) = (|block: Block| Block::new(names[block.index()]), rng.pick(&ALL_OPTIONS));
        let expected = try_plan(&input, options).unwrap().into_iter().map(|step| match step {
            Step::Block(block) => Step::Block(name(block)),
            Step::Branch(block) => Step::Branch(name(block)),
            Step::Switch(block) => Step::Switch(name(block)),
            Step::Case { block, index } => Step::Case { block: name(block), index },
            Step::Edge { block, index } => Step::Edge { block: name(block), index },
            other => other,
        });
        assert_eq!(Ok(expected.collect()), try_plan(&renamed, options));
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
            check(&program.graph, PLAIN, &steps);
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
        check(&graph, PLAIN, &steps_of(&hinted)).in_loops()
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
    assert!(!check(&graph, PLAIN, &steps).in_loops()[6]);
}

#[test]
fn early_exits_and_loops_in_a_row_do_not_nest() {
    const COUNT: usize = 3000;
    let chain = |successors: fn(usize) -> Vec<usize>| {
        let graph = Lists((0..=COUNT).map(|block| if block < COUNT { successors(block) } else { vec![] }).collect());
        check(&graph, PLAIN, &steps_of(&graph)).depth
    };
    assert_eq!(chain(|block| if block % 2 == 0 { vec![block + 1, block + 2] } else { vec![] }), 1);
    assert_eq!(chain(|block| vec![block, block + 1]), 2);
    assert!(chain(|block| vec![COUNT, block + 1]) <= 40);
    assert!(chain(|block| vec![COUNT, block, block + 1]) <= 60);
    assert!(chain(|block| if block < COUNT / 2 { vec![COUNT - block, block + 1] } else { vec![block + 1] }) <= 60);
}

#[test]
fn a_wide_switch_becomes_a_shallow_chain() {
    const COUNT: usize = 1000;
    let cases = (1..=COUNT).map(|_| vec![COUNT + 1]);
    let graph = Lists([(1..=COUNT).collect()].into_iter().chain(cases).chain([vec![]]).collect());
    assert!(check(&graph, driver_options(1), &try_plan(&graph, driver_options(1)).unwrap()).depth <= 40);
}

#[test]
fn plans_of_the_five_shapes_stay_small_and_shallow() {
    for shape in SHAPES {
        for (count, options) in [(1000, PLAIN), (10_000, PLAIN), (10_000, driver_options(3))] {
            let graph = Lists::shaped(shape, &mut Rng(1), count);
            let arena = Arena::on_heap();
            let steps = plan(&graph, options, arena.scratch()).unwrap();
            let checked = check(&graph, options, &steps);
            assert!(steps.len() <= 16 * count && arena.peak() <= 1000 * count, "{shape}");
            assert!(shape == "nest" || (checked.depth <= 60 && checked.tests_run <= 40 * count), "{shape}");
        }
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let graph = Lists::shaped("local", &mut Rng(1), 30);
    let fits = |&limit: &usize| match plan(&graph, PLAIN, Arena::on_heap_up_to(limit).scratch()) {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::OutOfMemory && panic!("{error}"),
    };
    assert!((0..1 << 16).step_by(16).find(fits) > Some(1000));
}
