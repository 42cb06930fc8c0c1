//! The text form, through the public interface.

#![cfg(all(feature = "text", feature = "heap"))]

use std::mem::MaybeUninit;
use std::path::Path;

use tepui::{Arena, Entry, ErrorKind, Module, Pass, Place};

/// Each form that the printer has, as it prints it. It is no valid shader.
const EVERY_FORM: &str = include_str!("every_form.tir");
/// Four lines.
const PREAMBLE: &str = "tir 1\nspirv 1.3\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";

fn printed(module: &Module) -> String {
    let mut text = String::new();
    module.print(&mut text).unwrap();
    text
}

fn reprinted(text: impl AsRef<[u8]>) -> tepui::Result<String> {
    Module::parse(&Arena::on_heap(), text.as_ref(), Entry::All).map(|module| printed(&module))
}

fn written(module: &Module) -> tepui::Result<Vec<u32>> {
    let mut words = vec![0; module.write_spirv(&mut [])?];
    module.write_spirv(&mut words).map(|_| words)
}

/// A seeded number below `bound`.
fn below(state: &mut u64, bound: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % bound
}

#[test]
fn every_form_prints_as_it_is_written() {
    assert_eq!(reprinted(EVERY_FORM).unwrap(), EVERY_FORM);
}

#[test]
fn every_form_survives_spirv() {
    let arena = Arena::on_heap();
    let words = written(&Module::parse(&arena, EVERY_FORM.as_bytes(), Entry::All).unwrap()).unwrap();
    assert_eq!(printed(&Module::read_spirv(&arena, &words, Entry::All).unwrap()), EVERY_FORM);
}

#[test]
fn editors_make_no_difference() {
    let variants = [
        EVERY_FORM.replace('\n', "\r\n"),
        EVERY_FORM.replace('\n', "\r"),
        EVERY_FORM.replace("    ", "\t").replace(" = ", "\t=\t"),
        EVERY_FORM.replace('\n', " ; \"a comment }\n\n"),
        format!("\u{FEFF}{EVERY_FORM}"),
        format!("; SPIR-V\n\n{EVERY_FORM}"),
        EVERY_FORM.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_eq!(reprinted(variant).unwrap(), EVERY_FORM);
    }
}

#[test]
fn shorthands_mean_the_long_forms() {
    let short = "@g = OpExtInstImport \"GLSL.std.450\"\n@v: u32*Private = OpVariable 6\n@uint = OpTypeInt 32, 0\n\
        @one: @uint = OpConstant 0x1\nfunction @f(%x: @uint) -> u32 {\n%y: u32 = OpIAdd %x @one\n\
        %z: u32 = OpExtInst @g UMin %y u32(-1)\nreturn %z\n}";
    let long = "@0 = OpExtInstImport \"GLSL.std.450\"\n@1: u32*Private = OpVariable Private\n\n\
        function @2(%0: u32) -> u32 {\nb0:\n    %1: u32 = iadd %0, u32(1)\n    %2: u32 = umin %1, u32(4294967295)\n    \
        return %2\n}\n";
    let text = reprinted(format!("{PREAMBLE}{short}")).unwrap();
    assert!(text.ends_with(long), "{text}");
}

#[test]
fn floats_keep_their_bits() {
    let mut state = 1;
    let mut random = || (0..4).fold(0, |bits: u64, _| bits << 16 | below(&mut state, 1 << 16) as u64);
    let edges = |width: u32| (0..width).flat_map(move |bit| [1 << bit, u64::MAX >> (64 - width) >> bit << bit]);
    let halves: Vec<u64> = (0..1 << 16).collect();
    let singles = (0..4000).map(|_| random() >> 32).chain(edges(32)).collect();
    let doubles = (0..4000).map(|_| random()).chain(edges(64)).collect();
    for (width, values) in [(16, halves), (32, singles), (64, doubles)] {
        let line = |(index, bits)| format!("@{index}: f{width} = OpSpecConstant {bits:#x}\n");
        let text = PREAMBLE.to_owned() + &values.iter().enumerate().map(line).collect::<String>();
        let arena = Arena::on_heap();
        let words = written(&Module::parse(&arena, reprinted(text).unwrap().as_bytes(), Entry::All).unwrap()).unwrap();
        let length = if width == 64 { 5 } else { 4 };
        let constants = words[words.len() - length * values.len()..].chunks(length);
        let bits = |constant: &[u32]| constant[3..].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        assert!(constants.map(bits).eq(values), "f{width}");
    }
}

#[test]
fn strings_keep_every_byte() {
    let escaped: String = (1..=255).map(|byte| format!("\\x{byte:02x}")).collect();
    let (text, arena) = (reprinted(format!("{PREAMBLE}@s = OpString \"{escaped}\"")).unwrap(), Arena::on_heap());
    let words = written(&Module::parse(&arena, text.as_bytes(), Entry::All).unwrap()).unwrap();
    assert!(words[words.len() - 64..].iter().flat_map(|word| word.to_le_bytes()).eq((1..=255).chain([0])));
}

#[test]
fn other_files_are_told_apart() {
    let utf16: Vec<u8> = EVERY_FORM.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 12] = [
        (b"", "empty"),
        (b"#version 450\nvoid main() {}", "GLSL"),
        (b"; SPIR-V\nOpCapability Shader", "spirv-as"),
        (&[&[0xFF, 0xFE], &utf16[..]].concat(), "UTF-16"),
        (&utf16, "UTF-16"),
        (b"\x7FELF\x02\x01\x01\0", "binary, but not SPIR-V"),
        (b"\x1B[32mtir 1\nspirv 1.3\nOpCapability Shader", "colour code"),
        (b"hello", "starts with \"tir 1\""),
        (&PREAMBLE.as_bytes()[6..], "starts with \"tir 1\""),
        (b"tir 2\nwhatever comes", "version 2 of text IR is newer"),
        (b"tir 1\nspirv 1.7", "SPIR-V 1.0 to 1.6"),
        (b"tir 1\nspirv 1.0", "no memory model"),
    ];
    for (input, cause) in cases {
        let message = reprinted(input).unwrap_err().to_string();
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

/// `^` marks the place of the error.
fn assert_refused(marked: &str, cause: &str) {
    for ending in ["\n", "\r\n"] {
        let marked = format!("{PREAMBLE}{marked}").replace('\n', ending);
        let before = marked.split_once('^').unwrap().0;
        let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
        let error = reprinted(marked.replace('^', "")).unwrap_err();
        assert!(error.to_string().contains(cause), "{marked}\n{error}");
        assert_eq!(error.place(), Place::Text { line: line as u32, column: column as u32 }, "{marked}\n{error}");
    }
}

#[test]
fn faults_in_declarations_have_a_cause_and_a_place() {
    for (marked, cause) in [
        ("@a = ^OpTypeFoo", "no opcode of this name"),
        ("@a = OpTypeInt 32^", "too few operands"),
        ("@a = OpTypeBool ^1", "too many operands"),
        ("@a = OpTypeBool\n^@a = OpTypeVoid", "defined twice"),
        ("@a = OpTypeStruct ^@b", "never defined"),
        ("^@a = OpTypeStruct @b\n@b = OpTypeBool", "before it is declared"),
        ("^@a = OpTypeStruct @a", "before it is declared"),
        ("@a: ^@b = OpUndef", "not declared above"),
        ("^@a = OpTypeStruct void", "cannot hold"),
        ("^@a = OpTypeBool !forward", "forward pointer"),
        ("@a: u8 = OpConstant ^256", "does not fit"),
        ("@a: f16 = OpConstant ^65520", "does not fit"),
        ("@a: f32 = OpConstant ^1.5.2", "expected a number"),
        ("@a: u32*^Nowhere = OpUndef", "names that SPIR-V has"),
        ("@a = OpString ^\"open", "no closing quote"),
        ("@a = OpString \"a^\\x00\"", "zero byte"),
        ("@a = OpString \"C:^\\dir\"", "unknown escape"),
        ("@a =^\u{A0}OpTypeBool", "non-breaking space"),
        ("@a = OpString ^\u{201C}a\u{201D}", "not ASCII"),
        ("^\x1B[1m@a = OpTypeBool", "control character"),
        ("^OpName @a \"a\"", "as an attribute"),
        ("@a = OpTypeBool\n^OpEntryPoint Vertex @a \"main\"", "needs a function"),
        ("function ^@f() -> void {\nreturn", "cut short"),
    ] {
        assert_refused(marked, cause);
    }
}

#[test]
fn faults_in_functions_have_a_cause_and_a_place() {
    for (body, cause) in [
        ("%y: u32 = ^plus %x, %x\nreturn", "no operation of this name"),
        ("%y: u32 = iadd %x, ^%y\nreturn", "not defined above"),
        ("%y: u32 = iadd %x, ^1\nreturn", "needs its type"),
        ("^%y: u32 = iadd %x, f32(1.0)\nreturn", "wrong type"),
        ("^%y: u32 = extract %x\nreturn", "number of operands"),
        ("^%y: u32 = insert %x, %x\nreturn", "number of operands"),
        ("^%x: u32 = copy %x\nreturn", "defined twice"),
        ("^iadd %x, %x\nreturn", "needs a name"),
        ("%y: u32 = ^umin %x, %x\nreturn", "does not import"),
        ("%y: u32 = ^OpPhi\nreturn", "another form"),
        ("%y: u32 = call ^@g\nreturn", "never defined"),
        ("jump ^nowhere", "no block of this name"),
        ("jump a\na:\nreturn\n^a:\nreturn", "defined twice"),
        ("%y: u32 = copy %x\n^a:\nreturn", "no terminator"),
        ("return\n^return", "follows a terminator"),
        ("^jump a\na(%y: u32):\nreturn", "one argument for each"),
        ("a:\n^jump a", "first block"),
        ("branch true, a, b\na:\n%y: u32 = copy %x\njump b\nb:\n^%z: u32 = copy %y\nreturn", "does not dominate"),
        ("%y: void = call @f, %x\n^OpEmitStreamVertex %y\nreturn", "does not dominate"),
        ("%y: u32 = copy %x !id AlignmentId %x^\nreturn", "a value of a function"),
    ] {
        assert_refused(&format!("function @f(%x: u32) -> void {{\n{body}\n}}"), cause);
    }
}

#[test]
fn an_entry_keeps_only_what_it_needs() {
    let arena = Arena::on_heap();
    let parse = |entry| Module::parse(&arena, EVERY_FORM.as_bytes(), entry).map(|module| printed(&module));
    assert_eq!(parse(Entry::All).unwrap().matches("\nfunction ").count(), 4);
    assert_eq!(parse(Entry::Named("main")).unwrap().matches("\nfunction ").count(), 2);
    assert_eq!(parse(Entry::Named("other")).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn a_mode_of_a_removed_function_is_an_error() {
    let text = format!(
        "{PREAMBLE}OpEntryPoint Vertex @f \"f\"\nOpExecutionMode @g Xfb\n\
         function @f() -> void {{\nreturn\n}}\nfunction @g() -> void {{\nreturn\n}}"
    );
    let arena = Arena::on_heap();
    let mut module = Module::parse(&arena, text.as_bytes(), Entry::All).unwrap();
    module.run(Pass::DeadCode).unwrap();
    assert!(written(&module).unwrap_err().to_string().contains("names a function"));
}

#[test]
fn dropping_a_hint_settles_the_layout() {
    let text = reprinted(format!(
        "{PREAMBLE}function @f() -> void {{\nentry: !merge done\nswitch u32(1), default: other, 1: one\n\
         other:\njump done\none: !merge never\nreturn\nnever:\nunreachable\ndone:\nreturn\n}}"
    ))
    .unwrap();
    assert_eq!(reprinted(&text).unwrap(), text);
}

#[test]
fn a_volatile_further_down_keeps_a_load() {
    let text = format!(
        "{PREAMBLE}function @f(%p: u32*Uniform) -> void {{\n%x: u32 = load %p\nreturn\n}}\n\
         function @g(%p: u32*Uniform !Volatile) -> void {{\nreturn\n}}"
    );
    let arena = Arena::on_heap();
    let mut module = Module::parse(&arena, text.as_bytes(), Entry::All).unwrap();
    module.run(Pass::DeadCode).unwrap();
    assert!(printed(&module).contains("load"));
}

#[test]
fn too_little_memory_is_an_error() {
    let mut buffer = vec![MaybeUninit::uninit(); 1 << 17];
    let fits = (0..buffer.len()).step_by(64).any(|size| {
        let (arena, mut text) = (Arena::in_buffer(&mut buffer[..size]), String::new());
        let done = Module::parse(&arena, EVERY_FORM.as_bytes(), Entry::All).and_then(|module| module.print(&mut text));
        done.map(|()| assert_eq!(text, EVERY_FORM)).map_err(|it| assert_eq!(it.kind(), ErrorKind::OutOfMemory)).is_ok()
    });
    assert!(fits);
}

#[test]
fn deep_types_need_no_stack() {
    let text = reprinted(format!("{PREAMBLE}@a: u32{} = OpUndef", "[1]".repeat(20_000))).unwrap();
    assert_eq!(reprinted(&text).unwrap(), text);
}

/// Swaps, drops or repeats a line or a word, or cuts the text short.
fn mutated(text: &str, state: &mut u64) -> String {
    let separators: &[char] = if below(state, 4) == 0 { &['\n'] } else { &[' ', '\n', ',', '(', ')', ':'] };
    let mut parts: Vec<&str> = text.split_inclusive(separators).collect();
    let (at, other) = (below(state, parts.len()), below(state, parts.len()));
    let stem = |part: &str| part.trim_end_matches(separators).len();
    // A word of the same kind is the likeliest to be accepted.
    let is_alike = |part: &&&str| part.chars().next() == parts[at].chars().next() && **part != parts[at];
    let alike = *parts[other..].iter().chain(&parts).find(is_alike).unwrap_or(&parts[other]);
    let replacement = [&alike[..stem(alike)], &parts[at][stem(parts[at])..]].concat();
    match below(state, 12) {
        0 => parts.truncate(at + 1),
        1 => parts.swap(at, other),
        2 => parts[at] = "",
        3 => parts.insert(at, parts[other]),
        _ => parts[at] = &replacement,
    }
    parts.concat()
}

#[test]
fn what_is_accepted_can_be_printed_prepared_and_written() {
    let effort: u64 = std::env::var("TEPUI_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let read = |entry: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(entry.unwrap().path()).unwrap();
    let mut samples: Vec<String> = folder.read_dir().unwrap().map(read).collect();
    samples.sort();
    samples.extend(vec![EVERY_FORM.to_owned(); 10]);
    let (mut accepted, mut failed) = (0, vec![]);
    for seed in 0..10_000 * effort {
        let mut state = seed;
        let sample = &samples[seed as usize % samples.len()];
        let mut text =
            sample[sample.find("tir 1").unwrap()..sample.find("; expect:").unwrap_or(sample.len())].to_owned();
        (0..=below(&mut state, 3)).for_each(|_| text = mutated(&text, &mut state) + "\n");
        match std::panic::catch_unwind(|| is_accepted(&text)) {
            Ok(is_accepted) => accepted += u32::from(is_accepted),
            Err(_) => {
                println!("seed {seed}:\n{text}");
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?}");
    assert!(accepted > 500, "{accepted}");
}

fn is_accepted(text: &str) -> bool {
    let arena = Arena::on_heap();
    let Ok(mut module) = Module::parse(&arena, text.as_bytes(), Entry::All) else { return false };
    let first = printed(&module);
    assert_eq!(reprinted(&first).unwrap(), first);
    match module.run(Pass::Prepare).and_then(|_| written(&module)) {
        Ok(words) => drop(Module::read_spirv(&arena, &words, Entry::All).unwrap()),
        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
    }
    true
}
