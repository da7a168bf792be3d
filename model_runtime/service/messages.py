"""Messages between Blender and the worker: a line of JSON, then the bytes of its arrays. Nothing is pickled."""

import json
from dataclasses import fields
from typing import IO, Any

import numpy as np

from ..geometry.transforms import Array
from ..model.answers import Completion, Contact, Described, Overview, Slot
from ..model.asset import Part
from ..model.joint import Joint
from ..model.print_settings import PrintSettings
from ..model.request import Mark, Request, Wish

RECORDS: dict[str, Any] = {
    record.__name__: record
    for record in (Completion, Contact, Described, Overview, Slot, Joint, Part, Mark, Request, Wish, PrintSettings)
}


def send(stream: IO[bytes], message: Any) -> None:
    arrays: list[Array] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(np.ascontiguousarray(value))
            return {"$array": [value.dtype.str, value.shape]}
        return {"$record": type(value).__name__} | {field.name: getattr(value, field.name) for field in fields(value)}

    stream.write(json.dumps(message, default=encode).encode() + b"\n")
    for array in arrays:
        stream.write(array.reshape(-1).view(np.uint8).data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if the other side has gone."""

    def decode(entry: dict[str, Any]) -> Any:
        if "$array" in entry:
            array = np.empty(entry["$array"][1], entry["$array"][0])
            if stream.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
                raise EOFError
            return array
        if "$record" in entry:
            record = RECORDS[entry.pop("$record")]
            return record(**{name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()})
        return entry

    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line, object_hook=decode)
