"""The ways in which the checks call tepui."""

import json
import re
from pathlib import Path
from typing import Any

from .process import TEPUI, Failure, run, scratch, time_limit
from .validators import Validator, validate


def optimized(module: Path, passes: str, validators: list[Validator], *flags: str) -> Path:
    out = scratch()
    run(TEPUI, "opt", module, "--passes", passes, "-o", out, *flags, seconds=time_limit(module))
    validate(out, validators, " ".join((passes, *flags)))
    return out


def report(module: Path, *flags: str) -> list[dict[str, Any]]:
    functions: list[dict[str, Any]] = json.loads(run(TEPUI, "analyze", module, "--json", *flags))["functions"]
    return functions


def bench(modules: list[Path], *flags: object) -> list[tuple[float, int]]:
    """Best microseconds and peak arena bytes of each module."""
    rows = [line.split("\t") for line in run(TEPUI, "bench", *flags, *modules, seconds=300).splitlines()]
    if len(rows) != len(modules):
        raise Failure(f"bench printed {len(rows)} lines for {len(modules)} modules")
    return [(float(row[1]), int(row[2])) for row in rows]


def instructions_counted(option: str, *command: object) -> list[int]:
    """The machine instructions of a command in each dump that it or the option asks of callgrind.

    Unlike time, they do not depend on the load.
    """
    profile = scratch(".out")
    callgrind = "valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile}", "--combine-dumps=yes"
    run(*callgrind, option, *command, seconds=600)
    return [int(count) for count in re.findall(r"^summary: (\d+)", profile.read_text(), re.M)[:-1]]


def instructions_each(modules: list[Path], *flags: object) -> list[int]:
    """The machine instructions that `bench` takes for each module, with the reading of its file.

    It writes a line after each. The first is run twice, so that none is charged with the command's start-up.
    """
    counts = instructions_counted("--dump-after=write", TEPUI, "bench", "--repeat", 1, *flags, modules[0], *modules)
    if len(counts) != len(modules) + 1:
        raise Failure(f"callgrind gave {len(counts)} counts for {len(modules) + 1} modules")
    return counts[1:]
