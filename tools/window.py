"""Runs the walk-through in a real Blender window, on the built extension, and returns what it saw."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy
from PIL import Image

from ..model_runtime.describe.encoders import WORDS, Source
from .build_extension import pack
from .staging import add_sideboard

LAUNCHER = "PHYSPART_WINDOW"  # names a command that runs Blender on a virtual screen, as .ci/windowed-blender does
WINDOWED_BLENDER = "4.3.0"  # older than the manifest admits, but Debian builds it with a newer numpy


def _read_screen(path: Path) -> Image.Image:
    """An X window dump."""
    data = path.read_bytes()
    header = struct.unpack(">25I", data[:100])
    start, width, height, stride = header[0] + 12 * header[19], header[4], header[5], header[12]
    return Image.frombuffer("RGB", (width, height), data[start:], "raw", "BGRX", stride, 1)


def walk_through(folder: Path, pretty: bool = False) -> tuple[dict[str, Any], dict[str, Image.Image]]:
    """The facts that the script noted, and its screenshots. `pretty` draws them well, which is slow without a GPU."""
    bpy.ops.wm.read_homefile(use_empty=True)
    add_sideboard()
    scene = [
        {
            "name": obj.name,
            "vertices": [tuple(vertex.co) for vertex in obj.data.vertices],
            "faces": [tuple(face.vertices) for face in obj.data.polygons],
            "colour": tuple(obj.active_material.diffuse_color),
        }
        for obj in bpy.context.scene.objects
    ]
    extension = folder / "physpart.zip"
    pack(extension, [], {"blender_version_min": WINDOWED_BLENDER})
    setup = {"zip": str(extension), "python": sys.executable, "scene": scene, "pretty": pretty}
    (folder / "setup.json").write_text(json.dumps(setup))
    (folder / "profile").mkdir()
    # The window may run in a chroot, which does not see the cache.
    shutil.copytree(Source(allow_download=True).find(WORDS), folder / Path(WORDS).name)
    script = Path(__file__).with_name("window_script.py")
    command = [
        os.environ[LAUNCHER],
        "--enable-event-simulate",
        "-p",
        "0",
        "0",
        "1280",
        "800",
        "--python-exit-code",
        "1",
    ]
    environment = os.environ | {"FRAMEBUFFER": str(folder), "BLENDER_USER_RESOURCES": str(folder / "profile")}
    subprocess.run([*command, "--python", str(script), "--", str(folder)], env=environment, check=True, timeout=240)
    screens = {path.stem: _read_screen(path) for path in sorted(folder.glob("*.xwd"))}
    return json.loads((folder / "facts.json").read_text()), screens
