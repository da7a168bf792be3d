"""Spares reading a mesh again, and sending it to the worker, for as long as it stays as it was."""

from collections.abc import Callable, Hashable
from typing import Any
from zlib import crc32

import numpy as np

from ..model_runtime.geometry.transforms import Array


def checksums(*arrays: Array | None) -> tuple[int | None, ...]:
    return tuple(None if array is None else crc32(np.ascontiguousarray(array).data) for array in arrays)


class Memory:
    """What the last read of the scene made, by what it was made of. What the next does not ask for is forgotten."""

    def __init__(self) -> None:
        self._before: dict[Hashable, Any] = {}
        self._now: dict[Hashable, Any] = {}

    def begin_read(self) -> None:
        self._before, self._now = self._now, {}

    def get(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._now:
            self._now[key] = self._before[key] if key in self._before else make()
        return self._now[key]
