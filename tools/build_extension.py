"""Builds the extension's zip for one platform and Blender version, with the wheels that it needs inside."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections import Counter
from pathlib import Path

from .wheel_lists import BLENDERS, PLATFORMS, ROOT, TARGETS, Target, pinned, resolve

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
PYTORCH_INDEX = "https://download.pytorch.org/whl/"
LONGEST_ACCOUNT = 20  # characters in the name of a Windows user
WINDOWS_WHEELS = (
    rf"C:\Users\{'x' * LONGEST_ACCOUNT}\AppData\Roaming\Blender Foundation\Blender\4.5"
    r"\extensions\.local\lib\python3.11\site-packages"
)
LONGEST_PATH, LONGEST_FOLDER = 259, 247  # characters, unless long paths are switched on in the registry
HEADERS = (".h", ".hpp")  # only a compiler reads them


def torch_index(target: Target, torch: str, folders: list[str]) -> list[str]:
    """PyTorch's own index if this torch is only there, and none of the folders has it for the target's Python."""
    build, python = torch.partition("+")[2], BLENDERS[target.blender].python.replace(".", "")
    patterns = [f"torch-{torch}-cp{python}-*{tag}*.whl" for tag in PLATFORMS[target.platform].tags]
    at_hand = any(any(Path(folder).glob(pattern)) for folder in folders for pattern in patterns)
    return [PYTORCH_INDEX + build] if build and not at_hand else []


def _fetch_wheels(target: Target, options: argparse.Namespace, folder: Path) -> list[Path]:
    torch = options.torch or target.torch
    indexes = options.index or torch_index(target, torch, options.wheels + os.getenv("PIP_FIND_LINKS", "").split())
    sources = [f"--find-links={place}" for place in options.wheels] + [f"--extra-index-url={url}" for url in indexes]
    lines = resolve(target, torch, options.pin, sources) if options.pin or torch != target.torch else pinned(target)
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", *sources]
    command += [f"--python-version={BLENDERS[target.blender].python}", f"--dest={folder}"]
    command += [f"--platform={tag}" for tag in PLATFORMS[target.platform].tags]
    # pip wants a hash on every line or on none, and a wheel chosen from a folder may have none.
    for hashed in {"--hash" in line for line in lines}:
        (folder / "list.txt").write_text("\n".join(line for line in lines if ("--hash" in line) == hashed))
        if subprocess.run([*command, f"--requirement={folder / 'list.txt'}"]).returncode:
            sys.exit(f"pip could not fetch the wheels of {target.name}.")
    return sorted(folder.glob("*.whl"))


def _names_in(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        return archive.namelist()


def _too_long_for_windows(name: str) -> bool:
    path = f"{WINDOWS_WHEELS}/{name}"
    return len(path) > LONGEST_PATH or path.rindex("/") > LONGEST_FOLDER


def fit_windows_paths(wheel: Path) -> None:
    """Drops the C++ headers whose paths are too long for Windows, and exits if any other file's is.

    Blender removes the whole wheel when one file fails to unpack.
    """
    too_long = set(filter(_too_long_for_windows, _names_in(wheel)))
    if needed := sorted(name for name in too_long if not name.endswith(HEADERS)):
        sys.exit(f"{wheel.name} cannot be installed on Windows, because this path in it is too long: {needed[0]}")
    if too_long:
        whole = wheel.rename(wheel.with_suffix(".whole"))
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(wheel, "w") as trimmed:
            for entry in source.infolist():
                if entry.filename not in too_long:
                    trimmed.writestr(entry, source.read(entry))


def tie_wheels_that_share_folders(wheels: list[Path]) -> None:
    """Makes Blender install them all again when one of them changes.

    To upgrade a wheel, Blender deletes its top-level folders, such as nvidia/, and then unpacks only the wheels
    whose .dist-info folder has a new name. So that name gets a digest of all the wheels that share a folder.
    """
    tops = {wheel: {name.partition("/")[0] for name in _names_in(wheel)} for wheel in wheels}
    owners = Counter(top for names in tops.values() for top in names)
    sharing = sorted(wheel for wheel in wheels if any(owners[top] > 1 for top in tops[wheel]))
    digest = hashlib.sha256(" ".join(wheel.name for wheel in sharing).encode()).hexdigest()[:8]
    for wheel in sharing:
        (old,) = (top for top in tops[wheel] if top.endswith(".dist-info"))
        new = old.replace(".dist-info", f"+{digest}.dist-info")
        with zipfile.ZipFile(wheel, "a") as archive:  # appending spares compressing gigabytes again
            for entry in [entry for entry in archive.infolist() if entry.filename.startswith(f"{old}/")]:
                data = archive.read(entry)
                archive.filelist.remove(entry)
                if entry.filename == f"{old}/RECORD":
                    data = data.replace(old.encode(), new.encode())
                archive.writestr(entry.filename.replace(old, new, 1), data)


def _manifest(keys: dict[str, object]) -> str:
    """The manifest, with `keys` in place of its oldest Blender version."""
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    manifest = (ROOT / "blender_manifest.toml").read_text()
    return re.sub(r"blender_version_min = .*\n", lines, manifest) if keys else manifest


def pack(path: Path, wheels: list[Path], manifest_keys: dict[str, object]) -> None:
    """Writes the zip. `manifest_keys` is empty, or has `blender_version_min` and any further keys."""
    files = [file for name in CONTENTS for file in (ROOT / name, *(ROOT / name).rglob("*")) if file.is_file()]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", _manifest(manifest_keys))
        for file in sorted(file for file in files if "__pycache__" not in file.parts):
            archive.write(file, file.relative_to(ROOT), zipfile.ZIP_STORED if file.suffix == ".safetensors" else None)
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)


def _pack_with_wheels(path: Path, wheels: list[Path], target: Target) -> None:
    blender = BLENDERS[target.blender]
    tie_wheels_that_share_folders(wheels)
    if target.platform == "windows-x64":
        for wheel in wheels:
            fit_windows_paths(wheel)
    keys: dict[str, object] = {"blender_version_min": blender.first, "blender_version_max": blender.beyond}
    keys |= {"platforms": [target.platform], "wheels": [f"./wheels/{wheel.name}" for wheel in wheels]}
    pack(path, wheels, keys)


def build(arguments: list[str] | None = None) -> Path:
    parser = argparse.ArgumentParser(prog="tools/dev.py build", description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, default="linux-x64")
    parser.add_argument("--blender", choices=BLENDERS, default="4.5")
    parser.add_argument("--device", choices=["cpu", "cuda", "none"], default="cpu", help="none bundles no wheels")
    parser.add_argument("--torch", help="another version, such as 2.14.1+cu126")
    parser.add_argument("--wheels", action="append", default=[], metavar="FOLDER", help="also look for wheels here")
    parser.add_argument("--index", action="append", default=[], metavar="URL", help="also look in this index")
    parser.add_argument("--pin", action="append", default=[], metavar="REQUIREMENT", help="such as 'scipy<1.18'")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args(arguments)
    target, bare = Target(options.blender, options.platform, options.device), options.device == "none"
    if not bare and target not in TARGETS:
        parser.error("macOS has no CUDA.")

    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / f"physpart-{version}-{'no-wheels' if bare else target.name}.zip"
    unfinished = path.with_suffix(".partial")
    if bare:
        pack(unfinished, [], {})
    else:
        with tempfile.TemporaryDirectory(dir=options.out) as folder:
            _pack_with_wheels(unfinished, _fetch_wheels(target, options, Path(folder)), target)
    return unfinished.replace(path)


if __name__ == "__main__":
    print(build())
