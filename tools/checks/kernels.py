"""The check on OpenCL kernels: PoCL runs each before and after the passes, on the same made-up arguments.

OCL_ICD_VENDORS must name the vendors folder of a PoCL that takes SPIR-V, as `make corpus-tests` does.
"""

import argparse
import hashlib
import os
import struct
import tempfile
from collections import Counter
from pathlib import Path

from corpus.opencl import opencl

from .binary import DECORATE, IMPORT, LINKAGE_ATTRIBUTES, instructions, require_inlined
from .command import optimized
from .process import TOOLS, WORK, Failure, all_of, passing, run, scratch
from .signatures import Kernel, kernels_of
from .validators import accepting

LEVELS = "-O0", "-O2"
ROUNDS = 8
SECONDS = 20
NAME = 5


class Unjudged(Exception):
    """The original gives no result to compare with. The message completes "the original ..."."""


class Pocl:
    """Runs kernels through tools/clrun.c."""

    def __init__(self) -> None:
        self.runner = scratch("")
        run("cc", "-O1", "-o", self.runner, TOOLS / "clrun.c", "-lOpenCL")
        # On one thread, workgroups take their turns in order, so atomics and races give the same result each time.
        os.environ.update(POCL_CACHE_DIR=tempfile.mkdtemp(dir=WORK), POCL_CPU_MAX_CU_COUNT="1")
        os.environ["POCL_WORK_GROUP_METHOD"] = "cbs"  # The default crashes on barriers near an irreducible loop.
        run(self.runner, "--build")  # Without a device, stop here and do not blame the kernels.

    def build_ahead(self, modules: list[Path]) -> None:
        """This only saves time: a module that a crash leaves unbuilt is built when it is run."""
        cores = os.cpu_count() or 1
        batches = [modules[first::cores] for first in range(cores)]

        def build(batch: int) -> None:
            run(self.runner, "--build", *batches[batch], seconds=SECONDS * (1 + len(batches[batch])))

        passing(range(cores), build)

    def results(self, kernel: Kernel, module: Path, rounds: int, seconds: int = SECONDS) -> list[str]:
        """A word for each argument in each round."""
        return run(
            self.runner, module, kernel.name, kernel.dimensions, rounds, *kernel.arguments, seconds=seconds
        ).split()

    def reference(self, kernel: Kernel) -> tuple[int, list[str]]:
        """How many rounds the original can be judged on, and its results."""
        if kernel.obstacle or not accepting(kernel.module):
            raise Unjudged(kernel.obstacle or "is accepted by no validator")
        for rounds in ROUNDS, 1:  # The first round's arguments are the likeliest to keep a kernel in bounds.
            try:
                results = self.results(kernel, kernel.module, rounds)
                if set(results) <= {"-"}:
                    raise Unjudged("writes nothing")
                if results == self.results(kernel, kernel.module, rounds):
                    return rounds, results
                obstacle = "is not deterministic"
            except Failure as failure:
                if failure.status is None:
                    raise Unjudged("times out") from None
                if failure.status > 0:
                    raise Unjudged(f"is refused by PoCL: {str(failure).rpartition('clrun: ')[2]}") from None
                obstacle = "crashes"
        raise Unjudged(obstacle)


def compile_sources(folder: Path, keep: str) -> list[Path]:
    into = Path(keep or tempfile.mkdtemp(dir=WORK))
    into.mkdir(parents=True, exist_ok=True)
    modules = []
    for source in sorted(folder.glob("*.cl")):
        for level in LEVELS:
            module = into / f"{source.stem}{level}.spv"
            if not module.write_bytes(opencl(source, level)):
                raise Failure(f"{source}: does not compile at {level}; rejected.log says why")
            modules.append(module)
    return modules


def sample_of(folder: Path, size: int, max_bytes: int) -> list[Kernel]:
    """Chosen by a hash of their names, so that the sample changes little when the corpus does.

    PoCL builds a whole module to run one kernel, so the largest modules would take most of the time.
    """
    modules = [path for path in folder.rglob("*.spv") if ".cache" not in path.relative_to(folder).parts]
    found = [kernel for module in modules for kernel in kernels_of(module)]
    small = [kernel for kernel in found if kernel.module.stat().st_size <= max_bytes]
    small.sort(
        key=lambda kernel: hashlib.sha256(f"{kernel.module.relative_to(folder)} {kernel.name}".encode()).digest()
    )
    print(f"{len(found) - len(small)} of {len(found)} kernels left out: their modules are over {max_bytes} bytes")
    print(f"{len(small[:size])} of the other {len(small)} sampled", flush=True)
    return small[:size]


def without_exports(module: Path) -> Path:
    """A copy in which PoCL can only run the entry points.

    llvm-spirv writes a kernel as an exported function, and an entry point of the same name that calls it. Reading
    such a module, it takes the function and drops the entry point, which is where tepui has inlined everything.
    """

    def is_kept(first: int, *operands: int) -> bool:
        op = first & 0xFFFF
        return op != NAME and not (op == DECORATE and operands[1] == LINKAGE_ATTRIBUTES and operands[-1] != IMPORT)

    words = [word for instruction in instructions(module) if is_kept(*instruction) for word in instruction]
    copy = scratch()
    copy.write_bytes(module.read_bytes()[:20] + struct.pack(f"<{len(words)}I", *words))
    return copy


def distinct_outputs(module: Path, pipelines: list[str]) -> dict[str, Path]:
    """The valid output of each pipeline, except where an earlier one gave the same bytes."""
    outputs: dict[bytes, tuple[str, Path]] = {}
    for passes in pipelines:
        out = optimized(module, passes, accepting(module))
        require_inlined(out, passes)
        outputs.setdefault(out.read_bytes(), (passes, out))
        if {"prepare", "optimize"} & set(passes.split(",")):
            bare = without_exports(out)
            outputs.setdefault(bare.read_bytes(), (f"{passes}, without exports", bare))
    return dict(outputs.values())


def kernels(args: argparse.Namespace) -> bool:
    """OpenCL sources, or a sample of a corpus's kernels, come out valid and give the same results on PoCL."""
    pocl = Pocl()
    compiled = compile_sources(args.folder, args.keep)
    chosen = [kernel for module in compiled for kernel in kernels_of(module)]
    chosen = chosen or sample_of(args.folder, args.sample, args.max_bytes)
    modules = sorted({kernel.module for kernel in chosen if accepting(kernel.module)})
    outputs: dict[Path, dict[str, Path]] = {}
    valid, _ = passing(modules, lambda module: outputs.update({module: distinct_outputs(module, args.passes)}))
    pocl.build_ahead([path for module, made in outputs.items() for path in (module, *made.values())])
    obstacles: list[str] = []
    judged: list[int] = []

    def check(kernel: Kernel) -> None:
        if kernel.module in modules and kernel.module not in outputs:
            raise Failure("not run, since its module failed")
        try:
            rounds, expected = pocl.reference(kernel)
        except Unjudged as obstacle:
            print(f"{kernel}: not judged: the original {obstacle}\n", end="", flush=True)
            obstacles.append(str(obstacle))
            return
        judged.append(rounds)
        for passes, out in outputs[kernel.module].items():
            try:
                results = pocl.results(kernel, out, rounds, 3 * SECONDS)
            except Failure as failure:
                raise Failure(f"after {passes}: {failure}") from None
            if results != expected:
                first = next(at for at, word in enumerate(expected) if results[at : at + 1] != [word])
                round_number, argument = divmod(first, len(kernel.arguments))
                command = " ".join(map(str, (kernel.name, kernel.dimensions, rounds, *kernel.arguments)))
                raise Failure(f"after {passes}: argument {argument} differs in round {round_number} of: {command}")

    passed, total = passing(chosen, check)
    for obstacle, count in Counter(obstacles).most_common():
        print(f"{count} not judged: the original {obstacle}")
    print(f"{valid} of {len(modules)} modules come out valid")
    print(f"{len(judged)} of {total} kernels judged ({judged.count(1)} on one round); {args.share:.0%} must be")
    held = all_of("kernels give the same results", passed - len(obstacles), total - len(obstacles))
    return held and len(judged) >= args.share * total
