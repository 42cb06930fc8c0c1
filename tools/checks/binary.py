"""What the checks read directly from the words of a module."""

import struct
from collections import Counter
from pathlib import Path

from .process import Failure

ENTRY_POINT, EXECUTION_MODE, FUNCTION, CALL, DECORATE, MULTIPLY, LABEL = 15, 16, 54, 57, 71, 132, 248
MERGES, KILLS = (246, 247), (252, 4416, 4448, 4449)
INERT = 8, 12, 56, LABEL, 317  # Line, ExtInst (debug information), FunctionEnd, Label, NoLine.
LINKAGE_ATTRIBUTES, IMPORT = 41, 1
KERNEL = 2 << 16 | 17, 6  # A whole OpCapability instruction.


def instructions(module: Path) -> list[tuple[int, ...]]:
    data = module.read_bytes()
    words = struct.unpack(f"<{len(data) // 4}I", data)
    found, at = [], 5
    while at < len(words):
        found.append(words[at : at + (words[at] >> 16)])
        at += words[at] >> 16
    return found


def opcodes(module: Path) -> Counter[int]:
    return Counter(instruction[0] & 0xFFFF for instruction in instructions(module))


def calls_left(module: Path) -> int:
    """How many calls inlining should have removed."""
    entries, exported = set(), set()
    bodies: dict[int, list[int]] = {}
    callees: dict[int, list[int]] = {}
    function = None
    for first, *operands in instructions(module):
        op = first & 0xFFFF
        if op == ENTRY_POINT:
            entries.add(operands[1])
        elif op == DECORATE and operands[1] == LINKAGE_ATTRIBUTES and operands[-1] != IMPORT:
            exported.add(operands[0])
        elif op == FUNCTION:
            function = operands[1]
            bodies[function], callees[function] = [], []
        elif function is not None:
            bodies[function].append(op)
            if op == CALL:
                callees[function].append(operands[2])

    def may_be_called(callee: int) -> bool:
        work = [op for op in bodies[callee] if op not in INERT]
        return LABEL not in bodies[callee] or (len(work) == 1 and work[0] in KILLS)

    # Exported functions keep their calls, and so do the functions that those calls keep alive.
    library: set[int] = set()
    reached = exported & bodies.keys()
    while reached := reached - entries - library:
        library |= reached
        reached = {callee for caller in reached for callee in callees[caller]}
    callers = callees.keys() - library if entries else ()
    return sum(not may_be_called(callee) for caller in callers for callee in callees[caller])


def require_inlined(out: Path, passes: str) -> None:
    if {"prepare", "optimize"} & set(passes.split(",")) and (count := calls_left(out)):
        raise Failure(f"after {passes}: {count} calls are left")
