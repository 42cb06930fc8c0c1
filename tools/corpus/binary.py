"""Just enough of SPIR-V to find the functions, blocks and loops of a module."""

import struct
from collections.abc import Iterator

MAGIC = b"\x03\x02\x23\x07"
ENTRY_POINT, FUNCTION, FUNCTION_END, PHI, LABEL, BRANCH, BRANCH_IF, SWITCH = 15, 54, 56, 245, 248, 249, 250, 251


def instructions(binary: bytes, at: int = 20) -> Iterator[tuple[int, ...]]:
    """Each instruction as (opcode, *operands), until the bytes stop looking like instructions."""
    while at + 4 <= len(binary):
        opcode, size = struct.unpack_from("<HH", binary, at)
        if size == 0 or at + 4 * size > len(binary):
            return
        yield opcode, *struct.unpack_from(f"<{size - 1}I", binary, at + 4)
        at += 4 * size


def functions(binary: bytes) -> Iterator[dict[int, list[tuple[int, ...]]]]:
    """Each function definition's blocks, by label."""
    blocks: dict[int, list[tuple[int, ...]]] = {}
    for inst in instructions(binary):
        if inst[0] == FUNCTION_END and blocks:
            yield blocks
            blocks = {}
        elif inst[0] == LABEL:
            blocks[inst[1]] = [inst]
        elif blocks:
            blocks[next(reversed(blocks))].append(inst)


def search(blocks: dict[int, list[tuple[int, ...]]]) -> tuple[list[int], set[int]]:
    """Depth-first search: the reachable labels in reverse postorder, and the loop headers."""
    state: dict[int, bool] = {}  # whether a visited block is finished
    order: list[int] = []
    headers: set[int] = set()

    def visit(label: int) -> None:
        state[label] = False
        opcode, *operands = blocks[label][-1]
        targets = {BRANCH: operands, BRANCH_IF: operands[1:3], SWITCH: operands[1::2]}.get(opcode, [])
        if opcode == SWITCH and (len(operands) % 2 or not all(t in blocks for t in targets)):
            targets = operands[1::3]  # 64-bit case literals
        for target in reversed(targets):
            if target not in state:
                visit(target)
            elif not state[target]:
                headers.add(target)
        state[label] = True
        order.append(label)

    visit(next(iter(blocks)))
    return order[::-1], headers
