"""Small modules that ask for very much: each must be refused, or handled, at once and in little memory."""

import argparse
import struct
from collections.abc import Callable

from .process import TEPUI, Failure, all_of, passing, run, scratch

SECONDS, BUFFER = 20, 256 << 20
COMMANDS = (
    ("opt",),
    ("opt", "--passes", "optimize"),
    ("patch", "--clamp-indices", "--bound-loops", "100", "--fuel", "1000"),
)
HEAD = """tir 1
spirv 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute @main "main"
OpExecutionMode @main LocalSize 1 1 1
@word: u32*Workgroup = OpVariable Workgroup
"""


def shader(declarations: str, body: str) -> bytes:
    return f"{HEAD}{declarations}\nfunction @main() -> void {{\n%x: u32 = load @word\n{body}\nreturn\n}}\n".encode()


def doubling_calls() -> bytes:
    leaf = "function @f0() -> void {\nstore @word, u32(1)\nreturn\n}\n"
    tree = "".join(f"function @f{n + 1}() -> void {{\ncall @f{n}\ncall @f{n}\nreturn\n}}\n" for n in range(40))
    return shader(leaf + tree, "call @f40")


def huge_array() -> bytes:
    body = """%a: u32[2147483648]*Function = variable Function
        %b: u32[2147483648]*Function = variable Function
        %p: u32*Function = access %a, u32(2147483647)
        store %p, %x
        copy_memory %b, %a
        %q: u32*Function = access %b, %x
        %y: u32 = load %q
        store @word, %y"""
    return shader("", body)


def copied(types: str, last: str) -> bytes:
    """A value of the last type is copied from one variable to another, and on to shared memory."""
    body = f"""%a: {last}*Function = variable Function
        %b: {last}*Function = variable Function
        copy_memory %b, %a
        %v: {last} = load %b
        store @whole, %v"""
    return shader(f"{types}@whole: {last}*Workgroup = OpVariable Workgroup", body)


def nested(kind: str, rest: str, depth: int) -> Callable[[], bytes]:
    """`rest` holds the other operands of each type, with `@` for the type below it."""
    lines = (f"@t{n + 1} = {kind} @t{n} {rest.replace('@', f'@t{n}')}\n" for n in range(depth))
    return lambda: copied("@t0 = OpTypeStruct u32\n" + "".join(lines), f"@t{depth}")


def huge_bound() -> bytes:
    return struct.pack("<7I", 0x07230203, 0x10300, 0, 2**32 - 1, 0, 2 << 16 | 19, 2**32 - 2)


# Each with a part of the message that refuses it, or "" if it must be handled.
MODULES: dict[str, tuple[Callable[[], bytes], str]] = {
    "a call tree that doubles 40 times": (doubling_calls, "too large"),
    "an array of 2^31 elements": (huge_array, ""),
    "structs nested 100,000 deep": (nested("OpTypeStruct", "", 100_000), ""),
    "arrays nested 100,000 deep": (nested("OpTypeArray", "u32(2)", 100_000), ""),
    "a struct that doubles 200 times": (nested("OpTypeStruct", "@", 200), ""),
    "an id bound of 2^32": (huge_bound, "bound"),
}


def limits(_: argparse.Namespace) -> bool:
    """Modules that ask for very much get their result or their refusal, in 20 s and a buffer of 256 MiB."""

    def check(name: str) -> None:
        (make, refusal), module = MODULES[name], scratch()
        module.write_bytes(make())
        for command, *flags in COMMANDS:
            try:
                run(TEPUI, command, module, "-o", scratch(), "--memory", BUFFER, *flags, seconds=SECONDS)
            except Failure as failure:
                if refusal and failure.is_refusal and refusal in str(failure):
                    continue
                raise
            if refusal:
                raise Failure(f"{command} did not refuse it")

    return all_of("modules that ask for very much hold", *passing(MODULES, check))
