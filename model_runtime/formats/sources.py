"""What every reader shares: the record of the files that it opened and of what it left out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image
from trimesh.util import decode_text

from ..errors import PartError
from ..model.asset import Asset
from ..model.material import Texture

LARGEST_FILE = 2 * 1024**3
BLOCK = 1024**2  # bytes read at a time, while a large file's faces are counted


def require_file(path: Path) -> None:
    if not path.is_file():
        raise PartError(f"The input {path} does not exist.")
    if path.stat().st_size == 0:
        raise PartError(f"The input {path.name} is empty.")
    if path.stat().st_size > LARGEST_FILE:
        raise PartError(f"The input {path.name} is over the limit of 2 GB. Export the one piece of furniture.")


def text_of(data: bytes) -> str:
    """In whichever encoding, with every line ended by a line feed alone."""
    text = decode_text(data).lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def blocks_of(path: Path) -> Iterator[bytes]:
    """A text file in runs of whole lines."""
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            yield block + file.readline(BLOCK)


class Sources:
    def __init__(self) -> None:
        self._paths: dict[Path, None] = {}
        self._notes: list[str] = []
        self._textures: dict[Path, Texture | None] = {}

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def exists(self, path: Path) -> bool:
        self._paths[path.absolute()] = None
        with suppress(OSError):  # a name that is too long, say
            return path.is_file()
        return False

    def require(self, path: Path) -> Path:
        self.exists(path)
        require_file(path)
        return path

    def find(self, name: str, folder: Path) -> Path | None:
        """A file that another names, where it is said to be, or else in the folder under its own name in any case."""
        given = PureWindowsPath(name.strip('"'))
        on_network = given.drive.startswith("\\\\")
        for path in (folder / (given.name if on_network else given.as_posix()), folder / given.name):
            if self.exists(path):
                return path
        alike = (path for path in folder.iterdir() if path.name.casefold() == given.name.casefold())
        return next(filter(self.exists, alike), None)

    def texture(self, name: str, folder: Path) -> Texture | None:
        path = self.find(name, folder)
        if path is None:
            self.note(f"The texture {name} was not found.")
            return None
        if path not in self._textures:
            small = path.stat().st_size <= LARGEST_FILE
            self._textures[path] = self.texture_of(path.name, path.read_bytes() if small else b"")
        return self._textures[path]

    def texture_of(self, name: str, data: bytes) -> Texture | None:
        """Only a picture is taken, so that a model cannot carry some other file into the results."""
        try:
            kind = Image.open(BytesIO(data)).format or ""
        except (OSError, ValueError, Image.DecompressionBombError):
            self.note(f"The texture {name} is not a picture that PhysPart reads, and was left out.")
            return None
        fits = Image.registered_extensions().get(Path(name).suffix.lower()) == kind
        return Texture(name if fits else f"{name}.{kind.lower()}", np.frombuffer(data, np.uint8))

    def recorded(self, asset: Asset) -> Asset:
        return replace(asset, sources=tuple(self._paths)).with_notes(*self._notes)
