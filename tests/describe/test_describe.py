import json
from collections import Counter

import mujoco
import numpy as np
import pytest
import trimesh
from helpers import assert_sound, extent, mesh_of
from physpart.model_runtime.describe.colours import finishes_in
from physpart.model_runtime.describe.layout import Layout
from physpart.model_runtime.describe.picture import proportion_in, square_over
from physpart.model_runtime.describe.ranking import BROKEN, flaws
from physpart.model_runtime.describe.tree import overall_size
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.asset import descendants
from physpart.model_runtime.networks.models import WEIGHTS
from physpart.model_runtime.service.cli import main
from physpart.training import train
from physpart.training.bench.overlap import overlap_ratio
from physpart.training.furniture.designs import DESIGNS, sketch_of
from physpart.training.objects.jumble import jumble
from physpart.training.objects.pictures import picture_of, picture_of_solids
from physpart.training.objects.seats import seat
from PIL import Image

SIDEBOARD = "a sideboard with two drawers over two doors"


def moving(described):
    return Counter(part.kind for part in described.asset.parts if part.kind in ("drawer", "door", "lid", "cap"))


def of_kind(described, kind):
    return [part for part in described.asset.parts if part.kind == kind]


@pytest.mark.parametrize(
    ("prompt", "counts"),
    [
        (SIDEBOARD, {"drawer": 2, "door": 2}),
        ("WARDROBE, 3 DOORS, NO DRAWERS", {"door": 3}),
        ("  desk\twith three   drawers\n", {"drawer": 3}),
        ("a microwave", {"door": 1}),
        ("oven with a drawer below its door", {"drawer": 1, "door": 1}),
        ("dishwasher", {"door": 1}),
        ("a steel safe", {"door": 1}),
        ("a box with a hinged lid", {"lid": 1}),
        ("laptop", {"lid": 1}),
        ("a water bottle", {"cap": 1}),
        ("usb stick with a cap", {"cap": 1}),
    ],
)
def test_each_category_has_its_parts_and_each_part_moves_clear_of_all_the_others(made, prompt, counts):
    described = made(prompt)
    assert moving(described) == counts
    for part in described.asset.parts[1:]:
        family = {one.name for one in (part, *descendants(part, described.asset.parts))}
        assert_sound(np.concatenate([one.triangles for one in described.asset.parts if one.name not in family]), part)
        assert part.joint.type == {"drawer": "slide", "door": "hinge", "lid": "hinge"}.get(part.kind, part.joint.type)
    assert mesh_of(described.asset.parts[0].triangles).is_volume
    assert overlap_ratio(described.asset) < 0.0005


def test_a_sideboard_has_the_asked_size_and_layout_and_cavities_and_words_for_each_part(made):
    described = made(SIDEBOARD, size=(1.3, 0.45, 0.85))
    bare = np.concatenate([part.vertices for part in described.asset.parts if part.kind not in ("handle", "knob")])
    assert np.ptp(bare, axis=0) == pytest.approx([1.3, 0.45, 0.85], abs=0.004)
    drawers, doors = ([extent(part.vertices) for part in of_kind(described, kind)] for kind in ("drawer", "door"))
    assert min(box[0, 2] for box in drawers) > max(box[1, 2] for box in doors)
    starts = np.array([box.mean(axis=0) + np.array([0, 0, 0.04]) for box in doors])
    assert (Surface(described.asset.parts[0].triangles).cast(starts, np.array([0.0, 1, 0]))[0] > 0.3).all()
    for shares in described.attention.values():
        assert [word for word, _ in shares] == SIDEBOARD.split()
        assert sum(share for _, share in shares) == pytest.approx(1, abs=0.01)


def test_a_seed_repeats_and_other_seeds_give_other_layouts(made):
    def layout(seed):
        described = made("a cabinet with three drawers and a door", seed=seed)
        whole = extent(described.asset.parts[0].vertices)
        centres = [
            (extent(p.vertices).mean(axis=0) - whole[0]) / np.ptp(whole, axis=0) for p in of_kind(described, "door")
        ]
        return tuple(np.round(centres[0][::2], 1))

    assert layout(0) == layout(0)
    assert len({layout(seed) for seed in range(6)}) >= 3


@pytest.mark.parametrize("prompt", ["", "  ?! ", "a horse", "sports car"])
def test_what_cannot_be_made_gets_the_list_of_what_can(made, prompt):
    with pytest.raises(PartError, match=r"can make storage furniture.*USB sticks"):
        made(prompt)


@pytest.mark.parametrize(("prompt", "cause"), [("a dresser with 41 drawers", "too many"), ("desk " * 999, "limit")])
def test_a_prompt_past_a_limit_is_refused(made, prompt, cause):
    with pytest.raises(PartError, match=cause):
        made(prompt)


def test_kept_parts_stay_and_the_rest_follows_the_new_prompt(made):
    first = made(SIDEBOARD)
    drawer = of_kind(first, "drawer")[0]
    kept = [drawer, *descendants(drawer, first.asset.parts)]
    second = made("a sideboard with four drawers", first.recipe, kept, seed=1)
    assert moving(second) == {"drawer": 4}
    for part in kept:
        (same,) = (other for other in second.asset.parts if other.name == part.name)
        assert same.triangles == pytest.approx(part.triangles, abs=1e-9)
    with pytest.raises(PartError, match="cannot be kept"):
        made("a laptop", first.recipe, kept)


def picture(seed, name):
    sketch = sketch_of(np.random.default_rng(seed), True, name)
    drawers, doors = sketch.tree[0].count
    return Image.fromarray(picture_of(sketch)[0]), +Counter(drawer=drawers, door=doors)


def test_pictures_are_counted_however_they_were_saved(made, tmp_path):
    right = 0
    for seed, name in enumerate(["dresser", "wardrobe", "nightstand", "microwave", "sideboard", "file"]):
        image, counts = picture(seed, name)
        image.save(tmp_path / "plain.png")
        exif = Image.Exif()
        exif[0x0112] = 6  # as a phone stores a picture that it took on its side
        image.resize((900, 900)).rotate(90).save(tmp_path / "phone.JPG", exif=exif, quality=95)
        right += sum(moving(made(image=str(tmp_path / file))) == counts for file in ("plain.png", "phone.JPG"))
    assert right >= 10


def test_pictures_that_are_damaged_blank_or_of_other_things_are_refused(made, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n")
    Image.new("RGB", (300, 200), "white").save(tmp_path / "blank.png")
    Image.fromarray(np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)).save(tmp_path / "n.png")
    for seed in range(3):
        Image.fromarray(picture_of_solids((seat if seed else jumble)(rng := np.random.default_rng(seed)), rng)).save(
            tmp_path / f"{seed}.png"
        )
    for name in ("cut.png", "absent.png", "blank.png", "n.png", "0.png", "1.png", "2.png"):
        with pytest.raises(PartError, match=f"{name}.*can make"):
            made(image=str(tmp_path / name))


def test_a_picture_gives_the_colours_of_the_fronts_and_of_the_body():
    pixels, fronts, whole = np.full((224, 224, 3), 240, np.uint8), np.zeros((16, 16)), np.zeros((16, 16))
    whole[3:13, 2:14], fronts[4:12, 3:10] = 1, 1
    pixels[42:182, 28:196], pixels[56:168, 42:140] = (150, 110, 70), (30, 50, 120)
    assert finishes_in(pixels, fronts, whole) == {"body": "#966e46 wood", "drawer": "#1e3278", "door": "#1e3278"}
    pixels[42:182, 28:196], pixels[56:168, 42:140] = (20, 33, 80), (30, 50, 120)  # the same paint, in the shade
    assert finishes_in(pixels, fronts, whole) == {"body": "#1e3278"}
    assert proportion_in(fronts, whole) == pytest.approx(1.2 * 7 / 10)
    top, left, side = square_over(np.pad(np.ones((4, 2)), ((8, 4), (2, 12))), (0, 0, 1600))
    assert (top + side / 2, left + side / 2, side) == (1000, 300, 480)


def test_prompt_and_image_jobs_write_every_export(batch, encoders, tmp_path):
    picture(0, "dresser")[0].save(tmp_path / "dresser.png")
    every = {"export": ["obj", "stl", "3mf", "glb", "urdf", "mjcf", "gapartnet"]}
    code, results = batch(
        {"name": "words", "prompt": SIDEBOARD, "units": "cm", "size": {"width": 120}, "print": {"scale": 0.2}} | every,
        {"name": "picture", "image": "dresser.png"} | every,
        {"name": "lid", "prompt": "a jewellery box with a lid", "print": {"scale": 1}} | every,
        {"name": "cap", "prompt": "a usb stick", "print": {"scale": 2}} | every,
    )
    assert code == 0, [result["message"] for result in results.values()]
    for name, result in results.items():
        folder, (body, *parts) = tmp_path / "out" / name, result["parts"]
        assert (body["kind"], body["parent"]) == ("body", None)
        assert {part["parent"] for part in parts} <= {part["name"] for part in result["parts"]}
        assert all(
            trimesh.load_mesh(folder / part[key]).is_volume for part in (body, *parts) for key in ("mesh", "stl")
        )
        assert all((folder / file).stat().st_size for file in result["files"].values())
        joints = sum(part["joint"]["type"] != "fixed" for part in parts)
        assert mujoco.MjModel.from_xml_path(str(folder / result["files"]["mjcf"])).njnt == joints
    corners = trimesh.load_mesh(tmp_path / "out/words/body.stl").vertices
    assert np.ptp(corners[corners[:, 1] > 0, 0]) == pytest.approx(240, abs=1)  # behind the hinges' lugs


def test_nothing_is_downloaded_without_consent_and_a_folder_will_do(encoders, tmp_path, monkeypatch):
    def run(*options):
        main(["describe", "a safe", "--name", "a", "--redo", "--out", str(tmp_path), *options])
        return json.loads((tmp_path / "a/result.json").read_text())

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    assert "--allow-download" in run()["message"]
    assert not list(tmp_path.glob("empty/**/*.safetensors"))
    (tmp_path / "t5-small").symlink_to(encoders[0])
    assert run("--encoders", str(tmp_path))["status"] == "ok"


def test_every_design_sketches_trees_that_can_be_built():
    for seed, name in enumerate(8 * list(DESIGNS)):
        tree = sketch_of(np.random.default_rng(seed), seed % 2 == 0, name, asking=seed % 3 > 0).tree
        assert flaws(Layout(tree, overall_size(tree), 0.0015)) < BROKEN, (seed, name)


def test_the_object_networks_and_their_ablations_train_and_are_measured(encoders, tmp_path, capsys):
    for stage in ("objects", "ablations"):
        start = ["--start", str(WEIGHTS)] * (stage == "objects")
        train.main(["--only", stage, "--effort", "0.0004", "--out", str(tmp_path), *start])
    trained = {path.stem for path in tmp_path.glob("*.safetensors")}
    assert trained >= {"articulation", "shape_prior", "no_tree_positions", "one_codebook"}
    assert main(["bench", "--objects", "--count", "3"]) == 0
    report = capsys.readouterr().out
    assert all(line in report for line in ("Prompts: right", "pictures: right", "| After the fit | 0.000", "| Before"))
