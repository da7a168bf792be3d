"""The worker's tasks that make or check parts."""

from collections.abc import Callable
from typing import Any

from ..analysis.furniture import Furniture
from ..complete.cavity import cavity_for
from ..complete.complete_all import complete_all
from ..complete.slots import find_slots_in
from ..complete.tape_measure import for_fixing, for_opening
from ..geometry.surface import Surface
from ..motion.check import first_hit
from ..networks.models import Models, device_note
from ..openable import pipeline as openable
from ..openable.existing import rig_existing
from .complete_part import complete_part


def tasks(models: Models, device: str, blender: Any) -> dict[str, Callable[..., Any]]:
    return {
        "device": lambda: ". ".join(filter(None, (models.device_name, device_note(device)))),
        "complete": lambda asset, request: complete_part(asset, request, models, blender.progress),
        "slots": lambda asset, units: find_slots_in(asset, units, models),
        "cavity": lambda asset, mark: cavity_for(Furniture.of(asset), mark, models),
        "hit": lambda asset, part, joint: first_hit(part, joint, Surface(asset.mesh.triangles, asset.mesh.boxes)),
        "rig": rig_existing,
        "propose": openable.propose,
        "propose at": openable.propose_at,
        "propose for": openable.propose_for,
        "front at": openable.front_at,
        "build": openable.build,
        "all": lambda asset, request, slots: complete_all(asset, request, models, [], blender.progress, slots),
        "opening": for_opening,
        "fixing": for_fixing,
    }
