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


class Kept:
    """One end of a pipe's memory. The heavy meshes of the last message that had any are not sent again."""

    def __init__(self) -> None:
        self.before: dict[int, Any] = {}
        self.now: dict[int, Any] = {}

    def begin_message(self) -> None:
        self.now = {}

    def end_message(self) -> None:
        if any(isinstance(one, mesh.Mesh) for one in self.now.values()):
            self.before = self.now


def _is_kept(value: Any) -> bool:
    """Materials are kept with the meshes, so that a kept mesh and a new one still share theirs."""
    is_heavy = isinstance(value, mesh.Mesh) and len(value.triangle_corners) > mesh.HEAVY
    return is_heavy or (isinstance(value, material.Material) and not value.textures)


def _encoder(array_as: Callable[[Array], Any], kept: Kept | None = None) -> Callable[[Any], Any]:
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
        entry: dict[str, Any] = {}
        if kept and _is_kept(value):
            kept.now[id(value)] = value
            if id(value) in kept.before:
                return {"$kept": id(value), "with": list(filter(_is_kept, getattr(value, "materials", ())))}
            entry["$keep"] = id(value)
        entry["$number"] = numbers.setdefault(id(value), len(numbers))
        if isinstance(value, np.ndarray):
            return entry | {"$array": array_as(value)}
        return entry | {"$record": type(value).__name__} | {one.name: getattr(value, one.name) for one in fields(value)}

    return encode


def _decoder(array_of: Callable[[Any], Array], kept: Kept) -> Callable[[dict[str, Any]], Any]:
    seen: dict[int, Any] = {}

    def decode(entry: dict[str, Any]) -> Any:
        if "$kind" in entry:
            return ALL_KINDS[entry["$kind"]]
        if "$path" in entry:
            return Path(entry["$path"])
        if "$kept" in entry:
            return kept.now.setdefault(entry["$kept"], kept.before[entry["$kept"]])
        if "$same" in entry:
            return seen[entry["$same"]]
        if "$array" in entry:
            return seen.setdefault(entry["$number"], array_of(entry["$array"]))
        if "$record" in entry:
            record, number, key = RECORDS[entry.pop("$record")], entry.pop("$number"), entry.pop("$keep", None)
            values = {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
            seen[number] = record(**values)
            return seen[number] if key is None else kept.now.setdefault(key, seen[number])
        return entry

    return decode


def as_text(record: Any) -> str:
    """A small record as JSON alone, for keeping in a file."""
    return json.dumps(record, default=_encoder(np.ndarray.tolist))


def from_text(text: str) -> Any:
    return json.loads(text, object_hook=_decoder(np.array, Kept()))


def send(stream: IO[bytes], message: Any, kept: Kept | None = None) -> None:
    """Writes a message made of JSON values, arrays, paths, kinds and the dataclasses in RECORDS."""
    arrays: list[Array] = []
    if kept:
        kept.begin_message()

    def queued(array: Array) -> Any:
        arrays.append(np.ascontiguousarray(array))
        return array.dtype.str, array.shape

    stream.write(json.dumps(message, default=_encoder(queued, kept)).encode() + b"\n")
    if kept:
        kept.end_message()
    for array in arrays:
        stream.write(array.reshape(-1).view(np.uint8).data)
    stream.flush()


def receive(stream: IO[bytes], kept: Kept | None = None) -> Any:
    """The next message. Raises EOFError if the other process has closed the pipe."""

    def read(form: tuple[str, list[int]]) -> Array:
        array = np.empty(form[1], form[0])
        if stream.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
            raise EOFError
        return array

    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    kept = kept or Kept()
    kept.begin_message()
    message = json.loads(line, object_hook=_decoder(read, kept))
    kept.end_message()
    return message
