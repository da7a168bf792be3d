"""Builds the extension's zip for one platform and Blender version, with the wheels that it needs inside."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from email import message_from_bytes
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
CONTENTS = (
    "__init__.py",
    "addon.py",
    "batch.py",
    "LICENSE",
    "model_runtime",
    "operators",
    "panels",
    "physpart_blender",
)
ONLY_FOR_TRAINING = ("libigl",)
PYTORCH_INDEX = "https://download.pytorch.org/whl/"

# Blender's name for each platform: the wheel tags that run there, and how requirements' markers see it.
PLATFORMS = {
    "linux-x64": (
        [f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)] + ["manylinux2014_x86_64"],
        "linux",
        "Linux",
        "x86_64",
    ),
    "windows-x64": (["win_amd64"], "win32", "Windows", "AMD64"),
    "macos-arm64": (["macosx_14_0_arm64"], "darwin", "Darwin", "arm64"),
}
# Python, numpy, and the Blender versions that have them: from, and up to but not including.
BLENDERS = {"4.5": ("3.11", "1.26.4", "4.3.0", "5.1.0"), "5.2": ("3.13", "2.2.0", "5.1.0", "6.0.0")}
TORCH = {"cpu": "2.13.0", "cuda": "2.14.1"}


def _torch_requirement(options: argparse.Namespace) -> str:
    """The general index has a CUDA build for Linux and a CPU build for the others, and nothing else."""
    version = options.torch or TORCH[options.device]
    return (
        f"torch=={version}+cpu" if (options.platform, options.device) == ("linux-x64", "cpu") else f"torch=={version}"
    )


def _requirements_of(wheel: Path) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        metadata = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        return [Requirement(line) for line in message_from_bytes(archive.read(metadata)).get_all("Requires-Dist", [])]


def _fetch_wheels(options: argparse.Namespace, folder: Path) -> None:
    """pip reads markers for the machine it runs on, so requirements are followed here, for the target instead."""
    (tags, system, name, machine), (python, numpy, _, _) = PLATFORMS[options.platform], BLENDERS[options.blender]
    target = {"sys_platform": system, "platform_system": name, "platform_machine": machine, "python_version": python}
    target |= {"python_full_version": f"{python}.0", "os_name": "nt" if name == "Windows" else "posix"}
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        f"--dest={folder}",
    ]
    command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
    command += [f"--find-links={place}" for place in options.wheels] + [
        f"--extra-index-url={url}" for url in options.index
    ]

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    project = project["dependencies"] + project["optional-dependencies"]["describe"]
    project = [line for line in project if Requirement(line).name not in ONLY_FOR_TRAINING]
    wanted, done = [Requirement(line) for line in (*project, _torch_requirement(options))], set()
    while wanted := [r for r in wanted if (canonicalize_name(r.name), *sorted(r.extras)) not in done]:
        for requirement in wanted:
            requirement.marker = None
            if requirement.name == "numpy" and numpy not in requirement.specifier:
                sys.exit(f"A wheel needs {requirement}, but this Blender has {numpy}. Name an older one with --pin.")
        pins = [pin for pin in options.pin if Requirement(pin).name in {r.name for r in wanted}]
        if lines := [f"{r.name}{r.specifier}" for r in wanted if r.name != "numpy"]:
            subprocess.run([*command, *lines, *pins], check=True)
        wheels = {canonicalize_name(wheel.name.split("-")[0]): wheel for wheel in folder.glob("*.whl")}
        done |= {(canonicalize_name(r.name), *sorted(r.extras)) for r in wanted if r.name != "numpy"}
        wanted = [
            needed
            for r in wanted
            if r.name != "numpy"
            for needed in _requirements_of(wheels[canonicalize_name(r.name)])
            if not needed.marker or any(needed.marker.evaluate(target | {"extra": extra}) for extra in ("", *r.extras))
        ]


def _manifest(options: argparse.Namespace, wheels: list[Path]) -> str:
    _, _, least, beyond = BLENDERS[options.blender]
    keys = {"blender_version_min": least, "blender_version_max": beyond, "platforms": [options.platform]}
    keys["wheels"] = [f"./wheels/{wheel.name}" for wheel in wheels]
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    manifest = (ROOT / "blender_manifest.toml").read_text()
    return re.sub(r"blender_version_min = .*\n", lines, manifest) if wheels else manifest


def _pack(target: Path, manifest: str, wheels: list[Path]) -> None:
    files = [path for name in CONTENTS for path in (ROOT / name, *(ROOT / name).rglob("*")) if path.is_file()]
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        for path in sorted(path for path in files if "__pycache__" not in path.parts):
            archive.write(path, path.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)


def build(arguments: list[str] | None = None) -> Path:
    parser = argparse.ArgumentParser(prog="tools/dev.py build", description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, default="linux-x64")
    parser.add_argument("--blender", choices=BLENDERS, default="4.5")
    parser.add_argument("--device", choices=[*TORCH, "none"], default="cpu", help="none bundles no wheels")
    parser.add_argument("--torch", help="a version, such as 2.14.1+cu130")
    parser.add_argument("--wheels", action="append", default=[], metavar="FOLDER", help="also look for wheels here")
    parser.add_argument("--index", action="append", default=[], metavar="URL", help="also look in this index")
    parser.add_argument("--pin", action="append", default=[], metavar="REQUIREMENT", help="such as 'scipy<1.18'")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args(arguments)
    if options.device == "cuda" and options.platform == "macos-arm64":
        parser.error("macOS has no CUDA.")
    named_source = options.wheels or options.index or os.environ.get("PIP_FIND_LINKS")
    if (options.platform, options.device) == ("linux-x64", "cpu") and not named_source:
        options.index = [PYTORCH_INDEX + "cpu"]
    if (options.platform, options.device) == ("windows-x64", "cuda") and "+cu" not in (options.torch or ""):
        parser.error(
            f"Name a CUDA build for Windows: --torch 2.14.1+cu130 with --wheels FOLDER or --index {PYTORCH_INDEX}cu130"
        )

    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    flavour = (
        "no-wheels" if options.device == "none" else f"blender{options.blender}-{options.platform}-{options.device}"
    )
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.out) as folder:
        if options.device != "none":
            _fetch_wheels(options, Path(folder))
        wheels = sorted(Path(folder).glob("*.whl"))
        _pack(Path(folder, "unfinished"), _manifest(options, wheels), wheels)
        return Path(shutil.move(Path(folder, "unfinished"), options.out / f"physpart-{version}-{flavour}.zip"))


if __name__ == "__main__":
    print(build())
