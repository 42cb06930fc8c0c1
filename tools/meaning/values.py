"""What a run computes with, and how it can end."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Value = Any  # An unsigned int, a float, a bool, a Pointer, a tuple of values, or None for undefined.


class Unjudged(Exception):
    """The run hit undefined behaviour, or something that this interpreter cannot follow."""


class Stopped(Exception):
    """The invocation ended early: a kill, or its like in ray tracing and mesh shading."""


class Pointer(NamedTuple):
    storage: str
    name: int  # The same in both modules: a hash of the variable's signature, or an address.
    copy: int  # Tells apart variables that the outside cannot see.
    path: tuple[int, ...]

    def at(self, *indices: int) -> "Pointer":
        return Pointer(self.storage, self.name, self.copy, self.path + indices)

    def address(self) -> int:
        return (self.name + (digest(self.path) if any(self.path) else 0)) % 2**64


class Outcome(NamedTuple):
    effects: list[tuple[str, Value]]
    writes: dict[Pointer, Value]


def digest(thing: object) -> int:
    return zlib.crc32(repr(thing).encode())


def leaves(value: Value) -> Iterator[Value]:
    if type(value) is tuple:
        for part in value:
            yield from leaves(part)
    else:
        yield value


def replaced(whole: Value, path: Sequence[int], part: Value) -> Value:
    if not path:
        return part
    return (*whole[: path[0]], replaced(whole[path[0]], path[1:], part), *whole[path[0] + 1 :])
