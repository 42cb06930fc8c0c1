"""The kernels of an OpenCL module, with their parameters as tools/clrun.c takes them."""

import struct
from pathlib import Path
from typing import NamedTuple

from .binary import CALL, DECORATE, ENTRY_POINT, FUNCTION, KERNEL, instructions
from .process import Failure

INT, FLOAT, VECTOR, IMAGE, SAMPLER, ARRAY, STRUCT, POINTER, CONSTANT = 21, 22, 23, 25, 26, 28, 30, 32, 43
PARAMETER, LOAD, EXTRACT = 55, 61, 81
WORKGROUP_STORAGE, FUNCTION_STORAGE = 4, 7
PACKED, BUILT_IN = 10, 11
POSITIONS = 26, 27, 28  # WorkgroupId, LocalInvocationId, GlobalInvocationId.


class Kernel(NamedTuple):
    module: Path
    name: str
    dimensions: int
    arguments: tuple[str, ...]
    obstacle: str  # Why no arguments could be made up, or "".

    def __str__(self) -> str:
        return f"{self.module}: {self.name}"


class Declarations:
    """What a module says of its types and functions."""

    def __init__(self, module: Path) -> None:
        self.entries: dict[str, int] = {}
        self.types: dict[int, list[int]] = {}
        self.constants: dict[int, int] = {}
        self.packed: set[int] = set()
        self.positions: set[int] = set()
        self.bodies: dict[int, list[list[int]]] = {}
        body: list[list[int]] = []
        for first, *operands in instructions(module):
            op = first & 0xFFFF
            if op == ENTRY_POINT:
                name = struct.pack(f"<{len(operands) - 2}I", *operands[2:]).partition(b"\0")[0]
                self.entries[name.decode()] = operands[1]
            elif INT <= op <= POINTER:
                self.types[operands[0]] = [op, *operands[1:]]
            elif op == CONSTANT:
                self.constants[operands[1]] = operands[2]
            elif op == DECORATE and operands[1] == PACKED:
                self.packed.add(operands[0])
            elif op == DECORATE and operands[1] == BUILT_IN and operands[2] in POSITIONS:
                self.positions.add(operands[0])
            elif op == FUNCTION:
                body = self.bodies[operands[1]] = []
            else:
                body.append([op, *operands])

    def reached(self, function: int) -> list[list[int]]:
        """The instructions of a function and of all that it calls, each function once."""
        order = [function]
        for caller in order:
            order.extend({i[3] for i in self.bodies[caller] if i[0] == CALL} - set(order))
        return [instruction for each in order for instruction in self.bodies[each]]

    def parameters(self, function: int) -> list[int]:
        return [i[1] for i in self.bodies[function] if i[0] == PARAMETER]

    def dimensions(self, code: list[list[int]]) -> int:
        """As many as the code reads of its position. With more, work-items would race for the same elements."""
        loaded = {i[2] for i in code if i[0] == LOAD and i[3] in self.positions}
        return 1 + max((i[4] for i in code if i[0] == EXTRACT and i[3] in loaded), default=0)

    def layout(self, type_id: int) -> tuple[set[str], int, int]:
        """The scalars in a type, its size and its alignment."""
        op, *operands = self.types.get(type_id, [0])
        if op in (INT, FLOAT):
            letter = "f" if op == FLOAT and operands[0] > 16 else "i"  # The runner fills halves as integers.
            return {f"{letter}{operands[0]}"}, operands[0] // 8, operands[0] // 8
        if op == VECTOR:
            scalars, size, _ = self.layout(operands[0])
            size *= 4 if operands[1] == 3 else operands[1]
            return scalars, size, size
        if op == ARRAY:
            scalars, size, alignment = self.layout(operands[0])
            return scalars, size * self.constants[operands[1]], alignment
        if op != STRUCT:
            raise Failure("takes a type that is neither data nor a plain image or sampler")
        scalars, size, alignment = set(), 0, 1
        for more, length, aligned in map(self.layout, operands):
            aligned = 1 if type_id in self.packed else aligned
            scalars, size, alignment = scalars | more, size + -size % aligned + length, max(alignment, aligned)
        return scalars, size + -size % alignment, alignment

    def argument(self, type_id: int) -> str:
        op, *operands = self.types.get(type_id, [0])
        if op == SAMPLER:
            return "sampler"
        if op == IMAGE and operands[1] in (1, 2) and not any(operands[2:5]):  # 2D or 3D; no depth, layers or samples.
            return f"image:{operands[1] + 1}"
        if op == POINTER and operands[0] == WORKGROUP_STORAGE:
            return "local"
        scalars, size, _ = self.layout(operands[1] if op == POINTER else type_id)
        element = scalars.pop() if len(scalars) == 1 else "i32"
        return f"buffer:{element}" if op == POINTER and operands[0] != FUNCTION_STORAGE else f"value:{element}:{size}"


def kernels_of(module: Path) -> list[Kernel]:
    if KERNEL not in instructions(module):
        return []
    declared = Declarations(module)
    found = []
    for name, function in declared.entries.items():
        code = declared.reached(function)
        try:
            arguments, obstacle = tuple(map(declared.argument, declared.parameters(function))), ""
        except Failure as failure:
            arguments, obstacle = (), str(failure)
        found.append(Kernel(module, name, declared.dimensions(code), arguments, obstacle))
    return found
