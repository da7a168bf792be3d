"""What the artist does in the window: completes a sideboard, opens a cupboard and describes an object."""

import bpy

from .window_artist import Artist, Pause

SIDEBOARD = (0.5, -0.1, 0.42), 2.3  # where to look, and from how far


def _names() -> set[str]:
    return set(bpy.data.objects.keys())


def _undo(artist: Artist) -> Pause:
    yield from artist.tap((300, 300), "Z", ctrl=True)


def _adjust(artist: Artist) -> Pause:
    """Opens Adjust Last Operation, and turns its last setting, Match Siblings, off and on again."""
    panel = artist.region("HUD")
    corner = panel.x + 60, panel.y + 15
    yield from artist.tap(corner)
    yield from artist.until("adjusting", lambda: artist.region("HUD").height > 100)
    yield from artist.screenshot("adjust")
    for made in artist.facts.setdefault("adjusted", [[], []]):
        yield from artist.tap((corner[0] + 90, corner[1] + 3))
        made += artist.state.message.split()[:2]
    yield from artist.tap((corner[0], panel.y + artist.region("HUD").height - 15))


def complete(artist: Artist) -> Pause:
    facts, state = artist.facts, artist.state
    yield from artist.open_scene("sideboard")
    artist.look_at(*SIDEBOARD)
    yield from artist.tap(artist.pixel((0.2, -0.02, 0.3)))
    yield from artist.until("cabinet", lambda: bpy.context.scene.physpart.cabinet)
    facts["cabinet"], opening = bpy.context.scene.physpart.cabinet.name, artist.pixel((0.7, 0, 0.45))
    yield from artist.screenshot("start")

    yield from artist.press("find_slots", 0.7)
    yield from artist.finish("slots")
    yield from artist.point_at("use_slot(index=0)", 0.7)
    yield from artist.tap((artist.region("UI").x + 32, artist.pointer[1]))
    facts["ticked"] = [row.use for row in bpy.context.window_manager.physpart_slots]
    yield from artist.screenshot("slots")
    yield from artist.press("mark_slot", 0.25)
    yield from artist.tap(opening, "ESC")
    facts["marked after Esc"] = bpy.context.scene.physpart.has_mark
    yield from artist.press("mark_slot", 0.25)
    yield from artist.move(opening)
    yield from artist.until("highlight", lambda: state.highlight)
    facts["highlight"] = state.highlight[0]
    yield from artist.screenshot("mark")
    yield from artist.tap(opening)
    facts["marked"], before = bpy.context.scene.physpart.has_mark, _names()

    yield from artist.press("complete_part")
    yield from artist.finish("door")
    facts["added"] = sorted(obj.name for obj in bpy.data.objects if obj.name not in before and obj.type == "MESH")
    yield from artist.screenshot("complete")
    yield from _adjust(artist)
    yield from change(artist)
    for _ in range(4):
        yield from _undo(artist)
    facts["left after undo"] = sorted(_names() - before)


def change(artist: Artist) -> Pause:
    facts, handles, recipe = artist.facts, artist.module("handles"), artist.module("recipe")
    door = bpy.data.objects["Sideboard Door"]
    yield from artist.drag(list(handles.opening_path(door)[:49:24]))
    facts["dragged open"] = door["open"]
    yield from artist.screenshot("open")
    with artist.in_view():
        bpy.ops.physpart.export_stl("INVOKE_DEFAULT", filepath=str(artist.folder / "door.stl"))
    yield from artist.finish("export")
    yield from _undo(artist)
    door = bpy.data.objects["Sideboard Door"]
    facts["open after undo"], old_box = door["open"], recipe.load(door, 1.0).box

    point, outward = handles.face_handle(old_box, 1, 0)
    door.data.vertices[0].co.z += 0.001
    yield from artist.drag([point + outward * distance for distance in (0.03, -0.02, -0.07)])
    yield from artist.screenshot("ask")
    facts["edit kept while asking"] = bool(artist.module("edits").is_reshaped(door))
    yield from artist.tap(artist.pointer, "RET")
    yield from artist.finish("resize")
    facts["heights"] = [float(old_box[2, 1]), float(recipe.load(door, 1.0).box[2, 1])]
    yield from artist.screenshot("resize")

    with artist.in_view():
        bpy.ops.physpart.set_clearance("INVOKE_DEFAULT")
    yield from artist.tap(artist.pointer, "RET")
    yield from artist.until("new clearance", lambda: recipe.load(door, 1.0).request.clearance)
    yield from artist.point_at("next_variation", start=560)
    yield from artist.tap((artist.pointer[0] - 40, artist.pointer[1] + 45))
    yield from artist.screenshot("styles")
    yield from artist.tap((artist.pointer[0] - 200, artist.pointer[1] - 75))
    yield from artist.until("style", lambda: recipe.load(door, 1.0).request.style)
    facts["style"] = recipe.load(door, 1.0).request.style


def open_up(artist: Artist) -> Pause:
    facts, proposal = artist.facts, artist.module("proposal")

    def fronts() -> list[str]:
        listed = proposal.load(proposal.body_of(bpy.context.view_layer.objects.active)).fronts
        return [f"{one.part.kind} {one.part.side}" if one.part.kind == "door" else one.part.kind for one in listed]

    yield from artist.open_scene("static")
    before, (width, height) = _names(), artist.setup["static"]
    artist.look_at((width / 10, -0.2, height / 2), 2.5 * max(height, 0.6 * width))
    yield from artist.tap(artist.pixel((0, 0, height / 2)))
    yield from artist.until("the next cabinet", lambda: bpy.context.scene.physpart.cabinet)
    yield from artist.press("make_openable", start=150)
    yield from artist.finish("openable")
    facts["fronts"], last = fronts(), max(n for n, front in enumerate(fronts()) if front.startswith("door"))
    yield from artist.press(f"choose_front(index={last})", start=150)
    yield from artist.screenshot("fronts")
    yield from artist.press("side='TOP'", 0.75, start=250)
    yield from artist.finish("hinge")
    facts["rehung"] = fronts()[last]
    body = proposal.body_of(bpy.context.view_layer.objects.active)
    part = proposal.load(body).fronts[last].part
    middle = (proposal.to_world(body) @ part.frame @ [*part.box.mean(axis=0)[:2], part.face, 1])[:3]
    yield from artist.press(f"drop_front(index={last})", 0.82, start=150)
    yield from artist.finish("drop")
    facts["after drop"] = len(fronts())
    yield from artist.press("add_front", start=200)
    yield from artist.tap(artist.pixel(middle))
    yield from artist.finish("add")
    facts["added again"] = fronts()
    with artist.in_view():
        bpy.ops.physpart.mark_asset()
        bpy.ops.physpart.open_all(amount=0.6)
    preview = proposal.body_of(bpy.context.view_layer.objects.active).users_collection[0].preview
    yield from artist.until("preview", lambda: any(preview.image_pixels[:]))
    yield from artist.screenshot("opened")
    for _ in range(5):
        yield from _undo(artist)
    facts["undone"] = _names() == before and all(obj.visible_get() for obj in bpy.data.objects)


def describe(artist: Artist) -> Pause:
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    artist.look_at((0.1, 0, 0.35), 3)
    bpy.context.scene.physpart.describing.prompt = "a sideboard with two drawers over two doors"
    with artist.in_view():
        bpy.ops.ed.undo_push(message="Prompt")
    yield from artist.tap((300, 600), "A", shift=True)
    yield from artist.screenshot("add menu")
    yield from artist.tap(artist.pointer, "ESC")
    with artist.in_view():
        bpy.ops.wm.call_menu(name="PHYSPART_MT_main")
    yield from artist.screenshot("menu")
    yield from artist.tap(artist.pointer, "D")
    yield from artist.screenshot("prompt")
    for _ in range(2):  # once for the text, and once for the dialog
        yield from artist.tap(artist.pointer, "RET")
    yield from artist.until("object", _names)
    artist.facts["described"] = sorted(obj.name.split(".")[0] for obj in bpy.data.objects if "open" in obj)
    artist.facts["collections"] = bpy.data.collections.keys()
    with artist.in_view():
        bpy.ops.physpart.open_all(amount=0.5)
    yield from artist.screenshot("describe")
    for panel in (kind for kind in bpy.types.Panel.__subclasses__() if kind.__module__.startswith("bl_ext")):
        for closed in (one for one in panel.__subclasses__() if "DEFAULT_CLOSED" in getattr(one, "bl_options", ())):
            with artist.in_view():
                bpy.ops.wm.call_panel(name=closed.bl_idname)
            yield from artist.screenshot(closed.bl_idname)
            yield from artist.event("ESC", "PRESS", artist.pointer)
    yield from _undo(artist)
    artist.facts["left after undoing it"] = len(bpy.data.objects)


def interrupt(artist: Artist) -> Pause:
    """Pulls the scene from under a running job."""
    facts, state = artist.facts, artist.state
    yield from artist.open_scene("sideboard")
    before, bpy.context.scene.physpart.cabinet = _names(), bpy.data.objects["Sideboard"]
    with artist.in_view():
        bpy.ops.physpart.complete_part("INVOKE_DEFAULT")
    bpy.data.objects.remove(bpy.data.objects["Sideboard"])
    yield from artist.finish("job without its cabinet")
    facts["cabinet deleted"] = state.message, sorted(_names() - before)
    bpy.context.scene.physpart.cabinet = next(iter(bpy.data.objects))
    with artist.in_view():
        bpy.ops.physpart.complete_part("INVOKE_DEFAULT")
    facts["running before load"] = state.job
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from (None,) * 5
    facts["after load"] = state.job, len(bpy.data.objects)


def walk(artist: Artist) -> Pause:
    yield from artist.install()
    for chapter in (complete, open_up, describe, interrupt):
        if chapter.__name__ in (artist.setup["chapters"] or [chapter.__name__]):
            yield from chapter(artist)
