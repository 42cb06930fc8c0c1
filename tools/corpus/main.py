"""make-corpus OUTDIR: build a corpus of third-party SPIR-V from packages fetched by name.

Needs Debian 12 on x86-64 (after `apt-get update`), with cargo, pip, micromamba, and Debian's binutils,
clang-15, glslc, llvm-spirv-15 and spirv-tools. `make corpus` installs what is missing and runs this.
Writes OUTDIR/<set>/<name>.spv and OUTDIR/index.tsv, for tests only: never commit them.
OUTDIR/.cache holds downloads and rejection logs. The sets are rebuilt when tools/corpus changes.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from .binary import ENTRY_POINT, functions, instructions, search
from .packages import run
from .sets import SETS

MODELS = dict(enumerate("Vertex TessControl TessEval Geometry Fragment GLCompute Kernel".split()))
MODELS |= dict(enumerate("RayGen Intersection AnyHit ClosestHit Miss Callable".split(), 5313))


def build(folder: Path, seen: set[str]) -> Iterator[list[str]]:
    """Write one set's valid modules that are not in `seen`, and yield their index rows."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, binary, root in SETS[folder.name]():
        digest, path = hashlib.sha256(binary).hexdigest()[:16], folder / f"{name}.spv"
        if not binary or digest in seen or path.exists():
            continue
        if run("sh", "-c", 'spirv-val - && echo ok || { echo "in $0" >&2; false; }', name, stdin=binary):
            seen.add(digest)
            path.write_bytes(binary)
            bodies = list(functions(binary))
            models = sorted({MODELS.get(i[1], str(i[1])) for i in instructions(binary) if i[0] == ENTRY_POINT})
            counts = len(bodies), sum(map(len, bodies)), sum(len(search(body)[1]) for body in bodies)
            yield [
                folder.name,
                name,
                digest,
                str(len(binary) // 4),
                ",".join(models) or "-",
                *map(str, counts),
                (root / ".origin").read_text(),
            ]


def build_all(out: Path) -> None:
    (out / ".cache").mkdir(parents=True, exist_ok=True)
    sources = sorted(Path(__file__).parent.glob("*.py"))
    recipe = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    os.chdir(out / ".cache")
    index: list[list[str]] = []
    for name in SETS:
        done = Path(f"{name}.{recipe}.json")
        rows = json.loads(done.read_text()) if done.exists() else []
        if not rows or not all((out / name / f"{row[1]}.spv").exists() for row in rows):
            if not (rows := sorted(build(out / name, {row[2] for row in index}))):
                sys.exit(f"{name}: no valid module; see {out}/.cache/rejected.log")
            done.write_text(json.dumps(rows))
        print(f"{name}: {len(rows)} modules", flush=True)
        index += rows
    header = "set name sha256 words models functions blocks loops package".split()
    (out / "index.tsv").write_text("".join("\t".join(row) + "\n" for row in [header, *index]))


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.setrecursionlimit(100_000)
    build_all(Path(sys.argv[1]).resolve())
