"""Runs the walk-through in a real Blender window, on the built extension, and returns what it saw."""

import json
import os
import shutil
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from PIL import Image

from ..model_runtime.describe.encoders import WORDS, Source
from ..physpart_blender.cabinet import extents
from .build_extension import pack
from .catalogue import add_model
from .staging import add_cupboard, add_sideboard

LAUNCHER = "PHYSPART_WINDOW"  # names a command that runs Blender on a virtual screen, as .ci/windowed-blender does
TEXTURED = "BlendSwap-CC-BY", "wardrobe"  # by SirOccor
START = (
    f"import sys; sys.path.append({str(Path(__file__).resolve().parents[1])!r}); "
    "from tools import window_artist, window_script; sys.path.pop(); window_artist.run(window_script.walk)"
)
WINDOWED_BLENDER = "4.3.0"  # older than the manifest admits, but Debian builds it with a newer numpy


def _read_screen(path: Path) -> Image.Image:
    """An X window dump."""
    data = path.read_bytes()
    header = struct.unpack(">25I", data[:100])
    start, width, height, stride = header[0] + 12 * header[19], header[4], header[5], header[12]
    return Image.frombuffer("RGB", (width, height), data[start:], "raw", "BGRX", stride, 1)


def _save_scene(path: Path) -> list[float]:
    """As OBJ, which the older Blender reads. Returns its width and height."""
    bpy.context.view_layer.update()
    bpy.ops.wm.obj_export(filepath=str(path), forward_axis="Y", up_axis="Z")
    size = np.ptp(np.concatenate(list(extents(bpy.context).values())), axis=0)
    bpy.ops.wm.read_homefile(use_empty=True)
    return [size[0], size[2]]


def walk_through(
    folder: Path, pretty: bool = False, chapters: Sequence[str] = ()
) -> tuple[dict[str, Any], dict[str, Image.Image]]:
    """The facts that the script noted, and its screenshots.

    `pretty` draws them well, which is slow without a GPU, and opens a textured model from sweethome3d-furniture.
    """
    bpy.ops.wm.read_homefile(use_empty=True)
    add_sideboard()
    _save_scene(folder / "sideboard.obj")
    if pretty:
        add_model(*TEXTURED, folder)
    else:
        add_cupboard().location.x = -0.4
    setup = {"static": _save_scene(folder / "static.obj"), "pretty": pretty, "chapters": list(chapters)}
    extension = folder / "physpart.zip"
    pack(extension, [], {"blender_version_min": WINDOWED_BLENDER})
    setup |= {"zip": str(extension), "python": sys.executable}
    (folder / "setup.json").write_text(json.dumps(setup))
    (folder / "profile").mkdir()
    # The window may run in a chroot, which does not see the cache.
    shutil.copytree(Source(allow_download=True).find(WORDS), folder / Path(WORDS).name)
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
    subprocess.run([*command, "--python-expr", START, "--", str(folder)], env=environment, check=True, timeout=480)
    screens = {path.stem: _read_screen(path) for path in sorted(folder.glob("*.xwd"))}
    return json.loads((folder / "facts.json").read_text()), screens
