"""Checks against what Mesa's NIR measures on the corpus (tools/peers)."""

import argparse
import csv
import hashlib
from collections import Counter
from pathlib import Path

from .command import bench, instructions_each, report
from .process import TOOLS

USEFUL_BOUND = 65536


def applications(folder: Path) -> dict[Path, dict[str, str]]:
    """NIR's row for each application shader of the corpus that is still the one it was measured on."""
    with (TOOLS / "peers/nir.tsv").open() as table:
        rows = {folder / r["module"]: r for r in csv.DictReader(table, delimiter="\t")}
    return {
        path: row
        for path, row in rows.items()
        if not row["module"].startswith(("cl-", "piglit"))
        and path.exists()
        and hashlib.sha256(path.read_bytes()).hexdigest().startswith(row["sha256"])
    }


def precision(args: argparse.Namespace) -> bool:
    """Shares of loops bounded and of dynamic indices proved in bounds, beside NIR's."""
    ours: Counter[str] = Counter()
    nir: Counter[str] = Counter()
    for module, row in applications(args.folder).items():
        nir.update({key: int(row[key]) for key in ("loops", "bounded", "indices", "in_bounds")})
        for function in report(module, "--freeze-specs"):
            counts = [loop["trips"].get("count") for loop in function["loops"]]
            ours.update(loops=len(counts), bounded=sum(c is not None and c <= USEFUL_BOUND for c in counts))
            ours.update(indices=function["indices"]["dynamic"], in_bounds=function["indices"]["in_bounds"])
    loops, nir_loops = (c["bounded"] / max(c["loops"], 1) for c in (ours, nir))
    indices, nir_indices = (c["in_bounds"] / max(c["indices"], 1) for c in (ours, nir))
    print(f"tepui {dict(ours)}\nNIR   {dict(nir)}")
    print(f"loops bounded {loops:.0%} (NIR {nir_loops:.0%}), indices proved {indices:.0%} (NIR {nir_indices:.0%})")
    return loops >= nir_loops > 0 and indices >= args.share


def speed(args: argparse.Namespace) -> bool:
    """Instructions and peak memory of the main job beside NIR's: summed over the application shaders, and of each."""
    rows = applications(args.folder)
    peak = sum(peak for _, peak in bench(list(rows), "--repeat", 1))
    counts = instructions_each(list(rows))
    ratios = sorted((int(row["instructions"]) / n, row["module"]) for row, n in zip(rows.values(), counts, strict=True))
    for ratio, name in ratios:
        if ratio < 1:
            print(f"{name}: x{1 / ratio:.2f} the instructions that NIR takes")
    (least, name), (median, _) = ratios[0], ratios[len(ratios) // 2]
    print(f"NIR takes x{median:.1f} the instructions on the median shader, and at least x{least:.1f}, on {name}")
    faster = sum(int(row["instructions"]) for row in rows.values()) / sum(counts)
    smaller = sum(int(row["peak_bytes"]) for row in rows.values()) / peak
    print(f"{len(rows)} shaders: NIR takes x{faster:.1f} the instructions and x{smaller:.1f} the memory")
    return bool(faster >= args.faster and smaller >= args.smaller and least >= 1)
