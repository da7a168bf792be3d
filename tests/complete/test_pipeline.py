"""Complete Part with the shipped weights, and without siblings."""

import numpy as np
import pytest
import torch
from helpers import assert_sound, asset_of, distance, extent, turn
from physpart.model_runtime.analysis.furniture import Furniture
from physpart.model_runtime.analysis.survey import point_cloud
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.complete.slots import find_slots
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.geometry.solids import solid_from
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.geometry.triangles import bisect, scatter
from physpart.model_runtime.model.kinds import DOOR, KINDS, SIDES
from physpart.model_runtime.model.placement import Placement
from physpart.model_runtime.model.request import Mark, Request
from physpart.model_runtime.networks.models import Models
from physpart.model_runtime.parts.generate import generate, shape_input
from physpart.model_runtime.parts.guide import guide_arrays
from physpart.physpart_blender.units import moved_mark
from physpart.tools.penetration import penetration
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards, carcass, mark_at
from physpart.training.furniture.draft import box
from physpart.training.furniture.primitives import box_triangles
from physpart.training.unseen import unseen_cases

ON_DRAWER = mark_at(0.53, 0.72, out=0.019)
MARKS = {"drawer": DRAWER_MARK, "door": DOOR_MARK, "handle": mark_at(0.2, 0.6, out=0.019), "knob": ON_DRAWER}


def test_a_drawer_fills_its_slot_and_slides_out(make, sideboard):
    drawer = make(sideboard, "drawer", DRAWER_MARK)
    assert_sound(sideboard, drawer)
    assert extent(drawer.vertices)[:, [0, 2]] == pytest.approx(np.array([[0.001, 0.631], [0.449, 0.818]]), abs=0.004)
    assert drawer.vertices[:, 1].min() == pytest.approx(-0.019, abs=0.0005)
    assert drawer.joint.axis == pytest.approx([0, -1, 0])
    assert 0.33 < drawer.joint.limit < 0.44


def test_one_leaf_of_a_pair_hinges_away_from_its_twin(make, sideboard):
    door = make(sideboard, "door", DOOR_MARK)
    assert_sound(sideboard, door)
    assert extent(door.vertices)[:, [0, 2]] == pytest.approx(np.array([[0.451, 0.081], [0.899, 0.629]]), abs=0.004)
    assert door.joint.origin[0] == pytest.approx(0.9, abs=0.004)
    assert door.joint.limit >= np.pi / 2


@pytest.mark.parametrize("side", SIDES)
def test_a_door_hinges_on_any_side(make, sideboard, side):
    door = make(sideboard, "door", DOOR_MARK, hinge=side)
    assert_sound(sideboard, door)
    across, end = divmod(SIDES.index(side), 2)
    assert door.joint.origin[2 * across] == pytest.approx(extent(door.vertices)[end, 2 * across])
    assert transform(door.joint.pose(1.0), door.vertices)[:, 1].min() < -0.3


@pytest.mark.parametrize(
    ("kind", "style"), [(kind.name, style) for kind in KINDS.values() for style in kind.styles + kind.faces]
)
def test_every_style_comes_out_clean(make, sideboard, kind, style):
    furniture, mark = (
        (sideboard, MARKS[kind]) if style != "round" else (boards(box(0, 0.5, 0, 0.5, -0.4, 0)), mark_at(0.25, 0.25))
    )
    part = make(furniture, kind, mark, style=style)
    assert_sound(furniture, part)
    assert part.style == style
    if kind in ("drawer", "door") and style != "round":
        assert 12 < len(part.faces) <= 600
        face = Surface(part.triangles[..., [0, 2, 1]] * [1, 1, -1])
        x, y = np.linspace(*face.bounds[:, :2], 100)[5:-5].T
        is_plain = np.ptp(face.heights(x, y, 1.0)) < 0.001
        assert is_plain == (style in ("slab", "plain", "grooved", "low")) or style == "appliance"
    if kind in ("handle", "knob"):
        assert len(part.faces) <= 1000
    assert np.mean(part.mesh.sizes == 4) > 0.5
    if kind == "handle":
        middle = part.vertices[np.abs(part.vertices - part.vertices.mean(axis=0))[:, 0] < 0.015]
        assert style == "cup" or not len(middle) or -middle[:, 1].max() - 0.019 >= 0.016


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_seed_gives_the_same_part_and_another_a_different_one(make, sideboard, kind):
    first, again, other = (make(sideboard, kind, MARKS[kind], seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.vertices, again.vertices)
    one, two = (solid_from(part.vertices, part.faces) for part in (first, other))
    assert (one - two).volume() + (two - one).volume() > 0.05 * one.volume()


@pytest.mark.parametrize("kind", ["drawer", "door"])
@pytest.mark.parametrize("degrees", [0, 37, 200])
def test_without_a_mark_the_slot_is_found_at_any_rotation(make, sideboard, kind, degrees):
    part = make(transform(turn(degrees), sideboard), kind).moved(turn(-degrees))
    assert extent(part.vertices) == pytest.approx(extent(make(sideboard, kind, MARKS[kind]).vertices), abs=0.006)


def test_without_a_mark_a_handle_goes_on_the_bare_drawer(make, sideboard):
    bare = boards(box(0.0015, 0.4485, 0.6315, 0.817, 0.001, 0.019))
    low, high = extent(make(np.concatenate([sideboard, bare]), "handle").vertices)
    assert (low + high)[[0, 2]] / 2 == pytest.approx([0.225, 0.724], abs=0.06)


def _flipped(triangles):
    return np.where(np.random.default_rng(0).random((len(triangles), 1, 1)) < 0.5, triangles, triangles[:, ::-1])


def _scanned(triangles):
    fine = bisect(triangles, lambda size: size.max(axis=1) > 0.025)
    return fine + 0.0002 * np.sin(fine[..., [1, 2, 0]] * 913 + fine[..., [2, 0, 1]] * 1277)


DIRT = {
    "mixed winding": (_flipped, np.eye(4)),
    "every face twice": (lambda triangles: np.concatenate([triangles, triangles[:, ::-1]]), np.eye(4)),
    "a noisy scan": (_scanned, np.eye(4)),
    "turned": (np.copy, turn(123.4)),
    "far from the origin": (np.copy, turn(10, (4000, -2500, 300))),
    "a 10 cm miniature": (np.copy, turn(0, scale=0.11)),
}


@pytest.mark.parametrize("kind", ["drawer", "door"])
@pytest.mark.parametrize("dirt", DIRT)
def test_untidy_input_gives_the_part_that_clean_input_does(make, sideboard, kind, dirt):
    spoil, matrix = DIRT[dirt]
    part = make(transform(matrix, spoil(sideboard)), kind, moved_mark(MARKS[kind], matrix)).moved(np.linalg.inv(matrix))
    assert_sound(spoil(sideboard), part)
    assert extent(part.vertices) == pytest.approx(extent(make(sideboard, kind, MARKS[kind]).vertices), abs=0.005)


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_a_carcass_of_single_planes_is_closed_and_not_crossed(make, kind):
    planes = boards(*carcass(0.5, 0.25, 0.4, board=0))
    part = make(planes, kind, mark_at(0.2, 0.1))
    assert_sound(planes, part)
    assert extent(part.vertices)[:, [0, 2]] == pytest.approx(np.array([[0, 0], [0.5, 0.25]]), abs=0.008)


@pytest.mark.parametrize("clearance", [0.0003, 0.003])
@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_the_clearance_is_kept(make, sideboard, kind, clearance):
    part = make(sideboard, kind, MARKS[kind], clearance=clearance)
    assert distance(sideboard, part.triangles) == pytest.approx(clearance, rel=0.03)


def test_a_drawer_is_grooved_to_ride_on_its_rails(make):
    rails = [box(x, x + 0.008, 0.09, 0.105, -0.39, -0.03) for x in (0.018, 0.474)]
    furniture = boards(*carcass(0.5, 0.2, 0.4), *rails)
    drawer = make(furniture, "drawer", mark_at(0.25, 0.1))
    assert_sound(furniture, drawer)
    assert drawer.style == "grooved"
    assert drawer.vertices[drawer.vertices[:, 1] > 0.1, 0].min() < 0.024


def test_a_door_clears_a_hinge_pin_without_shrinking(make):
    furniture = boards(*carcass(0.5, 0.7, 0.4), box(0.005, 0.025, 0.1, 0.14, 0, 0.03))
    door = make(furniture, "door", mark_at(0.25, 0.3), hinge="right", mount="overlay")
    assert_sound(furniture, door)
    assert door.vertices[:, 0].min() < 0.012
    assert door.vertices[:, 1].max() > -0.004


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_a_front_can_be_asked_to_be_inset_or_overlay(make, kind):
    furniture = boards(*carcass(0.5, 0.3, 0.4))
    inset, overlay = (make(furniture, kind, mark_at(0.25, 0.15), mount=mount) for mount in ("inset", "overlay"))
    assert inset.vertices[:, 1].min() == pytest.approx(0, abs=0.001)
    assert 0.018 < inset.vertices[:, 0].min() < 0.022
    assert overlay.vertices[:, 1].min() < -0.009
    assert overlay.vertices[:, 0].min() < 0.013


@pytest.mark.parametrize("kind", ["handle", "knob"])
@pytest.mark.parametrize("surface", ["curved", "sloping", "top"])
def test_every_foot_seats(make, kind, surface):
    front = bisect(boards(box(-0.3, 0.3, 0, 0.2, -0.3, 0)), lambda size: size[:, 0] > 0.01, weights=(1, 0, 0))
    mark = mark_at(0.05, 0.1, out=0)
    if surface == "curved":
        front[..., 1] += 0.9 * front[..., 0] ** 2
    elif surface == "sloping":
        front[..., 1] += 0.4 * (front[..., 2] - 0.1)
    else:
        mark = Mark((0, 0.15, 0.2), (0, 0, 1))
    part = make(front, kind, mark, knob="pull" if kind == "knob" else None)
    assert_sound(front, part)
    along = np.ptp(part.vertices, axis=0).argmax() if kind == "handle" else 0
    beyond = part.triangles[..., along].mean(axis=1) > part.joint.origin[along]
    assert max(distance(front, part.triangles[half]) for half in (beyond, ~beyond)) < 0.0003


def test_a_knob_is_a_pull_on_a_drawer_and_a_dial_on_a_control_panel(make, sideboard):
    microwave = boards(
        box(0, 0.5, 0, 0.29, -0.36, 0), box(0, 0.378, 0, 0.29, 0, 0.03), box(0.382, 0.5, 0, 0.29, 0, 0.03)
    )
    dial = make(microwave, "knob", mark_at(0.44, 0.1, out=0.03))
    assert (dial.joint.type, np.degrees(dial.joint.limit)) == ("hinge", pytest.approx(270))
    assert dial.joint.axis == pytest.approx([0, -1, 0])
    assert make(sideboard, "knob", ON_DRAWER).joint.type == "fixed"
    assert make(sideboard, "knob", ON_DRAWER, knob="dial").joint.type == "hinge"


def test_a_knob_covers_the_hole_where_the_old_one_sat(make):
    panel = boards(
        *carcass(0.4, 0.2, 0.3)[4:],
        box(0, 0.185, 0, 0.2, -0.02, 0),
        box(0.215, 0.4, 0, 0.2, -0.02, 0),
        box(0, 0.4, 0, 0.085, -0.02, 0),
        box(0, 0.4, 0.115, 0.2, -0.02, 0),
    )
    knob = make(panel, "knob", mark_at(0.203, 0.098, out=0), knob="pull")
    assert_sound(panel, knob)
    assert distance(panel, knob.triangles) < 0.0003


def test_a_solid_block_takes_a_door_but_no_drawer(make):
    block = boards(box(0, 0.45, 0, 0.7, -0.5, 0))
    assert np.ptp(make(block, "door", mark_at(0.2, 0.4)).vertices, axis=0)[[0, 2]].prod() > 0.7 * 0.45 * 0.7
    with pytest.raises(PartError, match="no room for a drawer"):
        make(block, "drawer", mark_at(0.2, 0.6))


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_a_front_follows_a_bowed_carcass(make, kind):
    def bulge(x):
        return 0.04 * (1 - (x / 0.3 - 1) ** 2)

    furniture = bisect(boards(*carcass(0.6, 0.3, 0.4)), lambda size: size[:, 0] > 0.03, weights=(1, 0, 0))
    furniture[..., 1] -= bulge(furniture[..., 0]) * (furniture[..., 1] < 0.01)
    part = make(furniture, kind, mark_at(0.3, 0.15), mount="overlay", hinge="left" if kind == "door" else None)
    assert_sound(furniture, part)
    plate = part.vertices[(part.vertices[:, 2] > 0.285) & (part.vertices[:, 1] < 0.01)]
    proud = -plate[:, 1] - bulge(plate[:, 0])
    assert 0 < proud.min() < 0.003
    across = np.linspace(0.04, 0.56, 40)  # clear of its moulded edges
    face = Surface(part.triangles[..., [0, 2, 1]] * [1, 1, -1]).heights(across, np.array(0.15), 1.0)
    assert np.ptp(face - bulge(across)) < 0.001


def test_find_slots_lists_each_empty_one_with_its_kind(models, sideboard):
    overview = find_slots(Furniture(transform(turn(70), sideboard)), models)
    assert sorted(slot.kind for slot in overview.slots) == ["door", "drawer"]
    for slot in overview.slots:
        centre = (turn(-70) @ slot.box @ [0.5, 0.5, 1, 1])[[0, 2]]
        assert centre == pytest.approx({"door": (0.675, 0.355), "drawer": (0.225, 0.724)}[slot.kind], abs=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_unseen_procedural_furniture_is_completed_and_nothing_colliding_is_called_ok(models, kind):
    passed = 0
    for triangles, mark, _ in unseen_cases(KINDS[kind], 12):
        part = complete(asset_of(triangles), Request(kind, mark), models).parts[0]
        if not part.faults:
            assert_sound(triangles, part)
            passed += 1
    assert passed >= 11


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_guidance_at_least_halves_penetration(models, make, sideboard, kind):
    low, high = extent(make(sideboard, kind, MARKS[kind]).vertices)
    high[1] = -0.0015
    depths = np.zeros(2)
    for seed in range(6):
        sloppy = np.array([low, high]) + np.random.default_rng(seed).uniform(-0.007, 0.007, (2, 3))
        for guided in (False, True):
            options = {"box": tuple(map(tuple, sloppy)), "guidance": guided, "fit": False, "match_siblings": False}
            part = complete(asset_of(sideboard), Request(kind, MARKS[kind], **options), models).parts[0]
            depths[int(guided)] += penetration(sideboard, part)
    assert depths[1] < depths[0] / 2


def test_the_contact_loss_draws_a_floating_door_in(models):
    furniture, rng = Surface(box_triangles(np.array(carcass(0.5, 0.6, 0.4)))), np.random.default_rng(0)
    door = Placement(DOOR, "slab", box(0, 0.5, 0, 0.6, 0.009, 0.027))
    guide = guide_arrays(door, scatter(furniture.inside(box(-1, 1, -1, 1, -0.012, 1)), 12_000, rng), 0.001, rng)
    (shape,) = generate([shape_input(door, point_cloud(furniture, door, rng), guide, rng)], models)
    assert 0.0008 < shape.placement.box[0, 2] < 0.004


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", KINDS)
def test_cuda_agrees_with_the_cpu(make, sideboard, kind):
    request = Request(kind, MARKS[kind], match_siblings=False)
    on_cpu = complete(asset_of(sideboard), request, Models.load(device=torch.device("cpu"))).parts[0]
    assert extent(make(sideboard, kind, MARKS[kind]).vertices) == pytest.approx(extent(on_cpu.vertices), abs=0.002)


@pytest.mark.parametrize(("kind", "most"), [("knob", 0.76), ("handle", 0.4)])
def test_a_grip_with_no_neighbour_is_not_stubby(make, kind, most):
    cupboard = boards(box(0, 0.5, 0, 0.8, -0.4, 0), box(0.002, 0.498, 0.002, 0.798, 0.001, 0.019))
    sides = np.ptp(make(cupboard, kind, mark_at(0.44, 0.6, 0.019)).vertices, axis=0)
    assert sides[1] < most * sides[[0, 2]].max()
