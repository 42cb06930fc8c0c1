"""The validators that SPIRV_VALS names, and which of them accept a module."""

import functools
import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from .process import Failure, run, time_limit

VULKAN = "--target-env", "vulkan1.3", "--scalar-block-layout"


class Validator(NamedTuple):
    program: str
    environment: tuple[str, ...]


VALIDATORS = [
    Validator(program, environment)
    for program in (os.environ.get("SPIRV_VALS") or "spirv-val").split(":")
    for environment in ((), VULKAN)
]
COMPLAINTS: dict[tuple[Validator, bytes], str] = {}


def complaint(validator: Validator, module: Path) -> str:
    """Why a validator rejects a module, or "". The same bytes are validated once."""
    key = validator, hashlib.sha256(module.read_bytes()).digest()
    if key not in COMPLAINTS:
        try:
            run(validator.program, *validator.environment, module, seconds=time_limit(module))
            COMPLAINTS[key] = ""
        except Failure as failure:
            command = " ".join((validator.program, *validator.environment))
            COMPLAINTS[key] = f"{command}:{str(failure).partition(':')[2]}"
    return COMPLAINTS[key]


def accepting(module: Path) -> list[Validator]:
    return [validator for validator in VALIDATORS if not complaint(validator, module)]


def is_vulkan(module: Path) -> bool:
    return any(validator.environment == VULKAN for validator in accepting(module))


def validate(out: Path, validators: list[Validator], after: str) -> None:
    if not out.exists():
        raise Failure(f"after {after}: no output")
    for validator in validators:
        if reason := complaint(validator, out):
            raise Failure(f"after {after}: {reason}")


def valid_modules_in(folder: Path, every: int = 1) -> list[Path]:
    found = sorted(path for path in folder.rglob("*.spv") if ".cache" not in path.relative_to(folder).parts)[::every]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        valid = [path for path, validators in zip(found, pool.map(accepting, found), strict=True) if validators]
    print(f"{len(found) - len(valid)} of {len(found)} modules skipped: no validator accepts them")
    return valid


def beside(validator: Validator, tool: str) -> str:
    """A program that was installed together with a validator."""
    return os.path.join(os.path.dirname(validator.program), tool)


def disassembler(module: Path) -> Callable[[Path], str]:
    """A disassembler that is new enough for a valid module, and so for what is made of it."""
    folder, name = os.path.split(accepting(module)[0].program)
    return functools.partial(run, os.path.join(folder, name.replace("-val", "-dis")), "--raw-id")
