"""Runs the generated loops on this machine, with a counter in each, to learn how many trips they really make."""

import re
from dataclasses import dataclass
from pathlib import Path

from .process import TOOLS, run, scratch

# A loop is named by its function and its header.
Loop = tuple[str, str]
FUNCTION = re.compile(r"^(define [^@]*@(\w+).*\{\n)((?:.*\n)*?)\}", re.MULTILINE)
UNDEFINED = "signed-integer-overflow,shift,integer-divide-by-zero"


@dataclass
class Runs:
    fewest: int | None
    """The fewest trips of a run that left the loop, if one did."""
    most: int


def reachable(successors: dict[str, list[str]], without: str) -> set[str]:
    seen, pending = {without}, [next(iter(successors))]
    while pending:
        if (block := pending.pop()) not in seen:
            seen.add(block)
            pending += successors[block]
    return seen - {without}


def with_counters(code: str, loops: list[Loop]) -> str:
    """Has the header of each loop call `observe`. Every block must have a name."""
    numbers = {loop: number for number, loop in enumerate(loops)}

    def rewrite(function: re.Match[str]) -> str:
        parts = re.split(r"^([\w.-]+):.*\n", function[3], flags=re.MULTILINE)
        blocks = dict(zip(parts[1::2], parts[2::2], strict=True))
        successors = {name: re.findall(r"label %([\w.-]+)", body) for name, body in blocks.items()}
        for header in (name for name in blocks if (function[2], name) in numbers):
            outside, trips = reachable(successors, header), f"%trips.{header}"
            edges = [name for name in blocks for target in successors[name] if target == header]
            sources = ", ".join(f"[{0 if name in outside else trips + '.next'}, %{name}]" for name in edges)
            phis = "".join(re.findall(r"^.* = phi .*\n", blocks[header], re.MULTILINE))
            blocks[header] = (
                f"{phis}{trips} = phi i64 {sources}\n{trips}.next = add i64 {trips}, 1\n"
                f"call void @observe(i32 {numbers[function[2], header]}, i64 {trips})\n{blocks[header][len(phis) :]}"
            )
        return function[1] + "".join(f"{name}:\n{body}" for name, body in blocks.items()) + "}"

    return FUNCTION.sub(rewrite, code) + "declare void @observe(i32, i64)\n"


def observed(source: Path, code: str, loops: list[Loop]) -> dict[Loop, Runs]:
    """`code` is the LLVM IR of `source`. Loops that no run reaches are left out."""
    checked, counted, program = scratch(".o"), scratch(".ll"), scratch("")
    counted.write_text(with_counters(code, loops))
    traps = f"-fsanitize={UNDEFINED}", f"-fsanitize-trap={UNDEFINED}"
    run("clang-15", "-w", "-c", *traps, "-Dfunctions=checked_functions", source, "-o", checked, seconds=300)
    run("clang-15", TOOLS / "run-loops.c", checked, counted, "-o", program, seconds=300)
    rows = [[int(word) for word in line.split()] for line in run(program, seconds=300).splitlines()]
    return {loops[number]: Runs(fewest if fewest <= most else None, most) for number, fewest, most in rows}
