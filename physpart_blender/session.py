"""What the add-on holds while Blender runs and never saves: the worker, and findings to draw."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.answers import Slot
from ..model_runtime.service.client import Worker


@dataclass
class Session:
    worker: Worker = field(default_factory=Worker)
    device: Future[str] | None = None
    job: str = ""  # the label of the running operator
    describing: bool = False  # the last job was the Describe panel's, so its report is shown there
    cancelled: bool = False
    message: str = ""
    failed: bool = False
    slots: tuple[Slot, ...] = ()  # in the cabinet's own coordinates
    highlight: tuple[str, Array] | None = None  # a label and a box, in the world
    hit: Any = None  # where Check Motion found a collision, in the world

    def say(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed

    def forget(self) -> None:
        self.slots, self.highlight, self.hit, self.message, self.failed = (), None, None, "", False


current = Session()
