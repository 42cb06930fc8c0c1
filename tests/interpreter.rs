//! The reference interpreter, on small shaders whose results are worked out apart from it.

#![cfg(all(feature = "heap", feature = "interp"))]

mod common;

use std::mem::MaybeUninit;

use tepui::{Arena, Buffer, Entry, ErrorKind, Module, RunOptions};

use common::{computing, shader};

fn strict() -> RunOptions {
    let mut options = RunOptions::default();
    options.is_strict = true;
    options
}

type Outcome = Result<Vec<u32>, (ErrorKind, String)>;

/// The output has as many words as the input. `more` are further buffers.
fn run_with(text: &str, input: &[u32], more: Vec<Buffer>, options: &RunOptions) -> Outcome {
    let arena = Arena::on_heap();
    let module = Module::parse(&arena, text.as_bytes(), Entry::All).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (mut input, mut output) = (input.to_vec(), vec![0; input.len()]);
    let buffers = [Buffer::new(0, 1, &mut output), Buffer::new(0, 0, &mut input)].into_iter().chain(more);
    module.interpret(buffers, options).map_err(|error| (error.error().kind(), error.to_string()))?;
    Ok(output)
}

fn run(text: &str, input: &[u32]) -> Outcome {
    run_with(text, input, Vec::new(), &strict())
}

#[track_caller]
fn assert_fails(outcome: Outcome, kind: ErrorKind, message: &str) {
    assert!(matches!(&outcome, Err((found, text)) if *found == kind && text.contains(message)), "{outcome:?}");
}

fn floats<const N: usize>(values: [f32; N]) -> Vec<u32> {
    values.map(f32::to_bits).to_vec()
}

#[test]
fn subgroup_operations() {
    // Invocation 2 sits out, and the subgroups have four lanes.
    let mut options = strict();
    options.subgroup_size = 4;
    let ballot = "%odd: u32 = and %word, u32(1)
        %is: bool = ieq %odd, u32(1)
        %ballot: u32x4 = OpGroupNonUniformBallot u32(3) %is\n";
    let truth = |op: &str| format!("{ballot}%truth: bool = {op}\n%result: u32 = select %truth, u32(1), u32(0)");
    let word = |op: &str| format!("{ballot}%result: u32 = {op}");
    for (body, expected) in [
        (word("OpGroupNonUniformIAdd u32(3) Reduce %word"), [15, 15, 0, 15, 8, 8]),
        (word("OpGroupNonUniformIAdd u32(3) InclusiveScan %word"), [5, 7, 0, 15, 7, 8]),
        (word("OpGroupNonUniformIMul u32(3) ExclusiveScan %word"), [1, 5, 0, 10, 1, 7]),
        (word("OpGroupNonUniformUMin u32(3) ExclusiveScan %word"), [u32::MAX, 5, 0, 2, u32::MAX, 7]),
        (word("OpGroupNonUniformSMax u32(3) ClusteredReduce %word u32(2)"), [5, 5, 0, 8, 7, 7]),
        (word("OpGroupNonUniformBitwiseXor u32(3) Reduce %word"), [15, 15, 0, 15, 6, 6]),
        (word("OpGroupNonUniformBroadcast u32(3) %word u32(1)"), [2, 2, 0, 2, 1, 1]),
        (word("OpGroupNonUniformBroadcastFirst u32(3) %word"), [5, 5, 0, 5, 7, 7]),
        (word("OpGroupNonUniformShuffle u32(3) %word %odd"), [2, 5, 0, 5, 1, 1]),
        (word("OpGroupNonUniformQuadBroadcast u32(3) %word u32(0)"), [5, 5, 0, 5, 7, 7]),
        (word("extract %ballot, 0"), [1, 1, 0, 1, 3, 3]),
        (word("OpGroupNonUniformBallotBitCount u32(3) ExclusiveScan %ballot"), [0, 1, 0, 1, 0, 1]),
        (word("OpGroupNonUniformBallotFindMSB u32(3) %ballot"), [0, 0, 0, 0, 1, 1]),
        (truth("OpGroupNonUniformElect u32(3)"), [1, 0, 0, 0, 1, 0]),
        (truth("OpGroupNonUniformAll u32(3) %is"), [0, 0, 0, 0, 1, 1]),
        (truth("OpGroupNonUniformAny u32(3) %is"), [1, 1, 0, 1, 1, 1]),
        (truth("OpGroupNonUniformAllEqual u32(3) %odd"), [0, 0, 0, 0, 1, 1]),
        (truth("OpGroupNonUniformInverseBallot u32(3) %ballot"), [1, 0, 0, 0, 1, 1]),
    ] {
        let body = format!(
            "%idle: bool = ieq %lane, u32(2)\nbranch %idle, end, go
            go:\n{body}\nstore %out, %result\njump end\nend:\nreturn"
        );
        let outcome = run_with(&shader("6 1 1", "", &body), &[5, 2, 9, 8, 7, 1], Vec::new(), &options);
        assert_eq!(outcome, Ok(expected.to_vec()), "{body}");
    }
    let shuffled =
        |op: &str| run(&computing(4, "", &format!("%result: u32 = {op} u32(3) %word u32(1)")), &[5, 6, 7, 8]);
    assert_eq!(shuffled("OpGroupNonUniformShuffleXor"), Ok(vec![6, 5, 8, 7]));
    assert_eq!(shuffled("OpGroupNonUniformQuadSwap"), Ok(vec![7, 8, 5, 6]));
    assert_fails(shuffled("OpGroupNonUniformShuffleUp"), ErrorKind::Invalid, "invocation 0: an undefined value");
    assert_fails(shuffled("OpGroupNonUniformShuffleDown"), ErrorKind::Invalid, "invocation 3: an undefined value");
}

/// The exit comes first in reverse postorder, and there are two back edges.
#[test]
fn a_loop_without_merges_reconverges_at_its_header_and_its_exit() {
    let body = "jump head(u32(0), u32(0))
        head(%i: u32, %sum: u32):
            %done: bool = uge %i, %word
            branch %done, exit, body
        body:
            %here: u32 = OpGroupNonUniformIAdd u32(3) Reduce u32(1)
            %more: u32 = iadd %sum, %here
            %next: u32 = iadd %i, u32(1)
            %is_first: bool = ieq %lane, u32(0)
            branch %is_first, head(%next, %more), other
        other:
            jump head(%next, %more)
        exit:
            %all: u32 = OpGroupNonUniformIAdd u32(3) Reduce u32(100)
            %result: u32 = iadd %all, %sum";
    assert_eq!(run(&computing(3, "", body), &[3, 1, 2]), Ok(vec![306, 303, 305]));
}

#[test]
fn a_barrier_in_a_call_orders_shared_memory_across_subgroups() {
    let declarations = "@Twenty = OpTypeArray u32 u32(20)
        @shared: @Twenty*Workgroup = OpVariable Workgroup
        function @wait() -> void {
        entry:
            OpControlBarrier u32(2) u32(2) u32(264)
            return
        }";
    let body = |wait: &str| {
        format!(
            "%own: u32*Workgroup = access @shared, %lane
            store %own, %word
            {wait}
            %mirror: u32 = isub u32(19), %lane
            %other: u32*Workgroup = access @shared, %mirror
            %result: u32 = load %other"
        )
    };
    let input: Vec<u32> = (100..120).collect();
    assert_eq!(
        run(&computing(20, declarations, &body("%none: void = call @wait")), &input),
        Ok((100..120).rev().collect())
    );
    assert_fails(run(&computing(20, declarations, &body("")), &input), ErrorKind::Invalid, "undefined value");
}

#[test]
fn a_barrier_that_some_invocations_miss_is_an_error() {
    for test in ["ult %lane, u32(3)", "ult %lane, u32(8)", "uge %lane, u32(8)"] {
        let body = format!(
            "%goes: bool = {test}\nbranch %goes, wait, end
            wait:\nOpControlBarrier u32(2) u32(2) u32(0)\njump end\nend:\nreturn"
        );
        assert_fails(run(&shader("16 1 1", "", &body), &[0; 16]), ErrorKind::Invalid, "OpControlBarrier in invocation");
    }
}

#[test]
fn built_ins() {
    let mut options = strict();
    options.subgroup_size = 4;
    for (name, ty, component, expected) in [
        ("LocalInvocationId", "u32x3", 1, [0, 0, 0, 1, 1, 1]),
        ("GlobalInvocationId", "u32x3", 0, [0, 1, 2, 0, 1, 2]),
        ("NumWorkgroups", "u32x3", 2, [1; 6]),
        ("SubgroupGtMask", "u32x4", 0, [14, 12, 8, 0, 14, 12]),
        ("SubgroupLeMask", "u32x4", 0, [1, 3, 7, 15, 1, 3]),
        ("SubgroupId", "u32", 0, [0, 0, 0, 0, 1, 1]),
        ("SubgroupLocalInvocationId", "u32", 0, [0, 1, 2, 3, 0, 1]),
        ("NumSubgroups", "u32", 0, [2; 6]),
    ] {
        let pick = if ty == "u32" { "copy %whole".into() } else { format!("extract %whole, {component}") };
        let body = format!("%whole: {ty} = load @it\n%result: u32 = {pick}\nstore %out, %result\nreturn");
        let text = shader("3 2 1", &format!("@it: {ty}*Input = OpVariable Input !BuiltIn {name}"), &body);
        assert_eq!(run_with(&text, &[0; 6], Vec::new(), &options), Ok(expected.to_vec()), "{name}");
    }
}

#[test]
fn specialization_constants_size_arrays_and_the_workgroup() {
    let declarations = "@n: u32 = OpSpecConstant 3 !SpecId 0
        @less: u32 = OpSpecConstantOp OpISub @n u32(1)
        @size: u32x3 = OpSpecConstantComposite @n u32(1) u32(1) !BuiltIn WorkgroupSize
        @Array = OpTypeArray u32 @less
        @zeros: @Array = OpConstantNull
        @array: @Array*Private = OpVariable Private @zeros";
    let text = computing(
        1,
        declarations,
        "%at: u32*Private = access @array, %word\n%old: u32 = load %at\n%result: u32 = iadd %old, @less",
    );
    assert_eq!(run(&text, &[0, 1, 1, 1]), Ok(vec![2, 2, 2, 0]));
    assert_fails(run(&text, &[0, 1, 2]), ErrorKind::Invalid, "load in invocation 2: the index 2 is out of range");
}

#[test]
fn buffers_have_their_explicit_layout() {
    let declarations = "@Matrix = OpTypeMatrix f32x3 2
        @Narrow = OpTypeArray u16 u32(2) !ArrayStride 6
        @Inner = OpTypeStruct @Narrow u64 !member 0 Offset 8 !member 1 Offset 0
        @Rest = OpTypeRuntimeArray u32 !ArrayStride 12
        @Outer = OpTypeStruct @Matrix @Matrix @Inner @Rest !Block \
            !member 0 Offset 0 !member 0 MatrixStride 16 !member 0 ColMajor \
            !member 1 Offset 32 !member 1 MatrixStride 8 !member 1 RowMajor \
            !member 2 Offset 56 !member 3 Offset 72
        @data: @Outer*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 1 !Binding 0";
    let body = "%columns: @Matrix*StorageBuffer = access @data, u32(0)
        %rows: @Matrix*StorageBuffer = access @data, u32(1)
        copy_memory %rows, %columns
        %column: f32x3*StorageBuffer = access %rows, u32(1)
        %element: f32*StorageBuffer = access %column, u32(2)
        store %element, f32(0.0)
        %inner: @Inner*StorageBuffer = access @data, u32(2)
        %old: @Inner = load %inner
        %wide: u64 = extract %old, 1
        %narrow: u16 = uconvert %wide
        %new: @Inner = insert %narrow, %old, 0, 1
        store %inner, %new
        %result: u32 = OpArrayLength @data 3";
    let mut data: Vec<u32> = (100..125).collect();
    let outcome = run_with(&computing(1, declarations, body), &[0], vec![Buffer::new(1, 0, &mut data)], &strict());
    assert_eq!(outcome, Ok(vec![2]));
    assert_eq!(data[8..18], [100, 104, 101, 105, 102, 0, 114, 115, 116, 114 << 16 | 117]);
}

#[test]
fn push_constants_and_arrays_of_buffers() {
    let declarations = "@Blocks = OpTypeArray @Block u32(3)
        @many: @Blocks*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 0 !Binding 7
        @Push = OpTypeStruct u32 !Block !member 0 Offset 4
        @push: @Push*PushConstant = OpVariable PushConstant";
    let body = "%at: u32*StorageBuffer = access @many, %word, u32(0), u32(0)
        %left: u32 = load %at
        %constant: u32*PushConstant = access @push, u32(0)
        %right: u32 = load %constant
        %result: u32 = iadd %left, %right";
    let attempt = |input: &[u32], given: usize| {
        let (mut first, mut second, mut push) = ([10], [20], [0, 3]);
        let mut more =
            vec![Buffer::new(0, 7, &mut first), Buffer::new(0, 7, &mut second), Buffer::push_constants(&mut push)];
        more.truncate(given);
        run_with(&computing(2, declarations, body), input, more, &strict())
    };
    assert_eq!(attempt(&[1, 0], 3), Ok(vec![23, 13]));
    assert_fails(attempt(&[1, 2], 3), ErrorKind::Invalid, "the index 2 is out of range");
    assert_fails(attempt(&[1, 0], 2), ErrorKind::Argument, "no push constants");
    assert_fails(attempt(&[1, 0], 0), ErrorKind::Argument, "binding 7");
}

#[test]
fn atomics_give_the_old_value() {
    for (op, operands, expected) in [
        ("IAdd", "%word", [4, 9, 6, 13]),
        ("ISub", "%word", [4, u32::MAX, 2, -5i32 as u32]),
        ("SMin", "%word", [4, 4, -3i32 as u32, -3i32 as u32]),
        ("UMax", "%word", [4, 5, -3i32 as u32, -3i32 as u32]),
        ("And", "%word", [4; 4]),
        ("Exchange", "%word", [4, 5, -3i32 as u32, 7]),
        ("CompareExchange", "u32(0) %word u32(4)", [4, 5, 5, 5]),
        ("IDecrement", "", [4, 3, 2, 1]),
    ] {
        let declarations = "@four: u32*Workgroup = OpVariable Workgroup u32(4)";
        let text = computing(4, declarations, &format!("%result: u32 = OpAtomic{op} @four u32(1) u32(0) {operands}"));
        assert_eq!(run(&text, &[5, -3i32 as u32, 7, 0]), Ok(expected.to_vec()), "{op}");
    }
}

#[test]
fn matrices_and_geometry() {
    let declarations = "@Tall = OpTypeMatrix f32x3 2
        @Wide = OpTypeMatrix f32x2 3
        @Two = OpTypeMatrix f32x2 2
        @Three = OpTypeMatrix f32x3 3
        @a: f32x3 = OpConstantComposite f32(1.0) f32(2.0) f32(3.0)
        @b: f32x3 = OpConstantComposite f32(4.0) f32(5.0) f32(6.0)
        @c: f32x3 = OpConstantComposite f32(2.0) f32(3.0) f32(6.0)
        @v: f32x2 = OpConstantComposite f32(10.0) f32(1.0)
        @w: f32x2 = OpConstantComposite f32(6.0) f32(1.0)
        @m: @Tall = OpConstantComposite @a @b
        @two: @Two = OpConstantComposite @v @w
        @three: @Three = OpConstantComposite @a @b @c";
    for (ty, op, path, expected) in [
        ("f32x3", "OpMatrixTimesVector @m @v", "2", 36.0),
        ("f32x2", "OpVectorTimesMatrix @c @m", "1", 59.0),
        ("@Tall", "OpMatrixTimesMatrix @m @two", "1, 2", 24.0),
        ("@Tall", "OpMatrixTimesScalar @m f32(2.0)", "1, 0", 8.0),
        ("@Wide", "OpTranspose @m", "2, 1", 6.0),
        ("@Wide", "OpTranspose @m", "1, 0", 2.0),
        ("@Tall", "OpOuterProduct @b @w", "0, 1", 30.0),
        ("@Two", "OpExtInst @glsl MatrixInverse @two", "1, 0", -1.5),
        ("f32x3", "OpExtInst @glsl Cross @a @b", "1", 6.0),
        ("f32x3", "OpExtInst @glsl Normalize @c", "0", 2.0 / 7.0),
        ("f32", "OpExtInst @glsl Determinant @three", "", -6.0),
        ("f32", "OpExtInst @glsl Distance @v @w", "", 4.0),
        ("f32", "OpExtInst @glsl Atan2 f32(1.0) f32(0.0)", "", std::f32::consts::FRAC_PI_2),
        ("f32", "dot @a, @b", "", 32.0),
        ("f32", "pow f32(9.0), f32(1.5)", "", 27.0),
    ] {
        let pick = if path.is_empty() { "copy %whole".into() } else { format!("extract %whole, {path}") };
        let body = format!("%whole: {ty} = {op}\n%part: f32 = {pick}\n%result: u32 = bitcast %part");
        assert_eq!(run(&computing(1, declarations, &body), &[0]), Ok(floats([expected])), "{op}");
    }
}

#[test]
fn floats_round_as_the_module_declares() {
    let body = "%float: f32 = u_to_f %word\n%result: u32 = bitcast %float";
    let text = computing(1, "", body);
    assert_eq!(run(&text, &[(1 << 25) - 1]), Ok(floats([33_554_432.0])));
    let text = text.replace("@glsl =", "OpExecutionMode @main RoundingModeRTZ 32\n@glsl =");
    assert_eq!(run(&text, &[(1 << 25) - 1]), Ok(floats([33_554_430.0])));
}

#[test]
fn undefined_values_are_reported_where_they_matter() {
    let declarations = "@unset: u32*Private = OpVariable Private";
    let text = |body: &str| {
        computing(1, declarations, &format!("%u: u32 = load @unset\n%maybe: bool = ieq %u, u32(0)\n{body}"))
    };
    for (body, lenient, complaint) in [
        ("%result: u32 = iadd %u, u32(5)", 5, "store in invocation 0: an undefined value is written"),
        ("%result: u32 = udiv u32(1), %word", 0, "an undefined value is written"),
        ("%result: u32 = shl u32(1), u32(32)", 0, "an undefined value is written"),
        ("%result: u32 = select %maybe, u32(1), u32(2)", 1, "an undefined value is written"),
        ("%at: u32*StorageBuffer = access @input, u32(0), %u\n%result: u32 = load %at", 0, "the address depends"),
        ("branch %maybe, a(u32(1)), b\nb:\njump a(u32(2))\na(%result: u32):", 1, "the branch depends"),
    ] {
        assert_fails(run(&text(body), &[0]), ErrorKind::Invalid, complaint);
        assert_eq!(run_with(&text(body), &[0], Vec::new(), &RunOptions::default()), Ok(vec![lenient]));
    }
    for body in [
        "%none: u32 = and %u, %word\n%result: u32 = iadd %none, u32(7)",
        "%result: u32 = select true, u32(7), %u",
        "%result: u32 = select %maybe, u32(7), u32(7)",
        "%pair: u32x2 = construct %u, u32(7)\n%result: u32 = extract %pair, 1",
    ] {
        assert_eq!(run(&text(body), &[0]), Ok(vec![7]), "{body}");
    }
}

#[test]
fn what_cannot_run_is_named() {
    let recursive = "function @again() -> void {\nentry:\n%none: void = call @again\nreturn\n}";
    let nested =
        "@Row = OpTypeArray u32 u32(2)\n@Rows = OpTypeArray @Row u32(2)\n@rows: @Rows*Private = OpVariable Private";
    let huge = "@Huge = OpTypeArray u32x4 u32(2147483648)\n@huge: @Huge*Private = OpVariable Private";
    for (declarations, body, kind, message) in [
        ("", "%x: f32 = OpDPdx f32(1.0)\nreturn", ErrorKind::Unsupported, "function \"main\": OpDPdx in invocation 0"),
        ("", "%x: u32 = OpExtInst @glsl PackUnorm4x8 %word\nreturn", ErrorKind::Unsupported, "PackUnorm4x8"),
        ("", "unreachable", ErrorKind::Invalid, "unreachable in invocation 0"),
        ("", "jump again\nagain:\njump again", ErrorKind::Limit, "step limit"),
        (
            "",
            "%at: u32*StorageBuffer = access @output, u32(0), u32(1)\nstore %at, %word\nreturn",
            ErrorKind::Invalid,
            "byte 4",
        ),
        (
            nested,
            "%at: u32*Private = access @rows, u32(0), u32(2)\nstore %at, %word\nreturn",
            ErrorKind::Invalid,
            "index 2",
        ),
        (
            nested,
            "%at: u32*Private = access @rows, u32(1), i32(-1)\nstore %at, %word\nreturn",
            ErrorKind::Invalid,
            "index -1",
        ),
        (recursive, "%none: void = call @again\nreturn", ErrorKind::Invalid, "recursive"),
        (huge, "return", ErrorKind::Limit, "scalars"),
    ] {
        let mut options = strict();
        options.step_limit = 1000;
        assert_fails(run_with(&shader("1 1 1", declarations, body), &[0], Vec::new(), &options), kind, message);
    }
}

/// The verifier leaves the types of opaque instructions alone, so the interpreter meets any.
#[test]
fn mistyped_instructions_never_panic() {
    let declarations = "@Two = OpTypeMatrix f32x2 2\n@Empty = OpTypeStruct\n@two: @Two = OpConstantNull
        @empty: @Empty = OpConstantNull\n@vector: f16x3 = OpConstantNull\n@null: u32*Workgroup = OpConstantNull";
    let types = ["u32", "u8", "u64", "f16", "f32x2", "bool", "u32x4", "@Two", "@Empty", "void", "u32*StorageBuffer"];
    let values = [
        "%word",
        "%out",
        "@index",
        "@input",
        "@null",
        "@two",
        "@empty",
        "@vector",
        "@main",
        "@Two",
        "@glsl",
        "true",
        "u32(3)",
        "i64(-1)",
        "f64(-2.5)",
    ];
    let forms = [
        "OpAtomicIAdd $ u32(1) u32(0) $",
        "OpAtomicCompareExchange $ u32(1) u32(0) u32(0) $ $",
        "OpArrayLength $ 0",
        "OpCopyLogical $",
        "OpTranspose $",
        "OpMatrixTimesMatrix $ $",
        "OpVectorTimesMatrix $ $",
        "OpExtInst @glsl Atan2 $ $",
        "OpExtInst @glsl Cross $ $",
        "OpExtInst @glsl MatrixInverse $",
        "OpExtInst @glsl UnpackHalf2x16 $",
        "OpGroupNonUniformAllEqual u32(3) $",
        "OpGroupNonUniformAny u32(3) $",
        "OpGroupNonUniformBallotBitExtract u32(3) $ $",
        "OpGroupNonUniformShuffleDown u32(3) $ $",
        "OpGroupNonUniformFMin u32(3) ExclusiveScan $",
        "OpGroupNonUniformSMax u32(3) ClusteredReduce $ $",
    ];
    let (mut state, mut ran) = (1u64, 0);
    let mut pick = |items: &[&'static str]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        items[(state >> 33) as usize % items.len()]
    };
    for _ in 0..5000 {
        let (ty, form) = (pick(&types), pick(&forms));
        let instruction = (0..3).fold(form.to_owned(), |form, _| form.replacen('$', pick(&values), 1));
        let user = if ty.contains('*') { "store %x, %word" } else { "" };
        let text = shader("2 1 1", declarations, &format!("%x: {ty} = {instruction}\n{user}\nreturn"));
        ran += usize::from(run_with(&text, &[1, 2], Vec::new(), &RunOptions::default()).is_ok());
    }
    assert!(ran > 500, "only {ran} ran to their end");
}

#[test]
fn too_little_memory_is_a_status() {
    let text = computing(9, "", "jump a\na:\nbranch false, a, b\nb:\n%result: u32 = iadd %word, %lane");
    let (mut buffer, mut failures) = (vec![MaybeUninit::uninit(); 1 << 16], 0);
    for size in (0..buffer.len()).step_by(16) {
        let arena = Arena::in_buffer(&mut buffer[..size]);
        let Ok(module) = Module::parse(&arena, text.as_bytes(), Entry::All) else { continue };
        let (mut input, mut output) = ([1; 9], [0; 9]);
        let mut options = strict();
        options.subgroup_size = 1;
        match module.interpret([Buffer::new(0, 0, &mut input), Buffer::new(0, 1, &mut output)], &options) {
            Err(error) => assert_eq!(error.error().kind(), ErrorKind::OutOfMemory),
            Ok(()) => return assert!(failures > 0 && output == [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        }
        failures += 1;
    }
    panic!("no buffer is large enough");
}

#[test]
fn an_extreme_of_a_nan_is_undefined_but_within_its_range() {
    let mut options = RunOptions::default();
    options.checks_facts = true;
    for operation in ["fmin %x, f32(2.0)", "fmax %x, f32(2.0)", "fclamp %x, f32(2.0), f32(3.0)"] {
        let text =
            computing(1, "", &format!("%x: f32 = bitcast %word\n%y: f32 = {operation}\n%result: u32 = bitcast %y"));
        assert_eq!(run_with(&text, &floats([f32::NAN]), Vec::new(), &options), Ok(floats([2.0])));
        assert_fails(run(&text, &floats([f32::NAN])), ErrorKind::Invalid, "undefined");
    }
}

#[test]
fn memory_that_the_analyses_call_shared_is_shared() {
    let mut options = RunOptions::default();
    options.checks_facts = true;
    for class in ["Workgroup", "CrossWorkgroup", "TaskPayloadWorkgroupEXT", "UniformConstant", "PhysicalStorageBuffer"]
    {
        let declaration = format!("@pair: u32[2]*{class} = OpVariable {class}");
        let text =
            computing(2, &declaration, &format!("%p: u32*{class} = access @pair, u32(1)\n%result: u32 = load %p"));
        assert_eq!(run_with(&text, &[0, 0], Vec::new(), &options), Ok(vec![0, 0]), "{class}");
    }
}
