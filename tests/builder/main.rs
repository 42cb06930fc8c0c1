//! The public builder: what it makes, what it infers, and how it refuses misuse.

#![cfg(all(feature = "builder", feature = "heap", feature = "interp", feature = "view"))]

mod misuse;
mod random;

use std::ops::{Deref, DerefMut};

use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op, Op, StorageClass};
use tepui::{Arena, Buffer, Builder, Cursor, Entry, EventKind, Module, Pass, RunOptions, Trips, Word};

/// A compute shader of one invocation with a buffer of words, as far as it is built.
struct Shader<'a> {
    builder: Builder<'a>,
    main: u32,
    int: u32,
    buffer: u32,
}

impl<'a> Deref for Shader<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Shader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Shader<'a> {
    fn new(arena: &'a Arena<'a>, version: u32) -> Self {
        let mut builder = Builder::new(arena, version);
        let main = builder.entry_point(ExecutionModel::GLCompute as u32, "main");
        let int = builder.instruction(Op::TypeInt as u32, None, &[32, 0]);
        let mut b = Self { builder, main, int, buffer: 0 };
        b.op(Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, 1, 1, 1]);
        let words = b.op(Op::TypeRuntimeArray, &[int]);
        let block = b.op(Op::TypeStruct, &[words]);
        b.buffer = b.variable(block, StorageClass::StorageBuffer as u32);
        b.op(Op::Decorate, &[words, Decoration::ArrayStride as u32, 4]);
        b.op(Op::Decorate, &[block, Decoration::Block as u32]);
        b.op(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
        b.op(Op::Decorate, &[b.buffer, Decoration::DescriptorSet as u32, 0]);
        b.op(Op::Decorate, &[b.buffer, Decoration::Binding as u32, 0]);
        b
    }

    fn op(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.builder.instruction(op as u32, None, operands)
    }

    fn number(&mut self, number: u32) -> u32 {
        self.builder.constant(self.int, number.into())
    }

    fn word(&mut self, index: u32) -> u32 {
        let path = [self.buffer, self.number(0), self.number(index)];
        self.op(Op::AccessChain, &path)
    }

    fn load(&mut self, index: u32) -> u32 {
        let pointer = self.word(index);
        self.op(Op::Load, &[pointer])
    }

    fn store(&mut self, index: u32, value: u32) {
        let pointer = self.word(index);
        self.op(Op::Store, &[pointer, value]);
    }

    /// Whether the first word is above `number`.
    fn condition(&mut self, number: u32) -> u32 {
        let operands = [self.load(0), self.number(number)];
        self.op(Op::UGreaterThan, &operands)
    }

    /// Declares a function from a word to a word.
    fn helper(&mut self) -> u32 {
        let signature = self.op(Op::TypeFunction, &[self.int, self.int]);
        self.op(Op::Function, &[0, signature])
    }

    fn end(mut self) -> tepui::Result<Module<'a>> {
        self.op(Op::Return, &[]);
        self.builder.finish()
    }
}

fn printed(module: &Module) -> String {
    let mut text = String::new();
    module.print(&mut text).map(|()| text).unwrap()
}

/// The second word that each first word gives, before and after each pass.
fn assert_computes(module: &Module, cases: &[(u32, u32)]) {
    let arena = Arena::on_heap();
    for &pass in Pass::ALL {
        let mut module = module.clone_into(&arena, Entry::All).unwrap();
        module.run(pass).unwrap();
        for &(input, expected) in cases {
            let mut words = [input, 0];
            module.interpret([Buffer::new(0, 0, &mut words)], &RunOptions::default()).unwrap();
            assert_eq!(words[1], expected, "{input} after {}", pass.name());
        }
    }
}

#[test]
fn a_loop_with_phis_has_its_count_under_the_builders_numbers() {
    let arena = Arena::on_heap();
    let mut b = Shader::new(&arena, 0x1_0300);
    let (zero, one, five, step) = (b.number(0), b.number(1), b.number(5), b.load(0));
    let before = b.push_loop(0);
    let header = b.current_block();
    let (i, sum) = (b.op(Op::Phi, &[zero, before]), b.op(Op::Phi, &[zero, before]));
    let is_done = b.op(Op::UGreaterThanEqual, &[i, five]);
    b.push_if(is_done);
    b.break_loop();
    b.pop_if();
    let is_skipped = b.op(Op::IEqual, &[i, one]);
    b.push_if(is_skipped);
    let skipping = b.continue_loop();
    b.pop_if();
    let more = b.op(Op::IAdd, &[sum, step]);
    let adding = b.push_continue();
    let joined = b.op(Op::Phi, &[sum, skipping, more, adding]);
    let next = b.op(Op::IAdd, &[i, one]);
    let latch = b.pop_loop();
    b.phi_source(i, latch, next);
    b.phi_source(sum, latch, joined);
    b.store(1, sum);
    let module = b.end().unwrap();
    assert_computes(&module, &[(1, 4), (10, 40)]);
    let mut facts = module.facts(module.defined_functions().next().unwrap()).unwrap();
    let found = facts.loops().next().unwrap().unwrap();
    assert_eq!((found.header, found.trips), (header, Trips::Exact(5)));
    assert_eq!(facts.range(i, 0, None).unwrap().unsigned(), Some(0..=5));
}

#[test]
fn gotos_and_a_switch_make_an_irreducible_loop() {
    let arena = Arena::on_heap();
    let mut b = Shader::new(&arena, 0x1_0300);
    let (main, int, [doubling, adding, done]) = (b.main, b.int, [(); 3].map(|()| b.block()));
    let (total, input) = (b.variable(int, StorageClass::Function as u32), b.load(0));
    b.op(Op::Store, &[total, input]);
    b.op(Op::Switch, &[input, adding, 1, doubling, 2, doubling, 0, done]);
    for (block, op, other) in [(doubling, Op::IMul, adding), (adding, Op::IAdd, doubling)] {
        b.set_cursor(main, Cursor::End(block));
        let (old, two, limit) = (b.op(Op::Load, &[total]), b.number(2), b.number(9));
        let new = b.op(op, &[old, two]);
        b.op(Op::Store, &[total, new]);
        let is_large = b.op(Op::UGreaterThan, &[new, limit]);
        b.op(Op::BranchConditional, &[is_large, done, other]);
    }
    b.set_cursor(main, Cursor::Start(done));
    let result = b.op(Op::Load, &[total]);
    b.store(1, result);
    let module = b.end().unwrap();
    assert!(!module.view(None).unwrap().item(main).unwrap().is_structured);
    assert_computes(&module, &[(0, 0), (1, 10), (2, 12), (3, 10)]);
}

#[test]
fn a_function_is_built_in_the_middle_of_its_caller() {
    let arena = Arena::on_heap();
    let mut b = Shader::new(&arena, 0x1_0400);
    let (main, condition, input) = (b.main, b.condition(3), b.load(0));
    b.push_if(condition);
    let (here, helper) = (b.current_block(), b.helper());
    b.set_cursor(helper, Cursor::End(0));
    let operands = [b.parameter(helper, 0), b.number(6)];
    let least = b.extended("GLSL.std.450", GlslStd450Op::UMin as u32, None, &operands);
    b.op(Op::ReturnValue, &[least]);
    b.set_cursor(main, Cursor::End(here));
    let called = b.op(Op::FunctionCall, &[helper, input]);
    let (first, second, nine) = (b.push_else(), b.pop_if(), b.number(9));
    let result = b.op(Op::Phi, &[called, first, nine, second]);
    b.store(1, result);
    let buffer = b.buffer;
    b.name(buffer, "words");
    let module = b.end().unwrap();
    assert_computes(&module, &[(1, 9), (5, 5), (8, 6)]);
    assert!(printed(&module).contains("\"main\" @words."), "{}", printed(&module));
}

#[test]
fn result_types_are_inferred() {
    let arena = Arena::on_heap();
    let mut b = Shader::new(&arena, 0x1_0300);
    let (int, float, boolean) = (b.int, b.op(Op::TypeFloat, &[32]), b.op(Op::TypeBool, &[]));
    let [float2, float3, bool2] = [(float, 2), (float, 3), (boolean, 2)].map(|(of, n)| b.op(Op::TypeVector, &[of, n]));
    let (i, x, v, yes) = (b.number(1), b.constant(float, 0), b.constant(float2, 0), b.constant(bool2, 1));
    let cases: [(Op, &[u32], u32); 13] = [
        (Op::ShiftLeftLogical, &[i, i], int),
        (Op::FOrdLessThan, &[v, v], bool2),
        (Op::IsNan, &[x], boolean),
        (Op::Any, &[yes], boolean),
        (Op::Select, &[yes, v, v], float2),
        (Op::Dot, &[v, v], float),
        (Op::VectorTimesScalar, &[v, x], float2),
        (Op::CompositeConstruct, &[v, x], float3),
        (Op::VectorShuffle, &[v, v, 3, 0, 1], float3),
        (Op::CompositeExtract, &[v, 1], float),
        (Op::CompositeInsert, &[x, v, 1], float2),
        (Op::VectorExtractDynamic, &[v, i], float),
        (Op::BitCount, &[i], int),
    ];
    for (op, operands, expected) in cases {
        let value = b.op(op, operands);
        assert_eq!(b.type_of(value), expected, "{op:?}");
    }
    let most = b.number(u32::MAX);
    let pair = b.op(Op::IAddCarry, &[most, most]);
    let carry = b.op(Op::CompositeExtract, &[pair, 1]);
    b.store(1, carry);
    assert_computes(&b.end().unwrap(), &[(0, 1)]);
}

#[test]
fn what_comes_late_counts_for_what_came_before() {
    let arena = Arena::on_heap();
    let mut b = Shader::new(&arena, 0x1_0300);
    let (buffer, half) = (b.buffer, b.op(Op::TypeInt, &[16, 0]));
    let variable = b.variable(half, StorageClass::Function as u32);
    let (condition, seven) = (b.condition(3), b.constant(half, 7));
    b.push_if(condition);
    b.op(Op::Store, &[variable, seven]);
    b.pop_if();
    let (narrow, int) = (b.op(Op::Load, &[variable]), b.int);
    let wide = b.instruction(Op::UConvert as u32, Some(int), &[narrow]);
    b.store(1, wide);
    b.load(1);
    b.op(Op::Capability, &[Capability::Int16 as u32]);
    b.op(Op::Decorate, &[buffer, Decoration::Volatile as u32]);
    let mut module = b.end().unwrap();
    module.run(Pass::Prepare).unwrap();
    let text = printed(&module);
    assert!(text.matches("load").count() == 2 && !text.contains("variable"), "{text}");
}

const COUNTING: &str = r#"tir 1
    spirv 1.3
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute @main "main"
    OpExecutionMode @main LocalSize 1 1 1
    @file = OpString "a.comp"
    @words = OpTypeRuntimeArray u32 !ArrayStride 4
    @block = OpTypeStruct @words !Block !member 0 Offset 0
    @buffer: @block*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 0 !Binding 0
    function @main() -> void {
    entry:
        %in: u32*StorageBuffer = access @buffer, u32(0), u32(0)
        %limit: u32 = load %in !name "limit"
        jump loop(u32(0))
    loop(%i: u32 !name "i"): !merge done continue loop
        %j: u32 = iadd %i, u32(1) !name "j" !line @file 7 0 !NoUnsignedWrap
        %more: bool = ult %j, %limit
        branch %more, loop(%j), done(%j)
    done(%count: u32 !name "count"):
        %out: u32*StorageBuffer = access @buffer, u32(0), u32(1) !name "out"
        store %out, %count
        return
    }"#;

/// The function, and the items of these names.
fn find<const N: usize>(module: &Module, names: [&str; N]) -> (u32, [u32; N]) {
    let (mut function, mut items) = (0, [u32::MAX; N]);
    let last_function = |event: tepui::Event| {
        function = if event.kind == EventKind::Function { event.item } else { function };
        Ok(())
    };
    module.view(None).unwrap().walk(last_function).unwrap();
    let view = module.view(Some(function)).unwrap();
    let note = |event: tepui::Event| {
        let name = view.item(event.item)?.name;
        names.iter().zip(&mut items).filter(|it| Some(it.0.as_bytes()) == name).for_each(|it| *it.1 = event.item);
        Ok(())
    };
    view.walk(note).map(|()| (function, items)).unwrap()
}

#[test]
fn a_break_is_added_to_a_loop_that_was_parsed() {
    let arena = Arena::on_heap();
    let module = Module::parse(&arena, COUNTING.as_bytes(), Entry::All).unwrap();
    let (main, [i, j, count, out]) = find(&module, ["i", "j", "count", "out"]);
    let mut b = Builder::edit(module);
    b.set_cursor(main, Cursor::Before(j));
    let int = b.type_of(i);
    assert_eq!(b.instruction(Op::TypeInt as u32, None, &[32, 0]), int);
    assert_eq!(b.instruction(Op::TypePointer as u32, None, &[StorageClass::StorageBuffer as u32, int]), b.type_of(out));
    let (four, mark) = (b.constant(int, 4), b.constant(int, 99));
    let is_enough = b.instruction(Op::IEqual as u32, None, &[i, four]);
    b.push_if(is_enough);
    let leaving = b.break_loop();
    b.pop_if();
    b.phi_source(count, leaving, mark);
    let module = b.finish().unwrap();
    assert_computes(&module, &[(2, 2), (4, 4), (5, 99), (50, 99)]);
    let view = module.view(Some(main)).unwrap();
    assert!(view.item(main).unwrap().is_structured);
    assert_eq!(view.item(is_enough).unwrap().source.map(|it| (it.file, it.line)), Some((&b"a.comp"[..], 7)));
    let mut notes = Vec::new();
    view.notes(j, |note| view.operands(note, |word| notes.push(word)).unwrap()).unwrap();
    assert_eq!(notes, [Word::String(b'j'.into()), Word::Literal(Decoration::NoUnsignedWrap as u32)]);
}

#[test]
fn what_a_pass_has_removed_cannot_be_named() {
    let arena = Arena::on_heap();
    let text = COUNTING.replace("%more: bool = ult %j, %limit", "%more: bool = copy false");
    let mut module = Module::parse(&arena, text.as_bytes(), Entry::All).unwrap();
    let (main, [limit]) = find(&module, ["limit"]);
    module.run(Pass::Prepare).unwrap();
    assert!(module.view(Some(main)).unwrap().item(limit).unwrap_err().to_string().contains("removed"));
    let mut b = Builder::edit(module);
    b.set_cursor(main, Cursor::After(limit));
    assert!(b.status().unwrap_err().to_string().contains("removed"));
}

#[test]
fn the_reader_takes_any_number_for_any_form() {
    let arena = Arena::on_heap();
    let mut module = Module::parse(&arena, include_bytes!("../every_form.tir"), Entry::All).unwrap();
    for pass in [Pass::None, Pass::Optimize] {
        module.run(pass).unwrap();
        let numbers = || (0..8).flat_map(|tag| (0..100).map(move |index| tag << 29 | index));
        for view in numbers().map(Some).chain([None]).filter_map(|function| module.view(function).ok()) {
            for item in numbers() {
                let is_item = view.item(item).is_ok();
                assert!(view.operands(item, |_| {}).is_ok() == is_item && view.notes(item, |_| {}).is_ok() == is_item);
            }
            let check = |event: tepui::Event| {
                view.operands(event.item, |word| assert!(!matches!(word, Word::Value(it) if view.item(it).is_err())))
            };
            view.walk(check).unwrap();
        }
    }
}
