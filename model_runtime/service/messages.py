"""Messages between Blender and the worker: a line of JSON, then the bytes of its arrays. Nothing is pickled."""

import json
from dataclasses import fields, is_dataclass
from typing import IO, Any

import numpy as np

from ..geometry.transforms import Array
from ..model import answers, asset, joint, material, mesh, placement, print_settings, request
from ..model.kinds import ALL_KINDS, Kind

RECORDS: dict[str, Any] = {
    record.__name__: record
    for module in (answers, asset, joint, material, mesh, placement, print_settings, request)
    for record in vars(module).values()
    if isinstance(record, type) and is_dataclass(record)
}


def send(stream: IO[bytes], message: Any) -> None:
    """Writes a message made of JSON values, arrays, kinds and the dataclasses in RECORDS."""
    arrays: list[Array] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(np.ascontiguousarray(value))
            return {"$array": [value.dtype.str, value.shape]}
        if isinstance(value, Kind):
            return {"$kind": value.name}
        return {"$record": type(value).__name__} | {field.name: getattr(value, field.name) for field in fields(value)}

    stream.write(json.dumps(message, default=encode).encode() + b"\n")
    for array in arrays:
        stream.write(array.reshape(-1).view(np.uint8).data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if the other process has closed the pipe."""

    def decode(entry: dict[str, Any]) -> Any:
        if "$array" in entry:
            array = np.empty(entry["$array"][1], entry["$array"][0])
            if stream.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
                raise EOFError
            return array
        if "$kind" in entry:
            return ALL_KINDS[entry["$kind"]]
        if "$record" in entry:
            record = RECORDS[entry.pop("$record")]
            return record(**{name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()})
        return entry

    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line, object_hook=decode)
