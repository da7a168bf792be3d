"""Sets up the project's environment, then runs one of its tasks in it. Needs only Python 3.11 or 3.13."""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ("addon", "model_runtime", "operators", "panels", "physpart_blender", "tools", "training")
# Whole files, which share fixtures, in the order that tests/conftest.py gives them. Each process needs about 2 GB.
ON_ALL_CORES = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # or each of the tests' dozens of workers would compile anew


def run(*command: str | Path, **environment: str) -> None:
    if code := subprocess.run(command, cwd=ROOT, env=os.environ | environment).returncode:
        sys.exit(code)


def environment() -> Path:
    """The Python of this version's environment, made or brought up to date if need be."""
    if sys.version_info[:2] not in ((3, 11), (3, 13)):
        sys.exit("The bpy module needs Python 3.11 (Blender 4.5) or 3.13 (Blender 5.2).")
    folder = ROOT / (".venv" if sys.version_info.minor == 11 else ".venv-3.13")
    python, stamp = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "installed"
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements-dev.txt")))
    if not stamp.exists() or stamp.read_text() != wanted.hexdigest():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        run(
            python,
            "-m",
            "pip",
            "install",
            "--quiet",
            "-r",
            "requirements-dev.txt",
            "-e",
            ".[cluster,describe,simulate]",
        )
        stamp.write_text(wanted.hexdigest())
    return python


def lint(python: Path) -> None:
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    with tempfile.TemporaryDirectory() as folder:  # these tools name a package after its folder
        Path(folder, "physpart").symlink_to(ROOT)
        modules = [word for name in (*SOURCE, "batch") for word in ("-p", f"physpart.{name}")]
        run(python, "-m", "mypy", *modules, MYPYPATH=folder)
        run(python.with_name("lint-imports"), "--no-cache", PYTHONPATH=folder)


def main() -> None:
    modules = {
        "demo": "physpart.tools.demo",
        "build": "physpart.tools.build_extension",
        "wheels": "physpart.tools.wheel_lists",
        "train": "physpart.training.train",
        "benchmark": "physpart.tools.benchmark",
        "pictures": "physpart.tools.pictures",
        "gallery": "physpart.tools.gallery",
        "described": "physpart.tools.described_picture",
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=[*modules, "test", "lint", "setup"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the task")
    options = parser.parse_args()
    python = environment()
    if options.task == "lint":
        lint(python)
    elif options.task == "test":
        run(python, "-P", "-m", "pytest", *ON_ALL_CORES, *options.arguments, **ONE_THREAD, **KEEP_BYTECODE)
    elif options.task != "setup":
        run(python, "-P", "-m", modules[options.task], *options.arguments)


if __name__ == "__main__":
    main()
