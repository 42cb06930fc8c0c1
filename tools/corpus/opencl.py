"""OpenCL C to valid SPIR-V, with Debian's clang and llvm-spirv."""

import re
import struct
from pathlib import Path

from .binary import PHI, functions, search
from .packages import run


def opencl(source: Path, level: str) -> bytes:
    """Compile OpenCL C, working around five defects of llvm-spirv-15."""
    clang = ["clang-15", "-target", "spir64", "-w", "-emit-llvm", level, "-fno-jump-tables", "-o", "-"]
    no_passes = ["-Xclang", "-disable-llvm-passes"]
    text = run(*clang, *no_passes, "-S", "-cl-std=CL1.2", source)
    # 1: it refuses types such as i2, which LLVM invents unless told the native widths. 2: it refuses `freeze`.
    text = re.sub(rb'(target datalayout = ".*)"', rb'\1-n8:16:32:64"', text)
    text = text and run(*clang, "-S", "-fno-vectorize", "-fno-slp-vectorize", "-xir", "-", stdin=text)
    text = re.sub(rb"= freeze (<[^>]*>|\S+) ([^,\n]*)", rb"= bitcast \1 \2 to \1", text)
    # 3: its SPIR-V 1.4 lacks entry-point interfaces, so ask for 1.2, where OpSelect needs a vector condition.
    text = re.sub(
        rb"%(\S+) = select ([a-z ]*)i1 (\S+), <(\d+) x",
        rb"%one\1 = insertelement <\4 x i1> undef, i1 \3, i32 0\n"
        rb"%all\1 = shufflevector <\4 x i1> %one\1, <\4 x i1> undef, <\4 x i32> zeroinitializer\n"
        rb"%\1 = select \2<\4 x i1> %all\1, <\4 x",
        text,
    )
    binary = text and run(
        "llvm-spirv-15",
        "--spirv-max-version=1.2",
        "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration",
        "-o",
        "-",
        stdin=run(*clang, *no_passes, "-c", "-xir", "-", stdin=text),
    )

    def encode(blocks: list[list[tuple[int, ...]]]) -> bytes:
        return b"".join(struct.pack(f"<HH{len(i) - 1}I", i[0], len(i), *i[1:]) for block in blocks for i in block)

    def phi(inst: tuple[int, ...]) -> tuple[int, ...]:
        return sum(dict.fromkeys(zip(inst[3::2], inst[4::2], strict=True)), inst[:3]) if inst[0] == PHI else inst

    for blocks in list(functions(binary)):  # 4: blocks precede their dominators. 5: OpPhi repeats a parent.
        fixed = [[phi(i) for i in blocks[label]] for label in dict.fromkeys([*search(blocks)[0], *blocks])]
        binary = binary.replace(encode(list(blocks.values())), encode(fixed), 1)
    return binary
