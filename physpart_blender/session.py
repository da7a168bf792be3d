"""What the add-on holds while Blender runs and never saves: the worker, and findings to draw."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.answers import Overview, Slot
from ..model_runtime.service.client import Worker
from .memory import Memory


@dataclass
class Session:
    worker: Worker = field(default_factory=Worker)
    memory: Memory = field(default_factory=Memory)
    device: Future[str] | None = None
    job: str = ""  # the label of the running operator
    panel: str = "complete"  # the one that the last job belongs to, which shows its report
    offer: str = ""  # an operator that may do what the last job could not
    front: str = ""  # the key of the front that was last chosen for correcting
    cancelled: bool = False
    message: str = ""
    failed: bool = False
    slots: tuple[Slot, ...] = ()  # in the cabinet's own coordinates
    found: tuple[object, Overview] | None = None  # what Find Slots last looked at, and its answer
    highlight: tuple[str, Array] | None = None  # a label and a box, in the world
    hit: Any = None  # where Check Motion found a collision, in the world

    def say(self, message: str, failed: bool = False) -> None:
        self.message, self.failed, self.offer = message, failed, ""

    def forget(self) -> None:
        self.slots, self.highlight, self.hit = (), None, None
        self.say("")


current = Session()
