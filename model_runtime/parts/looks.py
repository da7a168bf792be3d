"""Gives a checked solid the mesh that is shown: its twin's if it is a copy, or else its own under swatches."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..geometry.boxes import bounds
from ..geometry.solids import arrays_of, solid_from
from ..geometry.transforms import Array
from ..model.asset import Part
from ..model.mesh import Mesh
from ..model.meshes import Meshes
from ..model.placement import Placement
from ..motion.check import stopped_at
from ..motion.collision import gap
from ..motion.sweep import first_contact
from .copies import Twins
from .drawer_front import box_behind
from .kinds import rules_for
from .kinds.front import PANELLED
from .materials import Palette, panes
from .meshing.quads import with_quads
from .setting import Setting
from .siblings.match import Copy
from .swatches import Swatch, covered

SAME_OUTLINE = 0.004  # metres: a twin's trim may stand this far out of its solid
RIM = 0.001  # a face this near to a front's outline is its edge,
SIDEWAYS = 0.1  # if its normal has less z than this
BEVEL = 0.005  # metres: the faces of a front's bevels and mouldings are narrower, and its flats wider
IN_FRONT = 1e-4  # a face this near to the front's back is that back


def _generated(solid: Mesh, flat: Mesh, palette: Palette, like: Swatch | None) -> Mesh:
    """`flat` is the solid before it was bent to a bow."""
    placement = palette.placement
    if placement.kind.is_grip:
        return covered(solid, [like or palette.grip], np.zeros(len(solid.sizes), int))
    front, centres, (low, high) = like or palette.front, flat.centres, placement.box
    on_rim = (np.minimum(centres - low, high - centres)[:, :2] < RIM).any(axis=1)
    is_edge = on_rim & (np.abs(flat.polygon_normals[:, 2]) < SIDEWAYS)
    of_box = (centres[:, 2] < low[2] - IN_FRONT) & (placement.pocket is not None)
    of_panel = np.zeros(len(centres), bool)
    if (placement.face or placement.style) in PANELLED:
        of_panel[~of_box] = panes(flat.subset(~of_box))
    choices = (of_box, palette.box), (of_panel, palette.panel), (is_edge, palette.edge)
    swatches = [front, *(choose(front) if polygons.any() else front for polygons, choose in choices)]
    return covered(solid, swatches, np.select([polygons for polygons, _ in choices], [1, 2, 3]))


def _copied(solid: Mesh, copies: list[Copy], palette: Palette) -> Iterator[Mesh]:
    placement, twins, (face, *body) = palette.placement, Twins(palette.meshes, palette.setting), copies

    def new_box() -> Mesh:
        box = Mesh.of_faces(*arrays_of(box_behind(solid_from(solid.vertices, solid.faces), placement)))
        swatch = palette.box(palette.face_of(face.numbers) or Swatch())
        return covered(box, [swatch], np.zeros(len(box.sizes), int))

    if placement.kind.is_grip:
        yield from twins.grips(face, solid)
    elif placement.pocket is None:
        yield twins.plain(face)
    else:
        yield from twins.drawers(face, next(iter(body), None), new_box)


def _outline(points: Array, placement: Placement) -> Array:
    """Of the grip, the door or the drawer's front: all its sides but the back."""
    ahead = points[points[:, 2] > placement.box[0, 2] - SAME_OUTLINE]
    return np.delete(bounds(ahead), 2) if len(ahead) else np.full(5, np.nan)


def _passed(part: Part, shown: Mesh, setting: Setting) -> Part | None:
    """The part with that mesh, if it stands where the solid does and passes the same exact check of its motion."""
    assert part.placement
    furniture, reach = setting.site.furniture, rules_for(part.placement.kind).reach(setting.clearance)
    strays = _outline(shown.vertices, part.placement) - _outline(part.vertices, part.placement)
    if not (np.abs(strays) < SAME_OUTLINE).all() or not 0 < gap(shown.triangles, furniture, reach) <= reach:
        return None
    stopped = stopped_at(part, first_contact(shown.triangles, furniture, part.joint))
    return None if stopped.faults else replace(stopped, mesh=shown, solid=part.mesh)


def dressed(part: Part, copies: list[Copy], placement: Placement, furniture: Meshes, setting: Setting) -> Part:
    """`part` and `furniture` are in the scene; `placement` is the fitted one, before any bow.

    A copy that had to be cut to fit cannot keep its twin's polygons, so it takes a swatch of its twin.
    """
    if not len(part.faces):
        return part
    to_scene, bow, palette = setting.site.to_scene, setting.bow, Palette(furniture, setting, placement)
    local = part.moved(np.linalg.inv(to_scene))
    if not copies:
        is_curved = placement.kind.is_grip or placement.style == "round"
        local = replace(local, mesh=with_quads(local.mesh, np.inf if is_curved else BEVEL))
    flat = replace(local.mesh, vertices=local.vertices - bow.offsets(local.vertices)) if bow else local.mesh
    for mesh in _copied(flat, copies, palette) if copies and not part.faults else ():
        bent = replace(mesh, vertices=mesh.vertices + bow.offsets(mesh.vertices)) if bow else mesh
        if passed := _passed(local, bent, setting):
            return passed.moved(to_scene)
    mesh = _generated(local.mesh, flat, palette, palette.face_of(copies[0].numbers) if copies else None)
    return replace(part, mesh=replace(mesh.moved(to_scene), vertices=part.vertices))
