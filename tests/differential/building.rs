//! The public builder and reader, on random programs: a copy made through them is the same module, and constructs that
//! are added at any cursor change nothing.

use std::collections::{BTreeSet, HashMap};

use spirv::Op;
use tepui::{Arena, Builder, Cursor, Entry, Event, EventKind, Module, Pass, View, Word};

use super::{Choices, RUNS, generate, gives, outputs, print, read, seeds};

const STAGES: [Pass; 4] = [Pass::None, Pass::Structurize, Pass::Prepare, Pass::Optimize];

#[test]
fn a_copy_through_the_reader_and_the_builder_is_the_same_module() {
    for seed in seeds(2 << 32, 30) {
        let arena = Arena::on_heap();
        let words = generate(seed, &BTreeSet::new()).words;
        let mut module = read(&arena, &words).unwrap();
        let expected = outputs(&module, seed, RUNS).unwrap();
        for pass in STAGES {
            module.run(pass).unwrap();
            let copy = rebuilt(&arena, &module, words[1]).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            gives(&copy, seed, &expected).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
            assert_eq!(outline(&copy), outline(&module), "seed {seed}");
        }
    }
}

#[test]
fn constructs_added_at_any_cursor_keep_the_meaning_and_the_structure() {
    for seed in seeds(3 << 32, 60) {
        let (arena, mut choices) = (Arena::on_heap(), Choices::new(!seed, &BTreeSet::new()));
        let mut module = read(&arena, &generate(seed, &BTreeSet::new()).words).unwrap();
        let expected = outputs(&module, seed, RUNS).unwrap();
        module.run(choices.pick(&STAGES)).unwrap();
        let structured = |module: &Module| -> Vec<bool> {
            let view = module.view(None).unwrap();
            functions(module).iter().map(|&function| view.item(function).unwrap().is_structured).collect()
        };
        let (before, text) = (structured(&module), print(&module).unwrap());
        let mut module = padded(module, &mut choices).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        assert!(before.iter().zip(structured(&module)).all(|(&was, is)| is || !was), "seed {seed}");
        for pass in [Pass::None, choices.pick(Pass::ALL), Pass::Optimize] {
            module.run(pass).and_then(|_| module.verify()).unwrap();
            gives(&module, seed, &expected).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        }
    }
}

/// The stack of constructs that a back end would keep agrees with the events.
#[test]
fn constructs_nest_and_edges_keep_to_them() {
    for seed in seeds(4 << 32, 60) {
        let arena = Arena::on_heap();
        let mut module = read(&arena, &generate(seed, &BTreeSet::new()).words).unwrap();
        module.run(STAGES[1 + seed as usize % 3]).unwrap();
        for function in functions(&module) {
            let view = module.view(Some(function)).unwrap();
            let (events, mut open) = (events(view), Vec::new());
            assert!(view.item(function).unwrap().is_structured);
            for (at, event) in events.iter().enumerate() {
                let next = events[at + 1..].iter().find(|it| it.kind == EventKind::Block).and_then(|it| it.block);
                let named = operands(view, event.item);
                match event.kind {
                    EventKind::If | EventKind::Loop | EventKind::Switch => open.push(*event),
                    EventKind::Leave => {
                        assert_eq!((open.pop().unwrap().item, named[0]), (event.item, Word::Block(next.unwrap())));
                    }
                    EventKind::Else | EventKind::Continue | EventKind::Case => {
                        let owner = open.last().unwrap();
                        let part = match owner.kind {
                            EventKind::If => EventKind::Else,
                            EventKind::Loop if event.kind == EventKind::Else => EventKind::Else,
                            EventKind::Loop => EventKind::Continue,
                            _ => EventKind::Case,
                        };
                        assert_eq!((event.kind, event.item), (part, owner.item), "seed {seed}");
                    }
                    EventKind::Edge => {
                        let is_header =
                            events[..at].iter().any(|it| it.kind == EventKind::Merge && it.block == event.block);
                        let is_exit = |it: &Event| {
                            operands(view, it.item).contains(&named[0]) || Word::Block(it.block.unwrap()) == named[0]
                        };
                        let is_case = open.last().is_some_and(|it| it.kind == EventKind::Switch);
                        let is_next = next.map(Word::Block) == Some(named[0]);
                        assert!(is_header || is_case || is_next || open.iter().any(is_exit), "seed {seed}");
                    }
                    _ => {}
                }
            }
            assert!(open.is_empty(), "seed {seed}");
        }
    }
}

fn events(view: View) -> Vec<Event> {
    let mut events = Vec::new();
    let collect = |event| {
        events.push(event);
        Ok(())
    };
    view.walk(collect).map(|()| events).unwrap()
}

fn operands(view: View, item: u32) -> Vec<Word> {
    let mut words = Vec::new();
    view.operands(item, |word| words.push(word)).map(|()| words).unwrap()
}

fn functions(module: &Module) -> Vec<u32> {
    let all = events(module.view(None).unwrap());
    all.iter().filter(|event| event.kind == EventKind::Function).map(|event| event.item).collect()
}

/// The events and opcodes of the functions, with numbers in the order of a walk. Variables may move within their block.
fn outline(module: &Module) -> Vec<(EventKind, u32, usize)> {
    let arena = Arena::on_heap();
    let module = module.clone_into(&arena, Entry::All).unwrap();
    let describe = |function| {
        let view = module.view(Some(function)).unwrap();
        events(view)
            .into_iter()
            .map(move |it| (it.kind, view.item(it.item).unwrap().opcode, operands(view, it.item).len()))
    };
    functions(&module).into_iter().flat_map(describe).filter(|it| it.1 != Op::Variable as u32).collect()
}

/// Adds an if or a loop that does nothing, at a quarter of the instructions, in any order.
fn padded<'a>(module: Module<'a>, choices: &mut Choices) -> tepui::Result<Module<'a>> {
    let mut places = Vec::new();
    for function in functions(&module) {
        let all = events(module.view(Some(function))?);
        for (event, next) in all.iter().zip(&all[1..]) {
            let cursor = match (event.kind, next.kind) {
                (EventKind::Block, _) => choices.pick(&[Cursor::Start, Cursor::End].map(|at| at(event.block.unwrap()))),
                (EventKind::Phi, _) | (EventKind::Instruction, EventKind::Instruction) => Cursor::After(event.item),
                (EventKind::Instruction, _) => Cursor::Before(event.item),
                _ => continue,
            };
            places.extend(choices.one_in(4).then(|| (choices.next(), function, cursor)));
        }
    }
    places.sort_by_key(|place| place.0);
    let mut b = Builder::edit(module);
    let boolean = b.instruction(Op::TypeBool as u32, None, &[]);
    let (yes, no) = (b.constant(boolean, 1), b.constant(boolean, 0));
    for (_, function, cursor) in places {
        b.set_cursor(function, cursor);
        let flag = b.variable(boolean, spirv::StorageClass::Function as u32);
        if choices.one_in(2) {
            b.push_if(choices.pick(&[yes, no]));
            b.instruction(Op::Store as u32, None, &[flag, yes]);
            b.pop_if();
        } else {
            let before = b.push_loop(0);
            let is_done = b.instruction(Op::Phi as u32, None, &[no, before]);
            b.push_if(is_done);
            b.break_loop();
            b.pop_if();
            let latch = b.pop_loop();
            b.phi_source(is_done, latch, yes);
        }
    }
    b.finish()
}

struct Copier<'a> {
    builder: Builder<'a>,
    values: HashMap<u32, u32>,
    blocks: HashMap<u32, u32>,
}

impl Copier<'_> {
    fn word(&mut self, word: Word) -> u32 {
        match word {
            Word::Value(value) => self.values[&value],
            Word::Block(block) => *self.blocks.entry(block).or_insert_with(|| self.builder.block()),
            Word::Literal(word) | Word::String(word) => word,
            _ => panic!("unknown {word:?}"),
        }
    }

    /// `target` is that of a note.
    fn copy(&mut self, view: View, item: u32, target: Option<u32>) {
        let (found, words) = (view.item(item).unwrap(), operands(view, item));
        let words = if found.opcode == Op::Phi as u32 { &[] } else { &words[..] };
        let words: Vec<u32> = target.into_iter().chain(words.iter().map(|&word| self.word(word))).collect();
        let copy = self.builder.instruction(found.opcode, found.ty.map(|ty| self.values[&ty]), &words);
        self.record(view, item, copy);
    }

    fn record(&mut self, view: View, item: u32, copy: u32) {
        self.values.insert(item, copy);
        view.notes(item, |note| self.copy(view, note, Some(copy))).unwrap();
    }

    fn copy_body(&mut self, view: View, function: u32) {
        let (all, function) = (events(view), self.values[&function]);
        self.blocks = HashMap::from([(0, 0)]);
        for (index, event) in (0..).zip(&all) {
            match event.kind {
                EventKind::Parameter => {
                    let copy = self.builder.parameter(function, index);
                    self.record(view, event.item, copy);
                }
                EventKind::Block => {
                    let block = self.word(Word::Block(event.block.unwrap()));
                    self.builder.set_cursor(function, Cursor::End(block));
                }
                EventKind::Phi | EventKind::Instruction | EventKind::Merge => self.copy(view, event.item, None),
                _ => {}
            }
        }
        for edge in all.iter().filter(|event| event.kind == EventKind::Edge) {
            for pair in operands(view, edge.item)[1..].chunks(2) {
                let [phi, block, value] = [pair[0], Word::Block(edge.block.unwrap()), pair[1]].map(|it| self.word(it));
                self.builder.phi_source(phi, block, value);
            }
        }
    }
}

fn rebuilt<'a>(arena: &'a Arena<'a>, module: &Module, version: u32) -> tepui::Result<Module<'a>> {
    let mut copier = Copier { builder: Builder::new(arena, version), values: HashMap::new(), blocks: HashMap::new() };
    let view = module.view(None)?;
    events(view).iter().for_each(|event| copier.copy(view, event.item, None));
    for function in functions(module) {
        copier.copy_body(module.view(Some(function))?, function);
    }
    copier.builder.finish()
}
