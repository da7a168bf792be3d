"""Runs inside a windowed Blender: installs the extension and uses it by simulated mouse and keyboard."""

import importlib
import json
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

ADDON = "bl_ext.user_default.physpart"
Pause = Iterator[None]
Pixel = tuple[int, int]


class Artist:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.setup = json.loads((folder / "setup.json").read_text())
        self.facts: dict[str, Any] = {}
        self.window = bpy.context.window_manager.windows[0]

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
        space.shading.light, space.shading.cavity_type = "STUDIO", "BOTH"
        space.shading.show_cavity = space.overlay.show_floor = self.setup["pretty"]
        space.overlay.show_cursor = space.overlay.show_text = space.overlay.show_relationship_lines = False

    def event(self, kind: str, value: str, at: Pixel, **keys: bool) -> Pause:
        self.window.event_simulate(kind, value, x=at[0], y=at[1], **keys)
        yield from (None,) * 3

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
                raise TimeoutError(f"{what}: {self.module('session').current}")
            yield

    def screenshot(self, name: str) -> Pause:
        self.area.tag_redraw()
        yield from (None,) * 12
        shutil.copy(self.folder / "Xvfb_screen0", self.folder / f"{name}.xwd")

    def button(self, across: float, down: int) -> Pixel:
        """A place in the sidebar: a share of its width, and pixels from its top."""
        sidebar = self.region("UI")
        return round(sidebar.x + across * sidebar.width), sidebar.y + sidebar.height - down


def set_up(artist: Artist) -> Pause:
    setup = artist.setup
    bpy.ops.extensions.package_install_files(filepath=setup["zip"], repo="user_default", enable_on_install=True)
    bpy.context.preferences.addons[ADDON].preferences.python = setup["python"]
    bpy.context.preferences.addons[ADDON].preferences.encoders = str(artist.folder)
    bpy.context.preferences.view.show_tooltips = False
    if not setup["pretty"]:
        system = bpy.context.preferences.system
        system.viewport_aa, system.use_overlay_smooth_wire = "OFF", False
    bpy.data.batch_remove(list(bpy.data.objects))
    for entry in setup["scene"]:
        mesh, material = bpy.data.meshes.new(entry["name"]), bpy.data.materials.new(entry["name"])
        mesh.from_pydata(entry["vertices"], [], entry["faces"])
        material.diffuse_color = entry["colour"]
        mesh.materials.append(material)
        bpy.context.collection.objects.link(bpy.data.objects.new(entry["name"], mesh))
    bpy.context.scene.physpart.cabinet, bpy.context.scene.physpart.grip = bpy.data.objects["Sideboard"], "AUTO"
    artist.area.spaces.active.show_region_ui = True
    artist.look_at((0.62, -0.1, 0.42), 2.5)
    yield from artist.tap(artist.pixel((0, 0, 1.1)), "ESC")
    artist.region("UI").active_panel_category = "PhysPart"
    with bpy.context.temp_override(window=artist.window):
        bpy.ops.ed.undo_push(message="Set up")
    yield from artist.screenshot("start")


def walk(artist: Artist) -> Pause:
    yield from set_up(artist)
    facts, state, handles = artist.facts, artist.module("session").current, artist.module("handles")
    mark_button, complete_button, opening = (
        artist.button(0.25, 102),
        artist.button(0.45, 131),
        artist.pixel((0.7, 0, 0.45)),
    )

    yield from artist.tap(mark_button)
    yield from artist.tap(opening, "ESC")
    facts["marked after Esc"] = bpy.context.scene.physpart.has_mark
    yield from artist.tap(mark_button)
    yield from artist.move(opening)
    yield from artist.until("highlight", lambda: state.highlight)
    facts["highlight"] = state.highlight[0]
    yield from artist.screenshot("mark")
    yield from artist.tap(opening)
    facts["marked"] = bpy.context.scene.physpart.has_mark

    before = sorted(bpy.data.objects.keys())
    yield from artist.tap(complete_button)
    yield from artist.until("door", lambda: "Sideboard Door" in bpy.data.objects)
    facts["added"], facts["report"] = sorted(set(bpy.data.objects.keys()) - set(before)), state.message
    yield from artist.screenshot("complete")

    door = bpy.data.objects["Sideboard Door"]
    yield from artist.drag(list(handles.opening_path(door)[:49:12]))
    facts["dragged open"] = door["open"]
    yield from artist.screenshot("open")
    with bpy.context.temp_override(window=artist.window, area=artist.area):
        bpy.ops.physpart.export_stl(filepath=str(artist.folder / "door.stl"))
    with bpy.context.temp_override(window=artist.window, area=artist.area):
        bpy.ops.physpart.export_print("INVOKE_DEFAULT", filepath=str(artist.folder / "print.3mf"), format="3MF")
    yield from artist.until("print", (artist.folder / "print.3mf").exists)
    yield from artist.until("end of print", lambda: not state.job)
    yield from artist.tap(opening, "Z", ctrl=True)
    door = bpy.data.objects["Sideboard Door"]
    facts["open after undo"], old_box = door["open"], artist.module("recipe").load(door, 1.0).box

    point, outward = handles.face_handle(old_box, 1, 0)
    door.data.vertices[0].co.z += 0.001
    yield from artist.drag([point + outward * distance for distance in (0.03, -0.02, -0.07)])
    yield from artist.screenshot("ask")
    facts["edit kept while asking"] = bool(artist.module("edits").is_reshaped(door))
    yield from artist.tap(artist.pixel(point - outward * 0.07), "RET")
    yield from artist.until("resize", lambda: not state.job)
    facts["heights"] = [float(old_box[2, 1]), float(artist.module("recipe").load(door, 1.0).box[2, 1])]
    yield from artist.screenshot("resize")
    with bpy.context.temp_override(window=artist.window, area=artist.area):
        bpy.ops.physpart.preview("INVOKE_DEFAULT")
    yield from artist.until("preview to open", lambda: door["open"] > 0.5)
    yield from artist.until("preview to end", lambda: door["open"] == 0)
    with bpy.context.temp_override(window=artist.window, area=artist.area, region=artist.region("WINDOW")):
        bpy.ops.physpart.set_clearance("INVOKE_DEFAULT")
    yield from artist.tap(opening, "RET")
    yield from artist.until("new clearance", lambda: artist.module("recipe").load(door, 1.0).request.clearance)
    for panel in ("options", "opening", "print", "simulate"):  # closed by default, so not drawn so far
        with bpy.context.temp_override(window=artist.window, area=artist.area, region=artist.region("WINDOW")):
            bpy.ops.wm.call_panel(name=f"PHYSPART_PT_{panel}")
        yield from artist.screenshot(panel)
        yield from artist.tap(opening, "ESC")
    for _ in range(3):
        yield from artist.tap(opening, "Z", ctrl=True)
    facts["left after undo"] = sorted(set(bpy.data.objects.keys()) - set(before))

    with bpy.context.temp_override(window=artist.window, area=artist.area):
        state.worker.stop()  # a cold worker keeps the job waiting while the scene is pulled from under it
        bpy.ops.physpart.complete_part("INVOKE_DEFAULT")
    bpy.data.objects.remove(bpy.data.objects["Sideboard"])
    yield from artist.until("job without its cabinet", lambda: not state.job)
    facts["cabinet deleted"] = state.message, sorted(set(bpy.data.objects.keys()) - set(before))

    with bpy.context.temp_override(window=artist.window, area=artist.area):
        state.worker.stop()
        bpy.context.scene.physpart.cabinet = bpy.data.objects["Left Door"]
        bpy.ops.physpart.complete_part("INVOKE_DEFAULT")
    facts["running before load"] = state.job
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from (None,) * 10
    facts["after load"] = state.job, len(bpy.data.objects)
    yield from describe(artist)


def describe(artist: Artist) -> Pause:
    artist.window = bpy.context.window_manager.windows[0]
    state, inside = artist.module("session").current, {"area": artist.area, "region": artist.region("WINDOW")}
    bpy.context.scene.physpart.describing.prompt = "a sideboard with two drawers over two doors"
    with bpy.context.temp_override(window=artist.window, **inside):
        bpy.ops.ed.undo_push(message="Prompt")
        bpy.ops.physpart.describe("INVOKE_DEFAULT", True)
    yield from artist.until("object", lambda: not state.job)
    fronts = [obj for obj in bpy.data.objects if "open" in obj]
    artist.facts["described"] = sorted(obj.name.split(".")[0] for obj in fronts)
    bpy.context.view_layer.objects.active = fronts[0]
    artist.look_at((0.1, 0, 0.35), 3.2)
    with bpy.context.temp_override(window=artist.window, **inside):
        bpy.ops.physpart.open_all(amount=0.5)
    yield from artist.move((985, 505))
    with bpy.context.temp_override(window=artist.window, **inside):
        bpy.ops.wm.call_panel(name="PHYSPART_PT_describe")
    yield from artist.screenshot("describe")
    yield from artist.tap(artist.pixel((0, 0, 0)), "ESC")
    yield from artist.tap(artist.pixel((0, 0, 0)), "Z", ctrl=True)
    artist.facts["left after undoing it"] = len(bpy.data.objects)


def main() -> None:
    artist = Artist(Path(sys.argv[-1]))
    steps = walk(artist)

    def tick() -> float | None:
        try:
            next(steps)
            return 0.03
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


if __name__ == "__main__":
    main()
