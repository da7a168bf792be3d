"""A script: a later release, with kinds, styles and labels added and reordered, uses and tunes today's weights."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from physpart.model_runtime.model import kinds


def add_names():
    """As an edit to the source would, before anything else reads the lists."""
    object.__setattr__(kinds.DOOR, "styles", ("pleated", *kinds.DOOR.styles[::-1]))
    object.__setattr__(kinds.DRAWER, "faces", ("pleated", *kinds.DRAWER.faces))
    later = {"hook": replace(kinds.HANDLE, name="hook", styles=("crook",))} | dict(reversed(kinds.KINDS.items()))
    kinds.KINDS.clear()
    kinds.KINDS.update(later)
    kinds.ALL_KINDS.update(later)
    kinds.STYLES = tuple(style for kind in later.values() for style in kind.styles)
    kinds.SHAPES = (*kinds.STYLES, *kinds.PIECE.styles[::-1])  # and the vocabulary gains a "pleated door" by itself


def outcome(models, kind, mark, **options):
    """The part's style and vertices, or the refusal."""
    from physpart.model_runtime.complete.assembly import complete
    from physpart.model_runtime.errors import PartError
    from physpart.model_runtime.model.asset import Asset
    from physpart.model_runtime.model.mesh import Mesh
    from physpart.model_runtime.model.request import Request
    from physpart.tools import samples

    furniture = Asset.of_mesh(Mesh.of_triangles(np.concatenate(list(samples.sideboard().values()))))
    request = Request(kind, getattr(samples, mark), match_siblings=False, **options)
    try:
        part = complete(furniture, request, models).parts[0]
    except PartError as error:
        return str(error)
    return part.style, part.vertices.round(5).tolist()


def made_with_shipped_weights():
    import torch
    from physpart.model_runtime.describe import grow, layout, shapes, tree
    from physpart.model_runtime.describe.models import object_models
    from physpart.model_runtime.networks.models import Models

    models, described, rng = Models.load(), object_models(torch.device("cpu")), np.random.default_rng
    parts = [outcome(models, kind, f"{kind.upper()}_MARK", seed=seed) for kind in ("door", "drawer") for seed in (0, 1)]
    memory = described.transformer.norm.weight.new_tensor(rng(0).standard_normal((1, 6, 192)))
    root = [grow.FREE] * tree.SLOTS
    root[:3] = [label.name for label in tree.LABELS].index("sideboard"), 1, 2
    nodes = grow.grow(described.transformer, grow.Condition(memory), grow.Given(tuple(root)), 1, 0.0, rng(0))[0].tree
    laid, shaper = (
        layout.Layout(nodes, tree.overall_size(nodes), 0.001),
        shapes.Shaper(described, rng(0)),
    )
    volumes = [round(shaper.solid(laid.placement(n), nodes[n]).volume(), 7) for n in laid.having("door")]
    return json.loads(json.dumps([parts, [(node.label.name, node.values[1:]) for node in nodes], volumes]))


def main(folder):
    add_names()
    import torch
    from physpart.model_runtime.formats import gapartnet
    from physpart.model_runtime.formats.export import export
    from physpart.model_runtime.model.asset import Asset, Part
    from physpart.model_runtime.model.mesh import Mesh
    from physpart.model_runtime.networks.models import Models
    from physpart.tools import samples
    from physpart.training import own_data
    from physpart.training.furniture.draft import box
    from physpart.training.furniture.families import FAMILIES
    from physpart.training.stages import Run

    shipped = Models.load()
    report = {"same": made_with_shipped_weights(), "hook": outcome(shipped, "hook", "DOOR_MARK")}
    report["pleated"] = outcome(shipped, "door", "DOOR_MARK", style="pleated")

    gapartnet.CLASSES["hook", "fixed"] = "coat_hook"
    from physpart.training import own_objects

    own_objects.KIND_OF_CLASS["coat_hook"] = "hook"
    assert "crook" not in FAMILIES
    body = Mesh.of_triangles(samples.boards(box(0, 0.4, 0, 0.6, -0.4, 0)))
    hook = Mesh.of_triangles(samples.boards(box(0.15, 0.25, 0.3, 0.312, 0, 0.03)))
    (folder / "data").mkdir()
    export(Asset.of_mesh(body).with_parts([Part("peg", "hook", "", hook)]), ["gapartnet"], folder / "data")
    own_data.LEAST_SHAPES = 4
    own_data.train_on(Run(folder / "tuned", 0.001, torch.device("cpu")), folder / "data", False)
    tuned = Models.load(folder / "tuned")
    report["knows"] = {name: tuned.pose.knows(name) for name in ("hook", "crook", "pleated", "shaker")}
    report["learnt"] = [
        bool((getattr(tuned, net).get_parameter(name) - getattr(shipped, net).get_parameter(name))[0].abs().max() > 0)
        for net, name in (("pose", "roles.weight"), ("denoiser", "style.weight"))
    ]
    tuned.denoiser.require("crook")
    (folder / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
