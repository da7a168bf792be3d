"""Use This One: reads the object that the artist chose to have copied, and remembers it on its copies."""

from collections.abc import Iterable

from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Completion
from ..model_runtime.model.request import Request, Source
from . import cabinet, rig
from .shading import colours_of

KEY = "physpart_source"


def read_source(context: Context, obj: Object | None) -> Source | None:
    """The object alone, closed, with what stands around it."""
    if obj is None:
        return None
    if obj.name not in context.view_layer.objects:
        raise PartError(f"{obj.name}, which was chosen with Use This One, is no longer in the scene.")
    holder = rig.carrier_of(obj)
    beside = cabinet.members(context, obj, filter(None, [holder and holder.parent.parent])) - cabinet.family(obj)
    own = cabinet.read(context, {obj}, extra_maps=colours_of)
    return Source(own.asset.mesh, cabinet.read(context, beside).asset.mesh.triangles)


def remember(source: Object | None, objects: Iterable[Object], completions: Iterable[Completion]) -> None:
    """So that a copy which is made again, at another size or clearance, is still a copy of the same thing."""
    chosen = {made.part.kind for made in completions if made.is_chosen}
    for obj in objects:
        if source and obj.parent[rig.KIND] in chosen:
            obj[KEY] = source
        else:
            obj.pop(KEY, None)


def source_of(part: Object, request: Request) -> Object | None:
    """What a part was copied from, unless another look is now asked for; or else what its grips were copied from."""
    copies = [part] * (not request.style and request.match_siblings) + list(part.children_recursive)
    return next((obj[KEY] for obj in copies if obj.get(KEY) and obj[KEY].users_scene), None)
