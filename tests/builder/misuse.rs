//! Each misuse is an error that names its cause.

use spirv::{Capability, Decoration, Op};
use tepui::{Arena, Builder, Cursor, ErrorKind, Place};

use super::Shader;

/// A shader that is ended after `misuse` is refused with `cause` in the message.
#[track_caller]
fn refuses<T>(cause: &str, misuse: impl FnOnce(&mut Shader) -> T) {
    let arena = Arena::on_heap();
    let mut shader = Shader::new(&arena, 0x1_0300);
    misuse(&mut shader);
    let message = shader.end().err().expect("the shader is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

/// Opens an if.
fn branch(b: &mut Shader) -> u32 {
    let condition = b.condition(0);
    b.push_if(condition)
}

/// A phi after an if, the last blocks of the arms, and a value for it.
fn join(b: &mut Shader) -> (u32, [u32; 2], u32) {
    branch(b);
    let (arms, block, int) = ([b.push_else(), b.pop_if()], b.current_block(), b.int);
    (b.phi(block, int), arms, b.number(1))
}

#[test]
fn the_first_error_sticks_and_names_its_call() {
    let arena = Arena::on_heap();
    let mut b = Builder::new(&arena, 0x1_0300);
    let boolean = b.instruction(Op::TypeBool as u32, None, &[]);
    assert_eq!(b.instruction(60_000, None, &[]), u32::MAX);
    assert_eq!((b.constant(boolean, 1), b.pop_if()), (u32::MAX, u32::MAX));
    let error = b.status().unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::Unsupported, Place::Call(2)));
    assert_eq!(b.finish().err(), Some(error));
    assert!(Builder::new(&arena, 0x1_0700).status().unwrap_err().to_string().contains("version"));
    assert!(Builder::new(&arena, 0x1_0000).finish().err().unwrap().to_string().contains("memory model"));
}

#[test]
fn wrong_types_and_operands() {
    refuses("wrong type", |b| [b.condition(0), b.number(1)].map(|other| b.op(Op::IAdd, &[other, other])));
    refuses("must be a boolean", |b| [b.number(1)].map(|number| b.push_if(number)));
    refuses("too few operands", |b| [b.number(1)].map(|number| b.op(Op::IAdd, &[number])));
    refuses("needs a result type", |b| [b.number(1)].map(|number| b.op(Op::ConvertUToF, &[number])));
    refuses("is no type", |b| [b.number(1)].map(|number| b.constant(number, 1)));
    refuses("points to another type", |b| [b.condition(0)].map(|truth| b.store(0, truth)));
    refuses("selects no part", |b| [b.load(0)].map(|index| b.op(Op::AccessChain, &[b.buffer, index])));
    refuses("differ from the function's type", |b| [b.helper()].map(|helper| b.op(Op::FunctionCall, &[helper])));
    refuses("a return gives another type", |b| [b.number(1)].map(|number| b.op(Op::ReturnValue, &[number])));
    refuses("no result to use", |b| {
        let operands = [b.word(0), b.number(1)];
        let store = b.op(Op::Store, &operands);
        b.store(0, store)
    });
    refuses("no result to use", |b| {
        let nothing = b.op(Op::FunctionCall, &[b.main]);
        b.op(Op::EmitStreamVertex, &[nothing])
    });
    refuses("two cases for one value", |b| {
        let (selector, block) = (b.load(0), b.block());
        b.op(Op::Switch, &[selector, block, 4, block, 4, block])
    });
    refuses("not supported", |b| b.extended("GLSL.std.460", 1, None, &[]));
}

#[test]
fn wrong_declarations() {
    refuses("no struct that has this member", |b| b.op(Op::MemberDecorate, &[b.int, 0, Decoration::Offset as u32, 0]));
    refuses("Kernel capability must come before", |b| b.op(Op::Capability, &[Capability::Kernel as u32]));
    refuses("has a memory model already", |b| b.op(Op::MemoryModel, &[0, 1]));
    refuses("a declaration uses a value of a function", |b| [b.load(0)].map(|n| b.op(Op::TypeArray, &[b.int, n])));
    refuses("has no body", |b| b.helper());
    refuses("no parameter 1", |b| [b.helper()].map(|helper| b.parameter(helper, 1)));
    refuses("recursive", |b| b.op(Op::FunctionCall, &[b.main]));
    refuses("zero byte", |b| b.entry_point(5, "a\0b"));
}

#[test]
fn numbers_of_another_function() {
    refuses("another function's", |b| {
        let (foreign, helper) = (b.load(0), b.helper());
        b.set_cursor(helper, Cursor::End(0));
        (0..4).for_each(|index| _ = b.load(index));
        b.op(Op::ReturnValue, &[foreign])
    });
    refuses("another function's", |b| {
        let helper = b.helper();
        let foreign = b.parameter(helper, 0);
        b.load(0);
        b.store(0, foreign)
    });
    refuses("another function's", |b| {
        let (foreign, helper) = (b.block(), b.helper());
        b.set_cursor(helper, Cursor::End(0));
        b.block();
        b.op(Op::Branch, &[foreign])
    });
}

#[test]
fn unbalanced_constructs() {
    refuses("an if is popped", |b| b.pop_if());
    refuses("an if is popped", |b| [branch(b), b.push_loop(0), b.pop_if()]);
    refuses("a loop is popped", |b| [b.push_loop(0), branch(b), b.pop_loop()]);
    refuses("an else has no open if", |b| [branch(b), b.push_else(), b.push_else()]);
    refuses("no open loop", |b| [b.push_loop(0), b.push_continue(), b.push_continue()]);
    refuses("never popped", branch);
    refuses("outside every loop", |b| [b.push_loop(0), b.break_loop(), b.pop_loop(), b.continue_loop()]);
    refuses("in a continue construct", |b| [b.push_loop(0), b.push_continue(), b.break_loop()]);
    refuses("limit of 1023", |b| (0..1024).map(|_| b.push_loop(0)).count());
    refuses("an if is popped", |b| [branch(b), b.entry_point(5, "other"), b.pop_if()]);
}

#[test]
fn misplaced_code() {
    refuses("code follows the jump", |b| [b.push_loop(0), b.break_loop(), b.load(0)]);
    refuses("code follows the jump", |b| b.op(Op::Kill, &[]));
    refuses("goes on after the cursor", |b| {
        [(b.load(0), b.main)].map(|(it, main)| b.set_cursor(main, Cursor::Before(it)))
    });
    refuses("first block", |b| b.op(Op::Branch, &[0]));
    refuses("has no terminator", |b| {
        let (main, [open, other]) = (b.main, [b.block(), b.block()]);
        b.op(Op::Branch, &[open]);
        b.set_cursor(main, Cursor::End(other))
    });
    refuses("does not dominate", |b| {
        let [_, inner, _] = [branch(b), b.load(0), b.pop_if()];
        b.store(1, inner)
    });
    refuses("needs a branch or a switch", |b| [b.block()].map(|merge| b.op(Op::SelectionMerge, &[merge, 0])));
}

#[test]
fn wrong_phis() {
    refuses("no source for block", |b| [join(b)].map(|(phi, arms, one)| b.phi_source(phi, arms[0], one)));
    refuses("block 0, which does not lead to it", |b| [join(b)].map(|(phi, _, one)| b.phi_source(phi, 0, one)));
    refuses("another type", |b| [(join(b), b.condition(0))].map(|((phi, arms, _), it)| b.phi_source(phi, arms[0], it)));
    refuses("is no phi", |b| [b.load(0)].map(|load| b.phi_source(load, 0, load)));
    refuses("first block can have no phi", |b| [b.int].map(|int| b.phi(0, int)));
    refuses("two sources", |b| {
        let (phi, arms, one) = join(b);
        [one, b.number(2)].map(|value| b.phi_source(phi, arms[0], value))
    });
}
