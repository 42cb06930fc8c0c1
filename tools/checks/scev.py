"""The check of trip counts on LLVM IR: examples/llvm beside LLVM's ScalarEvolution, and beside real runs.

`make llvm-programs` builds the two programs that it compares.
"""

import argparse
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from . import random_loops
from .loop_runs import Loop, Runs, observed
from .process import TOOLS, WORK, Failure, all_of, passing, run

OURS, THEIRS = TOOLS.parent / "build/llvm-trips", TOOLS.parent / "build/scev-trips"
# ScalarEvolution needs each loop to have one preheader and one latch.
LEVELS = {
    "mem2reg": (["-O0", "-Xclang", "-disable-O0-optnone"], "mem2reg,loop-simplify,instnamer"),
    "-O1": (["-O1"], "loop-simplify,instnamer"),
    "-O2": (["-O2"], "loop-simplify,instnamer"),
}
# What ScalarEvolution knows and Tepui cannot be told: that a loop must end, and assumptions.
PRIVILEGES = re.compile(r'(?<=!"llvm\.loop\.)mustprogress| mustprogress| willreturn|^.*call void @llvm\.assume.*', re.M)
LOOP = re.compile(rb"\b(for|while)\s*\(")
FUNCTIONS_PER_FILE = 200
UNBOUNDED = 2**128


@dataclass
class Trips:
    least: int
    most: int
    is_dead: bool
    """The loop is proved never to be entered, so any count is true of it."""
    is_void: bool
    """A counter breaks its wrap flag before `least` trips, so no run that is defined makes them."""

    def __str__(self) -> str:
        return "dead" if self.is_dead else "unknown" if self.most == UNBOUNDED else f"{self.least} to {self.most}"

    def allows(self, runs: Runs) -> bool:
        return not self.is_dead and runs.most <= self.most and (runs.fewest is None or runs.fewest >= self.least)


def compiled(source: Path, level: str) -> str:
    flags, passes = LEVELS[level]
    opencl = ["-target", "spir64", "-cl-std=CL1.2"] if source.suffix == ".cl" else []
    output = "-w", "-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-"
    code = run("clang-15", *opencl, *flags, *output, source, seconds=300)
    return run("opt-15", "-S", f"-passes={passes}", stdin=code, seconds=300)


def counts(program: Path, code: str) -> dict[Loop, Trips]:
    line = r"(\S+) %(\S+): (\w+) ?(\d*)(?:, at least (\d+))?(, void)?"
    return {
        (function, header): Trips(
            int(most if kind == "exact" else least or 0), int(most or UNBOUNDED), kind == "dead", bool(void)
        )
        for function, header, kind, most, least, void in re.findall(line, run(program, "/dev/stdin", stdin=code))
    }


def compare(source: Path, level: str, is_generated: bool, keep: str) -> Counter[str]:
    whole = compiled(source, level)
    code = PRIVILEGES.sub("", whole)
    ours, theirs = counts(OURS, code), counts(THEIRS, code)
    privileged = theirs if code == whole else counts(THEIRS, whole)
    if ours.keys() != theirs.keys():
        raise Failure(f"{level}: only one of the two sees the loops {sorted(ours.keys() ^ theirs.keys())}")
    runs = observed(source, whole, list(ours)) if is_generated else {}
    tally, faults, rows = Counter[str](), [], []
    for loop, mine in ours.items():
        other = theirs[loop]
        rows.append(f"{level} {loop[0]} %{loop[1]}: Tepui {mine}, SCEV {other}, {runs.get(loop, 'not run')}\n")
        if loop in runs and not mine.allows(runs[loop]):
            faults.append(rows[-1])
        elif mine.is_dead or other.is_dead:
            continue
        elif max(mine.least, other.least) > min(mine.most, other.most) and not other.is_void:
            faults.append(rows[-1])
        marks = {
            "loops": True,
            "ran": loop in runs,
            "Tepui bounds": mine.most < UNBOUNDED,
            "SCEV bounds": other.most < UNBOUNDED,
            "SCEV as compiled": privileged[loop].most < UNBOUNDED,
            "Tepui tighter": mine.most < other.most,
            "SCEV tighter": other.most < mine.most,
            "overflow": other.is_void and other.least > mine.most,
        }
        tally.update({name: int(mark) for name, mark in marks.items()})
    if keep:
        Path(keep, f"{source.stem}.{level}.ll").write_text(code)
        Path(keep, f"{source.stem}.{level}.txt").write_text("".join(rows))
    if faults:
        raise Failure("contradictions:\n" + "".join(faults).rstrip())
    return tally


def has_loops(source: Path) -> bool:
    """False too for a file that does not compile by itself, as many in the corpus do not."""
    try:
        return bool(LOOP.search(source.read_bytes()) and counts(THEIRS, compiled(source, "mem2reg")))
    except Failure:
        return False


def judge(sources: list[Path], keep: str, is_generated: bool = False) -> bool:
    tallies: dict[str, list[Counter[str]]] = {level: [] for level in LEVELS}
    if keep:
        Path(keep).mkdir(parents=True, exist_ok=True)

    def check(job: tuple[str, str]) -> None:
        source, level = job
        tallies[level].append(compare(Path(source), level, is_generated, keep))

    score = passing([(str(source), level) for source in sources for level in LEVELS], check)
    totals = {level: sum(tallies[level], Counter[str]()) for level in LEVELS}
    columns = dict.fromkeys(name for tally in tallies["mem2reg"] for name in tally)
    print(" " * 8, *columns, sep="  ")
    for level, total in totals.items():
        print(f"{level:8}", *(f"{total[name]:{len(name)}}" for name in columns), sep="  ")
    keeps_up = all(total["Tepui bounds"] >= total["SCEV bounds"] > 0 for total in totals.values())
    if not keeps_up:
        print("Tepui bounds fewer loops than ScalarEvolution, or there are none")
    return all_of("modules have no contradiction", *score) and keeps_up


def scev(args: argparse.Namespace) -> bool:
    """C and OpenCL files: no trip count on their LLVM IR contradicts ScalarEvolution's"""
    return judge(sorted([*args.folder.glob("*.c"), *args.folder.glob("*.cl")]), args.keep)


def scev_corpus(args: argparse.Namespace) -> bool:
    """the same on the OpenCL sources of the corpus that have loops"""
    sources = sorted(args.folder.rglob("*.cl"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sources = list(compress(sources, pool.map(has_loops, sources)))
    return judge(sources, args.keep)


def scev_random(args: argparse.Namespace) -> bool:
    """the same on generated functions, whose runs must keep to the counts too"""
    seeds, sources = range(args.first_seed, args.first_seed + args.seeds), []
    for first in range(0, len(seeds), FUNCTIONS_PER_FILE):
        sources.append(Path(args.keep or WORK, f"seeds-{seeds[first]}.c"))
        sources[-1].parent.mkdir(parents=True, exist_ok=True)
        sources[-1].write_text(random_loops.source(seeds[first:][:FUNCTIONS_PER_FILE]))
    return judge(sources, args.keep, is_generated=True)
