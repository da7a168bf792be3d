"""The styles as lists to choose from, each with its picture. tools/thumbnails.py draws them."""

from functools import cache
from pathlib import Path

import bpy.utils.previews

from ..model_runtime.model.kinds import KINDS

FOLDER = Path(__file__).with_name("pictures")
AUTO = "AUTO"


def styles_of(kind: str) -> tuple[str, ...]:
    return *KINDS[kind].styles, *KINDS[kind].faces


def picture_of(kind: str, style: str) -> Path:
    return FOLDER / f"{kind}-{style}.png"


@cache
def _previews() -> bpy.utils.previews.ImagePreviewCollection:
    return bpy.utils.previews.new()


@cache  # Blender does not keep the strings of a list that a callback gives it
def style_choices(kind: str) -> list[tuple[str, str, str, int | str, int]]:
    items: list[tuple[str, str, str, int | str, int]] = [(AUTO, "Automatic", "As suits the furniture", "SHADERFX", 0)]
    for style in styles_of(kind):
        path = str(picture_of(kind, style))
        items.append((style.upper(), style.title(), "", _previews().load(path, path, "IMAGE").icon_id, len(items)))
    return items


def place_of(kind: str, style: str | None) -> int:
    """In the kind's list. Any other style counts as Automatic."""
    return styles_of(kind).index(style) + 1 if style in styles_of(kind) else 0


def release() -> None:
    bpy.utils.previews.remove(_previews())
    _previews.cache_clear()
    style_choices.cache_clear()
