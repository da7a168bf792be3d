"""Names for parts and for their files."""

import re
from collections.abc import Container
from itertools import count


def unique_name(name: str, taken: Container[str], dash: str = "-") -> str:
    return next(new for number in count(1) if (new := name if number == 1 else f"{name}{dash}{number}") not in taken)


def file_stem(name: str) -> str:
    """A name with nothing left in it that a path or a file system could take for more than text."""
    return re.sub(r"[^\w-]+", "_", name.lower(), flags=re.ASCII)[:60].strip("_") or "part"
