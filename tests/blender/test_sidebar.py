"""What makes the sidebar feel like Blender's own: the selection, operator properties, assets and plain messages."""

import bpy
import numpy as np
import pytest
from helpers import world_points
from physpart.physpart_blender import recipe, rig, session
from physpart.physpart_blender.following import follow_selection
from physpart.physpart_blender.parts import select_only
from physpart.physpart_blender.pointing import keep_mark
from physpart.physpart_blender.wording import in_sidebar_words
from physpart.tools.samples import DOOR_MARK, boards
from physpart.tools.staging import add_cupboard, add_sideboard, furniture_object
from physpart.training.furniture.draft import box

ops = bpy.ops.physpart


def click(obj):
    bpy.context.view_layer.update()
    select_only(bpy.context, obj)
    follow_selection(bpy.context)
    return bpy.context.scene.physpart.cabinet


def test_the_cabinet_follows_the_selection_but_keeps_its_mark_within_one_piece(scene):
    sideboard, cupboard = add_sideboard(), add_cupboard()
    cupboard.location.x, bpy.data.objects["Left Door Pull"].parent = 2, None
    assert click(bpy.data.objects["Left Door Pull"]) == sideboard
    keep_mark(bpy.context, DOOR_MARK)
    bpy.ops.object.light_add()
    assert click(bpy.context.object) == click(bpy.data.objects["Right Drawer"]) == sideboard
    assert scene.physpart.has_mark
    assert click(bpy.data.objects["Left Front"]) == cupboard and not scene.physpart.has_mark
    scene.physpart.cabinet = sideboard
    assert click(bpy.data.objects["Left Front"]) == sideboard  # a choice stands until the selection changes


def test_a_front_comes_with_its_grip_and_takes_the_operators_properties(scene):
    scene.physpart.cabinet, scene.physpart.mount = add_sideboard(), "OVERLAY"
    keep_mark(bpy.context, DOOR_MARK)
    ops.complete_part(kind="DOOR", style="SLAB", hinge="RIGHT")
    request = recipe.load(bpy.context.object, 1).request
    assert (request.style, request.hinge, request.mount) == ("slab", "right", "overlay")
    assert [pivot[rig.KIND] for pivot in bpy.context.object.children] == ["handle"]
    assert bpy.context.window_manager.physpart_style == scene.physpart.style == "SLAB"
    scene.physpart.kind = "KNOB"
    assert scene.physpart.style == "AUTO"


def test_all_fills_only_the_ticked_slots_with_the_kinds_in_the_list(scene):
    scene.physpart.cabinet = add_sideboard()
    ops.find_slots()
    rows = {row.kind: row for row in bpy.context.window_manager.physpart_slots}
    rows["DOOR"].use, rows["DRAWER"].kind = False, "DOOR"
    ops.complete_all(grip="NONE")
    (part,) = filter(rig.is_part, scene.objects)
    assert part.parent[rig.KIND] == "door" and world_points(part)[:, 2].min() > 0.6


def test_an_asset_comes_into_another_file_with_its_rig_and_without_the_original(scene, tmp_path):
    click(add_cupboard())
    ops.make_openable()
    ops.mark_asset()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "a.blend"), assets_only=True) as (stored, wanted):
        wanted.collections = stored.collections
    (collection,) = wanted.collections
    bpy.context.scene.collection.children.link(collection)
    assert set(collection.objects) == set(bpy.data.objects) and "Cupboard" not in bpy.data.objects
    ops.open_all()
    assert world_points(bpy.data.objects["Cupboard Drawer"])[:, 1].min() < -0.35


def test_completed_furniture_gets_a_collection_when_it_is_marked(scene):
    add_cupboard().location.x = 3
    scene.physpart.cabinet = sideboard = add_sideboard()
    ops.complete_part()
    ops.mark_asset()
    collection = bpy.data.collections["Sideboard"]
    assert collection.asset_data and set(collection.objects) == {sideboard, *sideboard.children_recursive}


@pytest.mark.parametrize(
    ("size", "operator", "words"),
    [(0.6, "complete_all", "Mark Slot"), (0.6, "complete_part", "Mark Slot"), (40, "complete_all", "Unit Scale")],
)
def test_messages_name_buttons_and_no_mark_that_nobody_set(scene, size, operator, words):
    scene.physpart.cabinet = furniture_object(boards(box(0, 1, 0, 1, -1, 0)) * np.array(size))
    with pytest.raises(RuntimeError, match=words):
        getattr(ops, operator)()
    assert "`" not in session.current.message and "the mark" not in session.current.message


def test_any_other_key_of_a_job_is_named_as_its_setting():
    assert in_sidebar_words("Turn `match_siblings` off at the mark.", True) == "Turn Match Siblings off at the mark."
