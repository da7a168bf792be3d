import io

import numpy as np
import pytest
import trimesh
from physpart.model_runtime.describe.boards import HOUSED, boards_of
from physpart.model_runtime.describe.layout import Layout
from physpart.model_runtime.describe.palette import material_named
from physpart.model_runtime.geometry.boxes import OUTWARD, size
from physpart.model_runtime.geometry.triangles import normals_and_areas
from physpart.training.bench.asked import Asked, missed
from physpart.training.bench.overlap import overlap_ratio
from physpart.training.furniture.designs import sketch_of
from PIL import Image

NAVY = "a navy dresser with three drawers, an oak top and brass knobs"


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("a 2 m wide wardrobe with sliding doors", {"size": {"width": 2}, "opening": "sliding", "rail": True}),
        ("handleless sideboard 120 x 40 x 75", {"size": {"width": 1.2, "depth": 0.4, "height": 0.75}, "grip": "none"}),
        ("wall cabinet with a lift-up door", {"doors": 1, "opening": "lift-up"}),
        ("apothecary chest, five rows of four drawers, no handles", {"drawers": 20}),
        ("cabinet with two louvred doors and a worktop", {"style": "louvred", "doors": 2, "worktop": True}),
        ("mini fridge", {"under": {"height": 0.9}}),
        ("shaker nightstand on turned legs, cup pulls", {"style": "shaker", "base": "turned", "grip": "cup"}),
        ("tv stand with an open shelf and a soundbar", {"open": True, "noted": "soundbar"}),
        (NAVY, {"finishes": {"body": "navy", "fronts": "navy", "top": "oak", "grips": "brass"}, "grip": "knob"}),
    ],
)
def test_an_object_has_what_was_asked_for(made, prompt, asked):
    described = made(prompt)
    assert missed(Asked(**asked), described) == []
    assert overlap_ratio(described.asset) < 0.0005


def test_the_measure_sees_what_is_missing(made):
    wrong = Asked(drawers=4, size={"width": 3}, grip="none", opening="sliding", rail=True, finishes={"top": "navy"})
    assert set(missed(wrong, made(NAVY))) == {"drawers", "width", "grip", "opening", "rail", "finish of top"}


def test_what_an_object_cannot_have_is_noted(made):
    (note,) = made("a safe with a hanging rail, 40 cm high").asset.notes
    assert "could not have a hanging rail" in note


def test_kept_parts_keep_the_finishes_that_a_new_prompt_does_not_name(made):
    first = made(NAVY)
    kept = [part for part in first.asset.parts if "drawer" in (part.name, part.parent)]
    second = made("a dresser with three drawers and a walnut top", first.recipe, kept, seed=1)
    assert missed(Asked(finishes={"body": "navy", "fronts": "navy", "top": "walnut"}), second) == []


def test_grain_runs_up_the_sides_and_along_the_top_and_the_drawers(made):
    asset = made("an oak dresser with two drawers, 110 cm wide, on a plinth").asset
    drawer = next(part for part in asset.parts if part.kind == "drawer")
    for part, facing, along in ((asset.body, (1, 0, 0), 2), (asset.body, (0, 0, 1), 0), (drawer, (0, -1, 0), 0)):
        normals, areas = normals_and_areas(part.triangles)
        outer = part.triangles[:, 0] @ facing > (part.vertices @ facing).max() - 0.03
        largest = (areas * (normals @ facing > 0.99) * outer).argmax()
        u = part.mesh.uv_maps["UVMap"][part.mesh.triangle_corners[largest], 0]
        slope = np.linalg.lstsq(part.triangles[largest, 1:] - part.triangles[largest, 0], u[1:] - u[0], rcond=None)[0]
        assert np.abs(slope).argmax() == along
    picture = np.asarray(Image.open(io.BytesIO(material_named("oak").textures["colour"].data)), float)
    assert np.abs(np.diff(picture, axis=0)).mean() > 2 * np.abs(np.diff(picture, axis=1)).mean()


def test_finishes_and_notes_come_through_a_job(batch, encoders, tmp_path):
    code, results = batch({"name": "navy", "prompt": f"{NAVY} and a mirror", "export": ["glb"]})
    assert (code, results["navy"]["notes"]) == (0, ['Not used: "mirror".'])
    scene = trimesh.load(tmp_path / "out/navy" / results["navy"]["files"]["glb"])
    materials = {mesh.visual.material.name: mesh.visual.material for mesh in scene.geometry.values()}
    red, green, blue = np.asarray(materials["PhysPart Oak"].baseColorTexture).mean(axis=(0, 1))
    assert red > green > blue
    assert materials["PhysPart Navy"].baseColorFactor[:3].argmax() == 2
    assert materials["PhysPart Brass"].metallicFactor in (None, 1)  # glTF's default is 1


def test_boards_fill_what_the_cavities_leave_and_the_sides_are_whole():
    rng = np.random.default_rng(0)
    for name in 4 * ["sideboard", "wardrobe", "bookcase"]:
        sketch = sketch_of(rng, name=name, asking=True)
        layout = Layout(sketch.tree, sketch.size, 0.0015)
        (carcass,) = layout.having("carcass")
        box, cavities = layout.boxes[carcass], np.array(layout.cavities(carcass))
        boards, points = boards_of(box, list(cavities)), rng.uniform(*box, (3000, 1, 1, 3))
        within = [(OUTWARD * (some - points)).min(axis=(2, 3)).max(axis=1) for some in (boards, cavities)]
        assert (within[0] >= 0)[within[1] < 0].all()
        assert (within[0] < 0)[within[1] > 2 * HOUSED].all()
        assert [size(side)[1] for side in boards[:2]] == pytest.approx(2 * [size(box)[1]])
