#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11"
# dependencies = ["maturin==1.16.0", "ziglang==0.15.2; sys_platform == 'linux'"]
# ///
"""Builds one target's wheel and plain archive, with a file of their checksums."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

CHECKOUT = Path(__file__).resolve().parents[1]


def build_wheel(target: str, folder: Path) -> Path:
    command = ["maturin", "build", "--target", target, "--out", str(folder)]
    if target.endswith("-linux-gnu"):
        # zig links against glibc 2.17, and maturin then refuses a program that needs a later one.
        command += ["--zig", "--compatibility", "manylinux2014"]
    if subprocess.run(command, cwd=CHECKOUT, check=False).returncode != 0:
        sys.exit(f"error: maturin could not build for {target}. If Rust lacks it: rustup target add {target}")
    [wheel] = folder.glob("*.whl")
    return wheel


def build_archive(wheel: Path, target: str, folder: Path) -> Path:
    """The programs are taken out of the wheel, so that both packages hold the same bytes."""
    version = wheel.name.split("-")[1]
    contents = folder / f"handoff-{version}-{target}"
    contents.mkdir()
    with zipfile.ZipFile(wheel) as files:
        for name in map(PurePosixPath, files.namelist()):
            if name.parent.name == "scripts":
                program = contents / name.name
                program.write_bytes(files.read(str(name)))
                program.chmod(0o755)
    for document in ["README.md", "LICENSE"]:
        shutil.copy(CHECKOUT / document, contents)
    kind = "zip" if "windows" in target else "gztar"
    return Path(shutil.make_archive(str(contents), kind, folder, contents.name, owner="root", group="root"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="a Rust target, such as x86_64-unknown-linux-gnu")
    parser.add_argument("--out", type=Path, default=CHECKOUT / "target/packages", help="[default: target/packages]")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)

    checksums = ""
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(arguments.target, Path(scratch))
        for package in [wheel, build_archive(wheel, arguments.target, Path(scratch))]:
            checksums += f"{hashlib.sha256(package.read_bytes()).hexdigest()}  {package.name}\n"
            print(shutil.copy(package, arguments.out))
    (arguments.out / f"{arguments.target}.sha256").write_text(checksums, newline="\n")


if __name__ == "__main__":
    main()
