"""A generated part takes after the furniture's other parts, and its variations do not."""

from itertools import combinations

import numpy as np
import pytest
import trimesh
from helpers import assert_sound, asset_of, job_for
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.geometry.solids import arrays_of, solid_from
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.kinds import DOOR, KINDS, KNOB
from physpart.model_runtime.model.placement import TO_SCENE, Placement
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.networks.models import WEIGHTS, Models
from physpart.model_runtime.parts.meshing import swept
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards, carcass, mark_at
from physpart.training.bench.neighbours import ROWS, neighbour_scores
from physpart.training.furniture.draft import box
from physpart.training.furniture.house_style import curves_for

MARKS = {"drawer": DRAWER_MARK, "door": DOOR_MARK, "handle": mark_at(0.2, 0.6, out=0.019)}
MARKS["knob"] = mark_at(0.53, 0.72, out=0.019)


def beside_a_framed_door(stile):
    """A cupboard that lacks its right door. The left is five plain boards, as no training example is."""
    left, right, top = 0.0015, 0.4485, 0.6985
    frame = [box(x, x + stile, left, top, 0.001, 0.02) for x in (left, right - stile)]
    frame += [box(left + stile, right - stile, y, y + stile, 0.001, 0.02) for y in (left, top - stile)]
    panel = box(left + stile, right - stile, left + stile, top - stile, 0.001, 0.012)
    return boards(*carcass(0.9, 0.7, 0.4), *frame, panel)


def frame_width(door):
    face = Surface(transform(np.linalg.inv(TO_SCENE), door.triangles))
    across = np.arange(0.015, 0.15, 0.001)
    depths = face.bounds[1, 2] - face.heights(face.bounds[0, 0] + across, np.array(0.3), 1.0)
    return across[(depths > 0.004).argmax()]


@pytest.mark.parametrize("stile", [0.04, 0.06, 0.085])
def test_a_door_has_its_neighbours_style_and_frame(make, stile):
    door = make(beside_a_framed_door(stile), "door", mark_at(0.68, 0.35))
    assert door.style == "shaker"
    assert frame_width(door) == pytest.approx(stile, abs=0.008)


def test_a_style_that_is_asked_for_outweighs_the_neighbour(make):
    door = make(beside_a_framed_door(0.06), "door", mark_at(0.68, 0.35), style="slab")
    assert door.style == "slab"
    assert solid_from(door.vertices, door.faces).volume() > 0.98 * np.ptp(door.vertices, axis=0).prod()


@pytest.mark.parametrize(("style", "seed"), [("turned", 0), ("turned", 4), ("dial", 5)])
def test_a_knob_is_shaped_like_the_one_beside_it(make, style, seed):
    other = Placement(KNOB, style, box(0.082, 0.118, 0.082, 0.118, 0, 0.028))
    solid = swept(curves_for(other, seed), other, "medium")
    vertices, faces = arrays_of(solid)
    furniture = np.concatenate([boards(box(0, 0.5, 0, 0.8, -0.4, 0)), transform(TO_SCENE, vertices[faces])])
    knob = make(furniture, "knob", mark_at(0.3, 0.1, out=0))
    assert solid_from(knob.vertices, knob.faces).volume() == pytest.approx(solid.volume(), rel=0.15)


def test_with_another_objects_close_up_the_style_is_lost(models):
    own, swapped, _ = map(neighbour_scores(DOOR, 10, models).get, ROWS)
    assert own["style"] > 0.8
    assert swapped["style"] < 0.5
    assert own["likeness"] < swapped["likeness"] / 2


@pytest.mark.parametrize("kind", MARKS)
def test_ten_variations_differ_and_are_light(make, sideboard, kind):
    parts = [make(sideboard, kind, MARKS[kind], seed=seed) for seed in range(10)]
    assert np.median([len(part.faces) for part in parts]) <= (800 if KINDS[kind].is_grip else 600)
    solids = [solid_from(part.vertices, part.faces) for part in parts]
    for one, other in combinations(solids, 2):
        apart = (one - other).volume() + (other - one).volume()
        assert apart > (0.05 * one.volume() if KINDS[kind].is_grip else 5e-6)


@pytest.mark.parametrize(("kind", "style"), [("door", "raised"), ("handle", "bow"), ("knob", "turned")])
def test_detail_changes_the_mesh_and_not_the_shape(make, sideboard, kind, style):
    parts = [make(sideboard, kind, MARKS[kind], style=style, seed=1, detail=one) for one in ("low", "medium", "high")]
    low, medium, high = (len(part.faces) for part in parts)
    assert low <= medium < high
    volumes = [solid_from(part.vertices, part.faces).volume() for part in parts]
    assert volumes == pytest.approx(3 * [volumes[1]], rel=0.1)


def test_detail_is_a_job_key_and_is_high_for_a_print(batch, tmp_path):
    jobs = [job_for("knob", MARKS["knob"], name=one, detail=one, match_siblings=False) for one in ("low", "High", "x")]
    results = batch(*jobs, job_for("knob", MARKS["knob"], match_siblings=False, print={}))[1]
    low, high, printed = (len(trimesh.load(tmp_path / "out" / one / "knob.ply").faces) for one in ("low", "High", "a"))
    assert 2 * low < min(high, printed)
    assert "'low', 'medium' or 'high'" in results["x"]["message"]


@pytest.mark.parametrize("kind", MARKS)
def test_weights_without_a_curve_model_make_every_kind_as_a_field(sideboard, tmp_path, kind):
    for name in ("pose", "autoencoder", "denoiser"):
        (tmp_path / f"{name}.safetensors").write_bytes((WEIGHTS / f"{name}.safetensors").read_bytes())
    models = Models.load(tmp_path)
    (part,) = complete(asset_of(sideboard), Request(kind, MARKS[kind], match_siblings=False), models).parts
    assert models.curves is None
    assert part.faults == ()
    assert_sound(sideboard, part)
