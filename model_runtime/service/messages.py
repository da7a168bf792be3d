"""Messages between Blender and the worker: a line of JSON, then the bytes of its arrays. Nothing is pickled."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..geometry.transforms import Array
from ..model import (
    answers,
    asset,
    fixing,
    joint,
    material,
    mesh,
    original,
    placement,
    print_settings,
    proposed,
    request,
    simulation_settings,
)
from ..model.kinds import ALL_KINDS, Kind
from . import queued_job

MODULES = (
    answers,
    asset,
    fixing,
    joint,
    material,
    mesh,
    original,
    placement,
    print_settings,
    proposed,
    request,
    simulation_settings,
    queued_job,
)
RECORDS: dict[str, Any] = {
    record.__name__: record
    for module in MODULES
    for record in vars(module).values()
    if isinstance(record, type) and is_dataclass(record)
}


def _encoder(array_as: Callable[[Array], Any]) -> Callable[[Any], Any]:
    """An array or record that a message holds twice is written once, and is one again when it is read."""
    numbers: dict[int, int] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Kind):
            return {"$kind": value.name}
        if isinstance(value, Path):
            return {"$path": str(value)}
        if id(value) in numbers:
            return {"$same": numbers[id(value)]}
        entry = {"$number": numbers.setdefault(id(value), len(numbers))}
        if isinstance(value, np.ndarray):
            return entry | {"$array": array_as(value)}
        return entry | {"$record": type(value).__name__} | {one.name: getattr(value, one.name) for one in fields(value)}

    return encode


def _decoder(array_of: Callable[[Any], Array]) -> Callable[[dict[str, Any]], Any]:
    seen: dict[int, Any] = {}

    def decode(entry: dict[str, Any]) -> Any:
        if "$kind" in entry:
            return ALL_KINDS[entry["$kind"]]
        if "$path" in entry:
            return Path(entry["$path"])
        if "$same" in entry:
            return seen[entry["$same"]]
        if "$array" in entry:
            return seen.setdefault(entry["$number"], array_of(entry["$array"]))
        if "$record" in entry:
            record, number = RECORDS[entry.pop("$record")], entry.pop("$number")
            values = {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
            return seen.setdefault(number, record(**values))
        return entry

    return decode


def as_text(record: Any) -> str:
    """A small record as JSON alone, for keeping in a file."""
    return json.dumps(record, default=_encoder(np.ndarray.tolist))


def from_text(text: str) -> Any:
    return json.loads(text, object_hook=_decoder(np.array))


def send(stream: IO[bytes], message: Any) -> None:
    """Writes a message made of JSON values, arrays, paths, kinds and the dataclasses in RECORDS."""
    arrays: list[Array] = []

    def queued(array: Array) -> Any:
        arrays.append(np.ascontiguousarray(array))
        return array.dtype.str, array.shape

    stream.write(json.dumps(message, default=_encoder(queued)).encode() + b"\n")
    for array in arrays:
        stream.write(array.reshape(-1).view(np.uint8).data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if the other process has closed the pipe."""

    def read(form: tuple[str, list[int]]) -> Array:
        array = np.empty(form[1], form[0])
        if stream.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
            raise EOFError
        return array

    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line, object_hook=_decoder(read))
