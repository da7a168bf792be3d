"""The networks' own object, before any fit: what ArtFormer's overlap is measured on."""

from dataclasses import replace

from ...model_runtime.describe.body import Member, united
from ...model_runtime.describe.build import ROOT
from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.shapes import Shaper
from ...model_runtime.describe.vocabulary import FIXED, GRIPS
from ...model_runtime.geometry.solids import arrays_of
from ...model_runtime.model.asset import Asset, Part
from ...model_runtime.model.mesh import Mesh


def unfitted(layout: Layout, shaper: Shaper) -> Asset:
    """The networks' own object: every shape in its node's box, with nothing cut, moved or checked."""
    members = [
        Member(n, layout.boxes[n], shaper.solid(layout.placement(n), layout.tree[n]).translate(tuple(offset)))
        for n in layout.having(*FIXED)
        for offset in layout.offsets(n)
    ]
    parts = [Part("0", "body", "", Mesh.of_faces(*arrays_of(united(members))))]
    for number in layout.having("drawer", "door", "lid", "cap", *GRIPS):
        node, placement = layout.tree[number], replace(layout.placement(number), box=layout.boxes[number])
        parent = node.parent if layout.tree[node.parent].label.role in ("drawer", "door") else ROOT
        arrays = arrays_of(shaper.solid(placement, node))
        parts.append(
            Part(str(number), node.label.role, node.label.style, Mesh.of_faces(*arrays), placement.joint, str(parent))
        )
    return Asset(tuple(parts))
