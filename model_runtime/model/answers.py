"""What the runtime hands back to Blender. Everything is in the scene's frame."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..geometry.transforms import Array
from .asset import Asset, Part
from .joint import Joint
from .kinds import KindName
from .mesh import Mesh
from .opening import Opening
from .request import Mark, Request


def counted(kinds: list[str]) -> str:
    return (
        ", ".join(f"{count} {kind}" + "s" * (count > 1) for kind, count in Counter(kinds).items()) or "no moving parts"
    )


@dataclass(frozen=True)
class Completion:
    part: Part
    request: Request  # with its mark: asking again makes the same part
    box: Array  # 4x4, from the unit cube to the front or the grip; x across, y up, z out
    hinge: str | None
    host: int | None  # the furniture triangle that a grip stands on
    walls: tuple[int, ...] = ()  # the furniture triangles on each side of a front's opening
    is_chosen: bool = False  # a copy of the request's source


@dataclass(frozen=True)
class Completed:
    """What completing an asset adds to it and changes in it. Blender has the rest, so that is not sent back."""

    made: tuple[Completion, ...] = ()
    shortened: dict[str, float] = field(default_factory=dict)  # the share of its motion that each hindered part keeps
    notes: tuple[str, ...] = ()

    @property
    def parts(self) -> list[Part]:
        return [made.part for made in self.made]

    def applied_to(self, asset: Asset) -> Asset:
        hindered = ((asset.by_name[name], share) for name, share in self.shortened.items())
        stopped = [part.up_to(share * part.joint.limit) for part, share in hindered]
        return asset.with_parts([*stopped, *self.parts]).with_notes(*self.notes)


@dataclass(frozen=True)
class Described:
    asset: Asset
    remakes: dict[str, Completion]  # for Complete Part to make a front or a grip again
    recipe: dict[str, Any]  # its tree, for editing
    attention: dict[str, list[tuple[str, float]]]  # each part's share for each word of the prompt

    @property
    def summary(self) -> str:
        made = f"{self.asset.body.style.capitalize()} with {counted([part.kind for part in self.asset.parts[1:]])}."
        return " ".join([made, *self.asset.notes])


@dataclass(frozen=True)
class Slot:
    kind: KindName
    mark: Mark
    box: Array  # 4x4, from the unit cube to a board that would cover it
    opening: Opening  # about the middle of that board


@dataclass(frozen=True)
class Overview:
    slots: tuple[Slot, ...]
    facings: Array  # (n, 3), the furniture's sides, the likeliest to be its front first


@dataclass(frozen=True)
class Contact:
    amount: float  # of the joint's motion
    point: Array


@dataclass(frozen=True)
class Rigged:
    """What a front that the artist modelled needs in order to open. Objects are known by the numbers given for them."""

    kind: str
    joint: Joint
    along: Array  # the objects that move with it, such as its handles
    added: Mesh  # new faces that move with it, such as a drawer's box
    cut: Array  # the objects that had faces in its way
    carcass: Mesh  # what is left of those, with the new faces that do not move
    contact: Contact | None = None  # what stops it from opening
