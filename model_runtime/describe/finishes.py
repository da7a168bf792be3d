"""Materials for a whole object: those that are asked for, usual ones for the rest, and grain along each board."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.transforms import Array
from ..model.asset import Part
from ..model.mesh import FIRST_UV_MAP, Mesh
from ..parts.kinds.front import PANELLED
from ..parts.materials import panes
from ..parts.swatches import PLANE_AXES, Patch, Swatch, covered
from .body import Member
from .features import bases, features_of, tops
from .layout import Layout
from .palette import finish_named, material_named
from .patterns import TILE
from .vocabulary import CASEWORK, GRIPS, JOINED

WOODEN = ("oak", "oak", "walnut", "ash", "teak", "pine", "cherry")
PAINTED = ("white", "white", "cream", "sage", "charcoal", "navy", "dove grey")
USUAL_BODIES = {
    "storage": (*WOODEN, *WOODEN, *PAINTED),
    "table": WOODEN,
    "box": WOODEN,
    "safe": ("charcoal", "forest green", "black"),
    "laptop": ("brushed aluminium", "gunmetal"),
    "bottle": ("blue", "teal", "red"),
    "usb": ("blue", "black", "red"),
}
APPLIANCE = ("gloss white", "brushed steel")
USUAL_GRIPS, USUAL_WORKTOPS = ("steel", "brass", "matte black"), ("marble", "granite", "oak")
OF_PIECE = {"burner": "matte black", "keypad": "charcoal", "buttons": "charcoal", "plug": "steel"}
# The axis that each looks along, and its finish.
PANES = {"glazed": (2, "glass"), "appliance": (2, "gloss black"), "screen": (1, "gloss black")}
UPRIGHT = 0.7  # a door this high for its width has upright grain
FRAME = 0.06  # metres
DRAWER_BOX, RAIL, CAP = "birch", "chrome", "white"
INWARD = 2e-4  # metres behind a face, which is within the board that it is of
BEHIND_FRONT = 1e-4


def chosen_finishes(
    asked: dict[str, str], earlier: dict[str, str], layout: Layout, rng: np.random.Generator
) -> dict[str, str]:
    """A finish for the body, drawers, doors, top, legs and grips. What is not asked for goes with what is."""
    if earlier and asked.get("body", earlier["body"]) == earlier["body"]:
        return earlier | asked
    label, found = layout.tree[0].label, features_of(layout)
    bodies = USUAL_BODIES.get(label.category, APPLIANCE) if label.name != "file" else ("dove grey", "charcoal", "beige")
    if others := {finish_named(name).kind for part, name in asked.items() if part in ("drawer", "door", "top")}:
        bodies = ("white",) if label.category in CASEWORK and "wood" in others else bodies[:1]
    drawn = [str(rng.choice(options)) for options in (bodies, USUAL_GRIPS, USUAL_WORKTOPS)]
    body, is_fitted = asked.get("body", drawn[0]), label.category == "storage" and "worktop" in found["top"]
    top = drawn[2] if is_fitted else CAP if label.category == "bottle" else body
    grips = drawn[1] if label.category in JOINED else "steel"
    return {"body": body, "drawer": body, "door": body, "top": top, "legs": body, "grips": grips} | asked


def unfinished(asked: dict[str, str], layout: Layout) -> list[str]:
    """The finishes that were asked for parts that the object lacks."""
    parts = {"body": [0], "top": tops(layout) + layout.having("lid", "cap"), "legs": bases(layout)}
    parts |= {"drawer": layout.having("drawer"), "door": layout.having("door"), "grips": layout.having(*GRIPS)}
    shown = {name for part, name in asked.items() if parts[part]}
    return [f"{name} {part}" for part, name in asked.items() if name not in shown]


@dataclass(frozen=True)
class _Board:
    finish: str
    along: int = 0  # the axis of its grain


def _under(mesh: Mesh, boards: list[_Board], chosen: Array, rng: np.random.Generator) -> Mesh:
    """Each polygon as the board that is chosen for it. Every board is cut from another place in its picture."""
    swatches = []
    for board in boards:
        start = rng.random(2)
        for turned in (np.eye(2), np.eye(2)[::-1]):
            patch = Patch(np.vstack([turned / TILE, start]))
            swatches.append(Swatch(material_named(board.finish), {FIRST_UV_MAP: patch}))
    upward = PLANE_AXES[np.abs(mesh.polygon_normals).argmax(axis=1), 1]
    return covered(mesh, swatches, 2 * chosen + (upward == np.array([board.along for board in boards])[chosen]))


@dataclass(frozen=True)
class Finisher:
    """Gives the parts of a layout, in the object's frame, their materials, UVs, polygons and normals."""

    layout: Layout
    finishes: dict[str, str]
    members: list[Member]
    rng: np.random.Generator

    def _board(self, member: Member, is_top: bool, is_base: bool) -> _Board:
        """Grain runs up a side, a leg or a back, and across whatever lies flat, unless that is a strip."""
        if member.node is None:
            return _Board(RAIL)
        sides, style = size(member.box), self.layout.tree[member.node].label.style
        finish = OF_PIECE.get(style) or self.finishes["top" if is_top else "legs" if is_base else "body"]
        along = int(sides.argmin() != 1)
        return _Board(finish, along if sides[along] > sides.max() / 2.5 else int(sides.argmax()))

    def _body(self, mesh: Mesh) -> Mesh:
        above, below = tops(self.layout), bases(self.layout)
        boards = [self._board(member, member.node in above, member.node in below) for member in self.members]
        boxes, points = np.array([member.box for member in self.members]), mesh.centres - INWARD * mesh.polygon_normals
        depths = (OUTWARD * (boxes - points[:, None, None])).min(axis=(2, 3))
        # Where boxes overlap, a face is of the smaller one: a burner on a hob, a shelf between legs.
        holds = np.where(depths > 0, 1 / np.prod(boxes[:, 1] - boxes[:, 0], axis=1), depths)
        return _under(mesh, boards, holds.argmax(axis=1), self.rng)

    def _front(self, part: Part) -> Mesh:
        """A slab's grain runs along it. A frame has upright stiles, and rails that lie between them."""
        assert part.placement
        mesh, finish, (low, high) = part.mesh, self.finishes[part.kind], part.placement.box
        along, centres = int(part.kind == "door" and high[1] - low[1] > UPRIGHT * (high[0] - low[0])), mesh.centres
        is_wooden = self.layout.tree[0].label.category in JOINED and finish_named(finish).kind != "metal"
        boards = [_Board(finish, along), _Board(DRAWER_BOX if is_wooden else finish, 2)]
        chosen = (centres[:, 2] < low[2] - BEHIND_FRONT).astype(int)
        if part.style in (*PANELLED, *PANES):
            boards += [_Board(PANES[part.style][1] if part.style in PANES else finish, along)]
            boards += [_Board(finish, axis) for axis in (1, 1, 0, 0)]
            face = chosen == 0
            nearest = np.column_stack([centres - low, high - centres])[face][:, [0, 3, 1, 4]].argmin(axis=1)
            chosen[face] = np.where(_panels(mesh.subset(face), part.style), 2, 3 + nearest)
        return _under(mesh, boards, chosen, self.rng)

    def finished(self, part: Part) -> Part:
        if not len(part.faces):
            return part
        if part.kind in ("body", "drawer", "door"):
            return replace(part, mesh=self._body(part.mesh) if part.kind == "body" else self._front(part))
        along = int(np.ptp(part.vertices, axis=0).argmax())
        boards = [_Board(self.finishes["grips" if part.kind in GRIPS else "top"], along)]
        chosen = np.zeros(len(part.mesh.sizes), int)
        if part.style in PANES:
            boards.append(_Board(PANES[part.style][1]))
            chosen[panes(part.mesh, PANES[part.style][0])] = 1
        return replace(part, mesh=_under(part.mesh, boards, chosen, self.rng))


def _panels(mesh: Mesh, style: str) -> Array:
    """The polygons of a framed front's panels. A raised one stands as high as the frame, but is away from the edge."""
    if style != "raised":
        return panes(mesh)
    box = bounds(mesh.vertices)[:, :2]
    return (np.abs(mesh.centres[:, :2] - box.mean(axis=0)) < size(box) / 2 - min(FRAME, size(box).min() / 4)).all(
        axis=1
    )
