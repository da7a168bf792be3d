"""Runs inside a windowed Blender: an artist who installs the extension and uses it by simulated mouse and keyboard."""

import importlib
import json
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

ADDON = "bl_ext.user_default.physpart"
ROW = 17  # pixels: less than a button's height
Pause = Iterator[None]
Pixel = tuple[int, int]


class Artist:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.setup = json.loads((folder / "setup.json").read_text())
        self.facts: dict[str, Any] = {}
        self.pointer = 0, 0
        self._places: dict[str, int] = {}  # how far down each button was last found

    @property
    def window(self) -> Any:
        return bpy.context.window_manager.windows[0]

    @property
    def state(self) -> Any:
        return self.module("session").current

    @property
    def area(self) -> Any:
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def region(self, kind: str) -> Any:
        return next(region for region in self.area.regions if region.type == kind)

    def module(self, name: str) -> Any:
        return importlib.import_module(f"{ADDON}.physpart_blender.{name}")

    def pixel(self, point: Any) -> Pixel:
        region = self.region("WINDOW")
        x, y = location_3d_to_region_2d(region, region.data, point)
        return round(region.x + x), round(region.y + y)

    def look_at(self, point: Any, distance: float) -> None:
        space = self.area.spaces.active
        space.region_3d.view_location, space.region_3d.view_distance = point, distance
        space.region_3d.view_rotation = Vector((-0.45, -1, 0.45)).to_track_quat("Z", "Y")
        space.region_3d.update()  # or `pixel` would answer for the last view until the next redraw
        space.shading.light, space.shading.cavity_type = "STUDIO", "BOTH"
        space.shading.show_cavity = space.overlay.show_floor = self.setup["pretty"]
        space.shading.color_type = "TEXTURE"
        space.overlay.show_axis_x = space.overlay.show_axis_y = space.show_gizmo_navigate = False
        space.overlay.show_cursor = space.overlay.show_text = space.overlay.show_relationship_lines = False

    def event(self, kind: str, value: str, at: Pixel, **keys: bool) -> Pause:
        self.window.event_simulate(kind, value, x=at[0], y=at[1], **keys)
        self.pointer = at
        yield from (None,) * 2

    def move(self, at: Pixel) -> Pause:
        for nudge in (2, 0):
            yield from self.event("MOUSEMOVE", "NOTHING", (at[0] + nudge, at[1]))

    def tap(self, at: Pixel, key: str = "LEFTMOUSE", **keys: bool) -> Pause:
        yield from self.move(at)
        for value in ("PRESS", "RELEASE"):
            yield from self.event(key, value, at, **keys)

    def drag(self, points: list[Any]) -> Pause:
        pixels = [self.pixel(point) for point in points]
        yield from self.move(pixels[0])
        yield from self.event("LEFTMOUSE", "PRESS", pixels[0])
        for pixel in pixels[1:]:
            yield from self.move(pixel)
        yield from self.event("LEFTMOUSE", "RELEASE", pixels[-1])

    def until(self, what: str, condition: Callable[[], Any]) -> Pause:
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{what}: {self.state}")
            yield

    def screenshot(self, name: str) -> Pause:
        self.area.tag_redraw()
        yield from (None,) * (8 if self.setup["pretty"] else 2)
        shutil.copy(self.folder / "Xvfb_screen0", self.folder / f"{name}.xwd")

    def in_view(self, region: str = "WINDOW") -> AbstractContextManager[None]:
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region(region))

    def point_at(self, command: str, across: float = 0.4, start: int = 30) -> Pause:
        """Moves down the sidebar, at a share of its width, until the button under the pointer has that command."""
        sidebar = self.region("UI")
        for down in range(self._places.get(command, start), sidebar.height, ROW):
            at = round(sidebar.x + across * sidebar.width), sidebar.y + sidebar.height - down
            yield from self.event("MOUSEMOVE", "NOTHING", at)
            with self.in_view("UI"):
                if bpy.ops.ui.copy_python_command_button.poll():
                    bpy.ops.ui.copy_python_command_button()
                    if command in bpy.context.window_manager.clipboard:
                        self._places[command] = down
                        return
        raise LookupError(f"The sidebar has no button for {command}.")

    def press(self, command: str, across: float = 0.4, start: int = 30) -> Pause:
        yield from self.point_at(command, across, start)
        yield from self.tap(self.pointer)

    def finish(self, what: str) -> Pause:
        """Waits for the job that was just started."""
        yield from self.until(what, lambda: not self.state.job)

    def open_scene(self, name: str) -> Pause:
        """Puts the furniture of that name in place of what is there, with nothing selected."""
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
        with self.in_view():
            bpy.ops.wm.obj_import(filepath=str(self.folder / f"{name}.obj"), forward_axis="Y", up_axis="Z")
            bpy.ops.object.select_all(action="DESELECT")
            bpy.ops.ed.undo_push(message=name)
        yield

    def install(self) -> Pause:
        preferences = bpy.context.preferences
        bpy.ops.extensions.package_install_files(
            filepath=self.setup["zip"], repo="user_default", enable_on_install=True
        )
        preferences.addons[ADDON].preferences.python = self.setup["python"]
        preferences.addons[ADDON].preferences.encoders = str(self.folder)
        preferences.view.show_tooltips, preferences.view.smooth_view = False, 0
        if not self.setup["pretty"]:
            preferences.system.viewport_aa, preferences.system.use_overlay_smooth_wire = "OFF", False
        preferences.system.use_region_overlap = False  # or the sidebar's every redraw is the viewport's too
        yield from self.tap(self.pixel((0, 0, 0)), "ESC")
        yield from self.tap(self.pointer, "SPACE", ctrl=True)  # the viewport takes the whole window
        self.area.spaces.active.show_region_ui = True
        self.area.spaces.active.show_region_toolbar = self.area.spaces.active.show_region_tool_header = False
        yield from (None,) * 4
        self.region("UI").active_panel_category = "PhysPart"


def run(walk: Callable[[Artist], Pause]) -> None:
    """Takes a step of the walk between Blender's own, and then writes the facts and quits."""
    artist = Artist(Path(sys.argv[-1]))
    steps = walk(artist)

    def tick() -> float | None:
        try:
            next(steps)
            return 0.01
        except StopIteration:
            pass
        except Exception:
            artist.facts["error"] = traceback.format_exc()
            shutil.copy(artist.folder / "Xvfb_screen0", artist.folder / "error.xwd")
        (artist.folder / "facts.json").write_text(json.dumps(artist.facts))
        bpy.ops.wm.quit_blender()
        return None

    def note(*error: Any) -> None:
        """Blender only prints what goes wrong in drawing."""
        artist.facts["error"] = "".join(traceback.format_exception(*error))

    sys.excepthook = note
    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(tick, first_interval=1, persistent=True)
