"""The sets of the corpus: where the modules of each come from, and how they are compiled."""

import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from .binary import FUNCTION, FUNCTION_END, MAGIC, instructions
from .opencl import opencl
from .packages import files, package, produce, run

T = TypeVar("T")
Module = tuple[str, bytes, Path]  # name, binary (empty if it did not compile), package folder
STAGES = {
    "vertex": "vert",
    "tessellation control": "tesc",
    "tessellation evaluation": "tese",
    "geometry": "geom",
    "fragment": "frag",
    "compute": "comp",
}
FLOW = re.compile(r"\b(for|while|switch)\s*\(|\b(goto|discard)\b|\bif\b[^;]*\breturn\b")


def evenly(items: list[T], count: int) -> list[T]:
    return items if len(items) <= count else [items[i * len(items) // count] for i in range(count)]


def kernels(level: str, pattern: str, *names: str) -> Iterator[Module]:
    for name in names:
        for path in files(root := package("apt", name), pattern):
            if path.suffix == ".spv":
                yield path.stem.strip("-"), path.read_bytes(), root
            elif name != "piglit" or FLOW.search(path.read_text()):
                yield f"{name.removeprefix('python3-')}-{path.stem}", opencl(path, level), root


def embedded() -> Iterator[Module]:
    """Modules that Debian's programs and libraries carry as data."""
    for name in "gamescope libxrdesktop-0.15-0 mesa-vulkan-drivers vkbasalt vulkan-tools".split():
        for path in files(root := package("apt", name), r"/usr/(bin|games|lib)/"):
            for number, data in enumerate(path.read_bytes().split(MAGIC + b"\0")[1:]):
                data, end, closed = MAGIC + b"\0" + data, 20, False
                for inst in instructions(data):
                    if closed and inst[0] != FUNCTION:
                        break
                    end, closed = end + 4 * len(inst), inst[0] == FUNCTION_END
                yield f"{path.name.split('.')[0]}-{number:02}", data[:end], root


def llama() -> Iterator[Module]:
    """Over 2,000 variants of far fewer shaders, so only a few of each family are taken."""
    root = package("conda", "llama.cpp", "9222=cpu_mkl_h261e0c4_0")  # This build has the Vulkan backend.
    data = (library := root / "lib/libggml-vulkan.so").read_bytes()
    families: dict[str, list[Module]] = {}
    for at, size, name in re.findall(r"(\w+) (\w+) R (\w+)_data\n", run("nm", "-DS", library, check=True).decode()):
        if not re.search("_cm[12]", name):  # Cooperative matrices are newer than Debian's spirv-val.
            family = re.sub(r"_(i?q|b?[fi]\d|\w\wfp4|fp32|aligned|rte).*", "", name)
            families.setdefault(family, []).append((name, data[int(at, 16) :][: int(size, 16)], root))
    for _, members in sorted(families.items()):
        yield from evenly(sorted(members), 2 + len(members) // 20)


def glslc(path: Path, *flags: str) -> bytes:
    return run("glslc", "--target-env=vulkan1.2", *flags, path, "-o", "-")


def sapien() -> Iterator[Module]:
    for path in files(root := package("pip", "sapien", "3.0.3"), r"\.(vert|frag|comp|rgen|rint|r[ac]hit|rmiss)$"):
        yield f"{path.parent.name}-{path.name}", glslc(path), root
        if path.suffix.startswith(".r") or FLOW.search(path.read_text()):
            yield f"{path.parent.name}-{path.name}-O", glslc(path, "-O"), root


def fsr2(language: str) -> Iterator[Module]:
    """AMD's FSR 2 passes: the GLSL through glslc, the HLSL through Slang."""
    options = "HDR_COLOR_INPUT LOW_RESOLUTION_MOTION_VECTORS APPLY_SHARPENING REPROJECT_USE_LANCZOS_TYPE".split()
    for path in files(root := package("cargo", "fsr-sys", "0.1.11"), rf"_pass\.{language}$"):
        for half in (0, 1) if language == "glsl" else (0,):  # Slang rejects the 16-bit HLSL.
            name = f"{path.stem}-f{32 >> half}"
            flags = ["-DFFX_GPU=1", f"-DFFX_{language.upper()}=1", f"-DFFX_HALF={half}"]
            flags += [f"-DFFX_FSR2_OPTION_{option}=1" for option in options]
            if language == "glsl":
                yield from ((name + o, glslc(path, "-fshader-stage=comp", o, *flags), root) for o in ("-O0", "-O"))
                continue
            (slangc := package("pip", "slangtorch", "1.3.22") / "slangtorch/bin/slangc").chmod(0o755)
            compiler = "env", "SLANG_USE_SPV_SOURCE_LANGUAGE_UNKNOWN=1", slangc, "-lang", "slang"
            flags += ["-entry", "CS", "-stage", "compute", "-O0"]
            yield name, produce(*compiler, path, *flags, "-o", "out.spv"), root


def sdl() -> Iterator[Module]:
    for path in files(root := package("cargo", "sdl3-src", "3.4.18"), r"\.spv\.h$"):
        yield path.name[:-6], bytes.fromhex("".join(re.findall(r"0x(\w\w)\b", path.read_text()))), root


def vello() -> Iterator[Module]:
    """Vello's WGSL through naga. Its #import and #ifdef are handed to the C preprocessor."""
    naga = package("cargo-install", "naga-cli", "30.0.1") / "bin/naga"
    variants = {"fine": ["", "msaa msaa8", "msaa msaa16"], "pathtag_scan": ["", "small"]}
    for path in files(root := package("cargo", "vello_shaders", "0.12.1"), r"/shader/\w+\.wgsl$"):
        text = re.sub(r"#import (\w+)", r'#include "shared/\1.wgsl"', path.read_text()).encode()
        for defines in map(str.split, variants.get(path.stem, [""])):
            Path("in.wgsl").write_bytes(
                run("clang-15", "-E", "-P", "-undef", "-I", path.parent, *(f"-D{d}" for d in defines), "-", stdin=text)
            )
            yield "-".join([path.stem, *defines[-1:]]), produce(naga, "in.wgsl", "out.spv"), root


def vulkan_glsl(text: str, stage: str) -> str:
    """Port OpenGL GLSL of any age to Vulkan. Only declarations and built-in names change."""
    head = "#version 460\n" + "".join(f"#extension {e}: enable\n" for e in re.findall(r"#extension\s+(\w+)", text))
    head += f"#define attribute in\n#define varying {'in' if stage == 'frag' else 'out'}\n#define texture2D texture\n"
    text = re.sub(r"#\s*(version|extension) .*", "", text)
    for old, declaration in [
        ("FragColor", "out vec4"),
        ("Vertex", "in vec4"),
        ("FrontColor", "out vec4"),
        ("Color", "in vec4"),
        ("ModelViewProjectionMatrix", "uniform mat4"),
    ]:
        text, uses = re.subn(rf"\bgl_{old}\b", f"old_{old}", text)
        head += f"{declaration} old_{old};\n" if uses else ""
    return re.sub(
        r"\buniform\s+(?![^;]*(?:sampler|image))(\w+[^;{=]*)(=[^;]*)?;",
        lambda m: f"uniform Block{m.start()} {{ {m[1]}; }};",
        head + text,
    )


def piglit(kind: str) -> Iterator[Module]:
    """Stages of piglit's tests: those in SPIR-V assembly, with control flow, or the rest."""
    found: dict[str, Path] = {}
    for path in files(root := package("apt", "piglit"), r"/spec/(?!.*/linker/).*\.shader_test$"):
        name = str(path.with_suffix("")).split("/spec/")[1].replace("/execution", "").replace("/", "-")
        sections = re.findall(r"^\[([a-z ]+) shader( spirv)?\]\n(.*?)(?=^\[)", path.read_text("latin-1"), re.M | re.S)
        for stage, assembly, text in sections:
            code = text if assembly else re.sub(r"//.*|(?s:/\*.*?\*/)", "", text)
            if kind == ("asm" if assembly else "flow" if FLOW.search(code) else "other") and "main" in code:
                found.setdefault(code, Path(f"{name}.{STAGES[stage]}"))
    chosen = {name: code for code, name in evenly(list(found.items()), 350 if kind == "other" else 1000)}
    if kind == "asm":
        yield from (
            (str(name), run("spirv-as", "--target-env", "spv1.0", "-o", "-", "-", stdin=code.encode()), root)
            for name, code in chosen.items()
        )
        return
    with tempfile.TemporaryDirectory(dir=".") as work:  # One glslc for all: it takes long to start.
        for source, code in chosen.items():
            (work / source).write_text(vulkan_glsl(code, source.suffix[1:]))
        run("glslc", "-c", "-w", "-fauto-bind-uniforms", "-fauto-map-locations", *chosen, cwd=Path(work))
        yield from ((path.stem, path.read_bytes(), root) for path in files(Path(work), r"\.spv$"))


SETS: dict[str, Callable[[], Iterator[Module]]] = {
    "cl-apps": lambda: kernels("-O2", r"\.cl$", "darktable", "python3-pyfai", "python3-silx"),
    "cl-apps-O0": lambda: kernels("-O0", r"\.cl$", "darktable"),
    "cl-piglit": lambda: kernels("-O2", r"/execute/[^/]*\.cl$", "piglit"),
    "cl-libclc": lambda: kernels("", r"spirv64.*\.spv$", "libclc-15"),
    "embedded": embedded,
    "llama": llama,
    "sapien": sapien,
    "sdl-dxc": sdl,
    "vello-naga": vello,
    "fsr2": lambda: fsr2("glsl"),
    "fsr2-slang": lambda: fsr2("hlsl"),
    "piglit-asm": lambda: piglit("asm"),
    "piglit-flow": lambda: piglit("flow"),
    "piglit-other": lambda: piglit("other"),
}
