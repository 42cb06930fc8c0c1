"""Running programs, and fetching packages by name through their usual clients."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path


def run(*command: object, stdin: bytes = b"", check: bool = False, cwd: Path | None = None) -> bytes:
    """A command's output. On failure: exit if `check`, else log the reason and return nothing."""
    done = subprocess.run([str(c) for c in command], input=stdin, capture_output=True, cwd=cwd)
    if done.returncode:
        reason = f"{command[0]}: {(done.stderr or done.stdout).decode(errors='replace').strip()}"
        if check:
            sys.exit(reason)
        with open("rejected.log", "a") as log:
            print(reason, file=log)
    return b"" if done.returncode else done.stdout


def produce(*command: object, stdin: bytes = b"") -> bytes:
    """Run a compiler that was told to write out.spv, and return that file."""
    Path("out.spv").unlink(missing_ok=True)
    run(*command, stdin=stdin)
    return Path("out.spv").read_bytes() if Path("out.spv").exists() else b""


def package(client: str, name: str, version: str = "") -> Path:
    """Unpack a package once, without installing it. Its file .origin says what was fetched."""
    root, work = Path(name), Path("download").resolve()
    if (root / ".origin").exists() and version in (root / ".origin").read_text():
        return root
    for stale in root, work:
        shutil.rmtree(stale, ignore_errors=True)
    work.mkdir()
    if client == "apt":  # Not pinned: a Debian release serves only its latest revision.
        run("apt-get", "download", name, cwd=work, check=True)
        deb = next(work.glob("*.deb"))
        version = run("dpkg-deb", "-f", deb, "Version", check=True).decode().strip()
        wanted = "*/piglit/tests/*" if name == "piglit" else "*"  # The rest of piglit is 2 GB.
        unpack = 'mkdir "$2" && dpkg-deb --fsys-tarfile "$1" | tar x -C "$2" --wildcards "$3"'
        run("sh", "-c", unpack, "sh", deb, root, wanted, check=True)
    elif client == "pip":
        flags = ["--no-deps", "--only-binary=:all:", "--python-version=3.11"]
        flags += [f"--platform=manylinux_2_{n}_x86_64" for n in (27, 28)]
        run(sys.executable, "-m", "pip", "download", *flags, "-d", work, f"{name}=={version}", check=True)
        zipfile.ZipFile(next(work.glob("*.whl"))).extractall(root)
    elif client == "conda":
        flags = ["-y", "--no-deps", "-c", "conda-forge"]
        run("micromamba", "create", *flags, "-r", work, "-p", root.resolve(), f"{name}={version}", check=True)
    elif client == "cargo-install":
        flags = ["--debug", "--locked", "--config=profile.dev.debug=false"]
        run("cargo", "install", *flags, "--root", root, "--target-dir", work, f"{name}@{version}", check=True)
    else:
        (work / "Cargo.toml").write_text(
            '[workspace]\n[package]\nname="x"\n[lib]\npath="x.rs"\n[dependencies]\n'
            f'{name}={{version="={version}",default-features=false}}\n'
        )
        crates = json.loads(run("cargo", "metadata", "--format-version=1", cwd=work, check=True))["packages"]
        shutil.copytree(next(Path(c["manifest_path"]).parent for c in crates if c["name"] == name), root)
    shutil.rmtree(work)
    (root / ".origin").write_text(f"{client}:{name} {version}")
    return root


def files(root: Path, pattern: str) -> list[Path]:
    return sorted(p for p in root.rglob("*") if re.search(pattern, str(p)) and p.is_file() and not p.is_symlink())
