"""Completes a sideboard through the add-on's own operators, and writes a .blend, an STL and a picture."""

import argparse
from pathlib import Path

import bpy

from .. import register, unregister
from ..physpart_blender.pointing import keep_mark
from .samples import DOOR_MARK, DRAWER_MARK
from .staging import add_sideboard, photograph, set_stage


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="tools/dev.py demo", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/demo"))
    parser.add_argument("--width", type=int, default=800, help="of the picture, in pixels")
    options = parser.parse_args(arguments)
    out = options.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    register()
    try:
        settings = bpy.context.scene.physpart
        settings.cabinet, settings.grip = add_sideboard(), "AUTO"
        for kind, mark in (("DOOR", DOOR_MARK), ("DRAWER", DRAWER_MARK)):
            settings.kind = kind
            keep_mark(bpy.context, mark)
            bpy.ops.physpart.complete_part()
        bpy.ops.physpart.export_stl(filepath=str(out / "drawer.stl"))
        bpy.ops.physpart.open_all(amount=0.6)
        set_stage()
        bpy.ops.wm.save_as_mainfile(filepath=str(out / "sideboard.blend"), copy=True)
        photograph(out / "sideboard.png", options.width)
    finally:
        unregister()
    print(f"Wrote sideboard.blend, drawer.stl and sideboard.png to {out}")


if __name__ == "__main__":
    main()
