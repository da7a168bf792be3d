"""Writes a set of files all or not at all, and only over files that PhysPart wrote and nobody has changed since.

The files are first written to a hidden staging folder beside their places, and then moved.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..errors import PartError

UNFINISHED = ".unfinished-"
RECORD = ".physpart"  # the suffix of a hidden file that lists what `recorded_files` wrote
# Inside a staging folder: the files to publish, the files that they displace, and the digests of those under way.
NEW, OLD, JOURNAL, LOCK = "new", "old", "journal.json", "lock"
Digests = dict[str, str]  # by path, relative to a folder


def digest(path: Path) -> str:
    """The SHA-256 of a file, or "" if there is no file to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def digests_in(folder: Path) -> Digests:
    return {name: digest(folder / name) for name in _files_in(folder)}


def _read_digests(path: Path) -> Digests:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def is_inside(name: str, folder: Path) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether it is one of those files, by any spelling or link."""
    for file in files:
        with suppress(OSError, ValueError):
            if path.samefile(file):
                return True
    return False


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _roll_back(area: Path) -> None:
    """Undoes the moves of a `replace_files` that did not finish."""
    folder = area.parent
    if not (area / JOURNAL).exists():
        return
    for name, written in _read_digests(area / JOURNAL).items():
        if not (area / NEW / name).exists() and is_inside(name, folder) and digest(folder / name) == written:
            move(folder / name, area / NEW / name)
    for name in _files_in(area / OLD):
        if not os.path.lexists(folder / name):
            move(area / OLD / name, folder / name)


def recover(folder: Path) -> None:
    """Puts back what a killed run had displaced, and removes its staging folder. A live run holds its lock."""
    for area in folder.glob(f"{UNFINISHED}*"):
        with suppress(OSError):
            with FileLock(area / LOCK, timeout=0):
                _roll_back(area)
            shutil.rmtree(area)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        path = Path(str(error.filename or folder))
        if not (path.is_relative_to(folder) or folder.is_relative_to(path)):
            raise
        cause = "a file is in the way" if isinstance(error, FileExistsError | NotADirectoryError) else error.strerror
        raise PartError(f"Cannot write to the folder {folder}: {cause or error}.") from error


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """An empty folder to write to, for `replace_files`. A write that fails raises a PartError."""
    # Not a TemporaryDirectory: on Windows, files moved out of one keep its private access list.
    area = folder / f"{UNFINISHED}{secrets.token_hex(4)}"
    with _explained(folder), ExitStack() as cleanup:
        folder.mkdir(parents=True, exist_ok=True)
        recover(folder)
        area.mkdir()
        cleanup.callback(recover, folder)
        cleanup.enter_context(FileLock(area / LOCK))
        (area / NEW).mkdir()
        yield area / NEW


def require_writable(folder: Path) -> None:
    """Makes the folder, or raises a PartError that says why nothing can be written there."""
    with staging_in(folder):
        pass


def replace_files(staging: Path, new: Digests, stale: Sequence[str] = ()) -> None:
    """Moves the `new` files into place, in their order, and removes the `stale` ones. If it fails, nothing changes."""
    area, folder = staging.parent, staging.parents[1]
    changing = {name: written for name, written in new.items() if digest(folder / name) != written}
    (area / JOURNAL).write_text(json.dumps(changing), encoding="utf-8")
    for name in (*reversed(changing), *stale):
        if (folder / name).is_file():
            move(folder / name, area / OLD / name)
    for name in changing:
        move(staging / name, folder / name)
    (area / JOURNAL).unlink()
    for emptied in sorted({parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()


def is_unchanged(path: Path, written: str | None) -> bool:
    return bool(written) and not path.is_symlink() and digest(path) == written


def require_replaceable(folder: Path, new: Digests, written: Mapping[str, str], inputs: Sequence[Path] = ()) -> None:
    """Raises a PartError if a `new` file would overwrite an input, or a file that is not as it was `written`."""
    for name, content in new.items():
        path = folder / name
        if not os.path.lexists(path) or (content and digest(path) == content):
            continue
        if is_among(path, inputs):
            why = "it is an input"
        elif path.is_dir() or path.is_symlink():
            why = "it is a folder" if path.is_dir() else "it is a link"
        elif not is_unchanged(path, written.get(name)):
            why = "it has changed since it was written" if name in written else "PhysPart has no record of writing it"
        else:
            continue
        raise PartError(f"Refusing to overwrite {path}: {why}. Move it, or choose another name or folder.")


def _record_name(label: str) -> str:
    return f".{label}{RECORD}"


@contextmanager
def recorded_files(folder: Path, label: str, inputs: Sequence[Path] = (), chosen: str = "") -> Iterator[Path]:
    """Yields a folder to write to, and then moves its files to `folder`.

    A hidden record named after `label` lists them. `chosen` names a file that the user has agreed to overwrite.
    """
    record = _record_name(label)
    with staging_in(folder) as staging:
        yield staging
        new, written = digests_in(staging), _read_digests(folder / record)
        require_replaceable(folder, new, written | {chosen: digest(folder / chosen)}, inputs)
        if set(new) != {chosen}:
            (staging / record).write_text(json.dumps(written | new, indent=1), encoding="utf-8")
            new[record] = digest(staging / record)
        replace_files(staging, new)


def require_free(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Raises the PartError that `recorded_file` would, before there is any work to lose."""
    require_writable(path.parent)
    require_replaceable(path.parent, {path.name: ""}, _read_digests(path.parent / _record_name(path.name)), inputs)


@contextmanager
def recorded_file(path: Path, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """`recorded_files` for one file: yields the path to write it to."""
    with recorded_files(path.parent, path.name, inputs) as staging:
        yield staging / path.name
