"""Writes the lists in wheels/: for each zip, the exact wheels that it bundles, with their hashes."""

import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
# The first is only for training. Blender has its own USD, and a second would take its place for every other add-on.
NOT_BUNDLED = "libigl", "usd-core"


class Platform(NamedTuple):
    triple: str  # uv's name for it
    tags: list[str]  # of the wheels that run there


class Blender(NamedTuple):
    python: str
    numpy: str  # Blender's own, which is not bundled
    first: str  # the oldest version that the zip installs on
    beyond: str  # the first version that it does not


MACOS = "14.0"  # torch has no wheel for an older one
PLATFORMS = {
    "linux-x64": Platform(
        "x86_64-manylinux_2_28",
        [f"manylinux_2_{minor}_x86_64" for minor in range(28, 4, -1)] + ["manylinux2014_x86_64"],
    ),
    "windows-x64": Platform("x86_64-pc-windows-msvc", ["win_amd64"]),
    "macos-arm64": Platform("aarch64-apple-darwin", [f"macosx_{MACOS.replace('.', '_')}_arm64"]),
}
BLENDERS = {"4.5": Blender("3.11", "1.26.4", "4.5.0", "5.1.0"), "5.2": Blender("3.13", "2.2.0", "5.1.0", "6.0.0")}
# Windows needs 2.14 or later, because the paths in 2.13 are too long. A version with a + is from PyTorch's own index.
TORCH = {
    ("linux-x64", "cpu"): "2.13.0+cpu",
    ("linux-x64", "cuda"): "2.14.1",
    ("windows-x64", "cpu"): "2.14.1",
    ("windows-x64", "cuda"): "2.14.1+cu130",
    ("macos-arm64", "cpu"): "2.14.1",
}
PYTORCH_HASHES = {
    ("2.13.0+cpu", "3.11"): "6746dbcbeb526eb61330b76b41ff1b4eb848951103a892eeb080dfa2b264667b",
    ("2.13.0+cpu", "3.13"): "3fbf9c9d1f3c10c2d59d04aca426dee9ccc6ceb32d255c61e93acc3b4f75fae6",
    ("2.14.1+cu130", "3.11"): "e98711737150b5a6451cbbfdb425abd5d1bea77f4a1a5d29c48d5ec41cd54949",
    ("2.14.1+cu130", "3.13"): "f064c797bb497daf2b2b5e32b6d794abef087e3f24e758e6c6f8010bd2698319",
}
# What torch requires on Linux, and its CPU build does not.
CUDA_LIBRARIES = ["cuda-bindings", "cuda-toolkit", "triton"] + [
    f"nvidia-{name}-cu13" for name in ("cudnn", "cusparselt", "nccl", "nvshmem")
]


class Target(NamedTuple):
    blender: str
    platform: str
    device: str

    @property
    def name(self) -> str:
        return f"blender{self.blender}-{self.platform}-{self.device}"

    @property
    def path(self) -> Path:
        return ROOT / "wheels" / f"{self.name}.txt"

    @property
    def torch(self) -> str:
        return TORCH[self.platform, self.device]


TARGETS = [Target(blender, *key) for blender in BLENDERS for key in TORCH]


def dependencies() -> list[str]:
    """What pyproject.toml requires of the add-on's worker."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = project["dependencies"] + project["optional-dependencies"]["describe"]
    return sorted(line for line in lines if Requirement(line).name not in NOT_BUNDLED)


def _heading() -> str:
    return f"# Written by `python3 tools/dev.py wheels` for: {' '.join(dependencies())}"


def pinned(target: Target) -> list[str]:
    """The lines of a target's list, in pip's requirements format. Exits if the list is out of date."""
    heading, *lines = target.path.read_text().splitlines()
    if heading != _heading() or not any(line.startswith(f"torch=={target.torch} ") for line in lines):
        sys.exit(f"wheels/{target.path.name} was made for other dependencies. Run: python3 tools/dev.py wheels")
    return lines


def _lock(target: Target, requirements: list[str], excluded: list[str], sources: Sequence[str]) -> dict[str, str]:
    """Each package's line, by its name. Only metadata is fetched."""
    with tempfile.TemporaryDirectory() as folder:
        wanted, unwanted, lock = (Path(folder, name) for name in ("wanted.txt", "unwanted.txt", "pylock.toml"))
        wanted.write_text("\n".join(requirements))
        unwanted.write_text("\n".join(excluded))
        # uv keeps an earlier lock's versions where they fit, so the zips get those that the tests run on.
        tested = (f'[[packages]]\nname = "{one.name}"\nversion = "{one.version}"\n' for one in distributions())
        lock.write_text('lock-version = "1.0"\ncreated-by = "physpart"\n' + "".join(tested))
        command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", str(wanted), f"--excludes={unwanted}"]
        command += [f"--python-version={BLENDERS[target.blender].python}", "--only-binary=:all:", *sources]
        command += [f"--python-platform={PLATFORMS[target.platform].triple}", "--index-strategy=unsafe-best-match"]
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS}
        subprocess.run([*command, f"--python={sys.executable}", f"--output-file={lock}"], check=True, env=environment)
        packages = tomllib.loads(lock.read_text())["packages"]
    return {
        package["name"]: f"{package['name']}=={package['version']}"
        + "".join(f" --hash=sha256:{sha}" for wheel in package["wheels"] if (sha := wheel["hashes"].get("sha256")))
        for package in packages
    }


def resolve(target: Target, torch: str, pins: Sequence[str] = (), sources: Sequence[str] = ()) -> list[str]:
    """The lines of a list with this torch and these further requirements. `sources` are options such as -f."""
    blender = BLENDERS[target.blender]
    known_hash = PYTORCH_HASHES.get((torch, blender.python)) if torch == target.torch else None
    # The general index's torch of the same release has the same requirements, but for the CUDA libraries.
    release = torch.partition("+")[0] if known_hash else torch
    requirements = [*dependencies(), *pins, f"numpy=={blender.numpy}", f"torch=={release}"]
    lines = _lock(target, requirements, CUDA_LIBRARIES if known_hash else [], sources)
    if known_hash:
        lines["torch"] = f"torch=={torch} --hash=sha256:{known_hash}"
    return [line for name, line in lines.items() if name != "numpy"]


def main() -> None:
    with ThreadPoolExecutor(4) as pool:
        for target, lines in zip(TARGETS, pool.map(lambda one: resolve(one, one.torch), TARGETS), strict=True):
            target.path.write_text("\n".join([_heading(), *lines, ""]), newline="\n")
            print(f"wheels/{target.path.name}: {len(lines)} wheels")


if __name__ == "__main__":
    main()
