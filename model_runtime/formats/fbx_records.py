"""The container of binary FBX 7.4: a tree of records, each with a name and some typed values."""

import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

VERSION = 7400
HEADER = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION)
# Autodesk's reader wants these three to agree. They are the set that open-source writers share.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER = struct.pack("<I", VERSION) + bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
END_OF_LIST = bytes(13)
ALWAYS_A_LIST = "AnimationStack", "AnimationLayer"  # Autodesk's reader skips these if they have no end of list
SCALARS = {bool: (b"C", "?"), int: (b"I", "<i"), np.int64: (b"L", "<q"), float: (b"D", "<d")}
ARRAYS = {"int32": b"i", "int64": b"l", "float32": b"f", "float64": b"d"}


def _packed(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        data = zlib.compress(value.tobytes(), 1)
        return ARRAYS[value.dtype.name] + struct.pack("<III", value.size, 1, len(data)) + data
    if isinstance(value, str | bytes):
        code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
        return code + struct.pack("<I", len(data)) + data
    code, layout = SCALARS[type(value)]
    return code + struct.pack(layout, value)


@dataclass
class Record:
    name: str = ""
    values: tuple[Any, ...] = ()
    children: list["Record"] = field(default_factory=list)

    def add(self, name: str, *values: Any, **fields: Any) -> "Record":
        """A new child. Each keyword gives that a child of one value."""
        self.children.append(child := Record(name, values))
        child.extend(**fields)
        return child

    def extend(self, **fields: Any) -> None:
        self.children += (Record(name, (value,)) for name, value in fields.items())

    def _append_to(self, file: bytearray) -> None:
        start, values = len(file), b"".join(map(_packed, self.values))
        file += struct.pack("<IIIB", 0, len(self.values), len(values), len(self.name)) + self.name.encode() + values
        for child in self.children:
            child._append_to(file)
        if self.children or not self.values or self.name in ALWAYS_A_LIST:
            file += END_OF_LIST
        struct.pack_into("<I", file, start, len(file))

    def as_file(self) -> bytes:
        """With this record's children at the top."""
        file = bytearray(HEADER)
        for child in self.children:
            child._append_to(file)
        file += END_OF_LIST + FOOTER_ID + bytes(4)
        return bytes(file + bytes(16 - len(file) % 16) + FOOTER)
