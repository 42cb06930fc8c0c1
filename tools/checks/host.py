"""The analyses through the host interface, beside those of the same shader as a module."""

import argparse
from pathlib import Path

from .cases import cases_in, compiled
from .process import TOOLS, Failure, all_of, passing, run, scratch


def host(args: argparse.Namespace) -> bool:
    """Each loop of the cases has the same count in place as in a module, and each index the same verdict."""
    program, root = scratch(""), TOOLS.parent
    run("cc", "-O1", "-I", root / "include", "-o", program, TOOLS / "hostrun.c", root / "build/libtepui.a")
    kinds: list[str] = []

    def check(case: Path) -> None:
        for kind, in_module, in_place in map(str.split, run(program, compiled(case)).splitlines()):
            kinds.append(kind)
            if in_module != in_place:
                raise Failure(f"a {kind} has {in_module} in the module, and {in_place} in place")

    passed, total = passing(cases_in(args.folder), check)
    loops, indices = kinds.count("loop"), kinds.count("index")
    return all_of(f"cases agree in place, on {loops} loops and {indices} indices", passed, total) and loops > 0
