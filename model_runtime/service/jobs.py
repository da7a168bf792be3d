"""The job file: its keys, and messages for what is wrong with them."""

import difflib
import json
import re
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from ..errors import PartError
from ..model.fixing import THREADS, Fixing, FixingType, Hold
from ..model.kinds import KINDS, DoorType, KindName, Side
from ..model.limits import METRES_PER_UNIT
from ..model.print_settings import PrintSettings
from ..model.request import MOST_SHARING, Detail, Mark, Request, Vector, Wish
from .results import input_path
from .simulation_keys import RealSize, SimulationKeys

LARGEST_JOB_FILE = 64 * 1024**2
UNIT_NAMES = {"millimet": "mm", "centimet": "cm", "met": "m", "inch": "in", "foot": "ft", "feet": "ft"}
ONLY_FOR = {
    **{key: [name for name, kind in KINDS.items() if key in kind.options] for key in ("door", "hinge", "knob")},
    **{key: [*(name for name, kind in KINDS.items() if key in kind.options), "all"] for key in ("mount", "grip")},
    "style": list(KINDS),
    "mark": [*KINDS, "openable"],
    "opening": [name for name, kind in KINDS.items() if not kind.is_grip],
    "fixing": [name for name, kind in KINDS.items() if kind.is_grip],
    "count": [name for name, kind in KINDS.items() if not kind.is_grip],
    "source": [*KINDS, "all"],
    "boxes": ["all"],
}
OF_FURNITURE = ("kind", "real_size", "drop", "object", "up", "guidance", "fit", "match_siblings", "detail", *ONLY_FOR)
PLAIN_NAME = re.compile(r'(?!(?i:con|prn|aux|nul|com\d|lpt\d)$)[^\x00-\x1f/\\:*?"<>|]{0,119}[^\x00-\x1f/\\:*?"<>|. ]')


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _unit(value: Any) -> Any:
    spelt = re.fullmatch(rf"({'|'.join(UNIT_NAMES)})(res?|ers?|es)?", str(_word(value)))
    return UNIT_NAMES[spelt[1]] if spelt else _word(value)


def _thread(value: Any) -> Any:
    return value.strip().lstrip("#").upper() if isinstance(value, str) else value


Word = BeforeValidator(_word)
BedSide = Annotated[float, Field(ge=20)]
Dividers = Annotated[int, Field(ge=0, le=30)]
Export = Annotated[Literal["ply", "obj", "stl", "3mf", "glb", "fbx", "usd", "urdf", "mjcf", "gapartnet", "blend"], Word]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, coerce_numbers_to_str=True)


class JobMark(_Strict):
    point: Vector
    normal: Vector


class JobBox(_Strict):
    kind: Annotated[KindName, Word]
    min: Vector
    max: Vector


class JobOpening(_Strict):
    width: PositiveFloat
    height: PositiveFloat
    depth: PositiveFloat


class Size(_Strict):
    width: NonNegativeFloat = 0
    height: NonNegativeFloat = 0
    depth: NonNegativeFloat = 0


class JobFixing(_Strict):
    type: Annotated[FixingType, Word] = "screws"
    centres_mm: PositiveFloat | None = None
    thread: Annotated[Literal[*THREADS], BeforeValidator(_thread)] | None = None  # type: ignore[valid-type]
    hold: Annotated[Hold | None, Word] = None
    diameter_mm: PositiveFloat | None = None
    flat_mm: PositiveFloat | None = None
    depth_mm: PositiveFloat | None = None
    teeth: int | None = None
    pointer_deg: float | None = None

    @property
    def fixing(self) -> Fixing:
        return Fixing.of(self.model_dump(exclude_none=True))


class Print(_Strict):
    scale: float = Field(default=1.0, ge=0.01, le=100)
    printer: Annotated[Literal["fdm", "resin"], Word] = "fdm"
    clearance_mm: float | None = Field(default=None, ge=0.02, le=10)
    wall_mm: float | None = Field(default=None, ge=0.2, le=20)
    bed_mm: tuple[BedSide, BedSide, BedSide] = PrintSettings.bed_mm
    cabinet: bool = False
    hardware: bool | None = None
    lay_flat: bool = False
    test_piece: bool = False
    split: bool = True
    supports: bool = False
    dividers: tuple[Dividers, Dividers] = (0, 0)
    label: bool = False
    finger_pull: bool = False
    stop: bool = False

    @property
    def settings(self) -> PrintSettings:
        return PrintSettings(**self.model_dump())


class Job(_Strict, SimulationKeys):
    name: str
    input: str = ""
    opening: JobOpening | None = None
    fixing: JobFixing | None = None
    prompt: str | None = None
    image: str | None = None
    size: Size = Size()
    variety: float = Field(default=1.0, ge=0, le=2)
    object: str | None = None
    units: Annotated[Literal["m", "cm", "mm", "in", "ft"] | None, BeforeValidator(_unit)] = None
    up: Annotated[Literal["y", "z"] | None, Word] = None
    kind: Annotated[Literal[KindName, "all", "openable"] | None, Word] = None
    mark: JobMark | None = None
    boxes: list[JobBox] = Field(default=[], max_length=200)
    seed: int = Field(default=0, ge=0)
    hinge: Annotated[Side | None, Word] = None
    knob: Annotated[Literal["pull", "dial"] | None, Word] = None
    style: Annotated[str | None, Word] = None
    mount: Annotated[Literal["inset", "overlay"] | None, Word] = None
    grip: Annotated[Literal["auto", "handle", "knob", "none"] | None, Word] = None
    door: Annotated[DoorType | None, Word] = None
    count: int | None = Field(default=None, ge=1, le=MOST_SHARING)
    source: str | None = None
    guidance: bool = True
    fit: bool = True
    match_siblings: bool = True
    detail: Annotated[Detail | None, Word] = None
    export: Annotated[list[Export], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = []
    print: Print | None = None
    gripper: bool | Literal["clip"] = False

    @model_validator(mode="before")
    @classmethod
    def _door_as_kind(cls, entry: Any) -> Any:
        """A lid is a kind in results, so a job may ask for it as one; and so for sliding doors."""
        named = (
            re.fullmatch(r"(lid|sliding)([ _-]doors?)?", str(_word(entry.get("kind"))))
            if isinstance(entry, dict)
            else None
        )
        return {"door": named[1]} | entry | {"kind": "door"} if named else entry

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        styles = (*KINDS[self.kind].styles, *KINDS[self.kind].faces) if self.kind in KINDS else ()
        sources = bool(self.input), self.is_measured and not self.is_whole, self.prompt is not None, bool(self.image)
        others = OF_FURNITURE if self.is_whole else ("variety",) if self.kind in KINDS else ("size", "variety")
        misplaced = next((key for key in others if getattr(self, key) != Job.model_fields[key].default), None)
        faults = {
            "A job needs one of `input`, `opening`, `prompt` and `image`, and only one, or else a `fixing`": sum(
                sources
            )
            != 1,
            f"`{misplaced}` is {'not ' * self.is_whole}for a `prompt` or an `image`": misplaced,
            "`kind` is missing": not (self.kind or self.is_whole or self.input.lower().endswith((".urdf", ".xacro"))),
            "`drop` is for a URDF, and not for `kind` openable": self.drop is not None
            and (self.kind == "openable" or not self.input.lower().endswith((".urdf", ".xacro"))),
            "`ros_package` needs `urdf` in `export`": self.ros_package and "urdf" not in self.export,
            "What was measured has its real size already. Remove `real_size`": self.is_measured and self.real_size,
            "`object` names a cabinet inside a .blend file, but the input is not one": self.object
            and not self.reads_blend,
            "A .blend file or an `opening` is always Z up. Remove `up`": self.up == "y"
            and (self.reads_blend or self.opening),
            "An `opening` takes no `size` and no lid": self.opening and (self.size != Size() or self.door == "lid"),
            "An `opening` needs no `mark`": self.opening and self.mark,
            "A `fixing` with no `input` needs no `mark` or `up`": self.fixing
            and self.is_measured
            and (self.mark or self.up == "y"),
            "A `fixing` is real hardware, so `print.scale` must be 1": self.fixing
            and self.print
            and not self.print.settings.is_full_size,
        }
        for key, kinds in ONLY_FOR.items():
            faults[f"`{key}` is for a {' or '.join(kinds)}, not for `kind` {self.kind}"] = (
                getattr(self, key) and self.kind not in kinds and not (self.drop and self.kind is None)
            )
        faults[f"`style` of a {self.kind} is one of {', '.join(styles)}, not {self.style!r}"] = self.style not in (
            None,
            *styles,
        )
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise PydanticCustomError("keys", "{fault}", {"fault": fault})
        return self

    @property
    def is_whole(self) -> bool:
        return self.prompt is not None or bool(self.image)

    def wish(self, base: Path) -> Wish:
        unit, image = METRES_PER_UNIT[self.units or "m"], str(input_path(self.image, base)) if self.image else ""
        size = self.size.width * unit, self.size.depth * unit, self.size.height * unit
        return Wish(self.prompt or "", image, size, self.seed, self.variety)

    @property
    def reads_blend(self) -> bool:
        return self.input.lower().endswith(".blend")

    @property
    def is_measured(self) -> bool:
        """Whether a tape measure stands in for the furniture."""
        return bool(self.opening or (self.fixing and not self.input))

    @property
    def sides_metres(self) -> Vector:
        """The width, height and depth of the opening, or else of the grip."""
        sides, unit = self.opening or self.size, METRES_PER_UNIT[self.units or "m"]
        return sides.width * unit, sides.height * unit, sides.depth * unit

    @property
    def print_settings(self) -> PrintSettings | None:
        """A grip for real hardware is always made to be printed."""
        return self.print.settings if self.print else PrintSettings() if self.fixing else None

    @property
    def request(self) -> Request:
        """For `all` and `openable`, what its parts share."""
        own = {"mark", "fixing", "size", "count", "source"}
        shared = self.model_dump(include={field.name for field in fields(Request)} - own)
        shared |= {"count": self.count or 1} | ({} if self.is_measured else {"size": self.sides_metres})
        shared |= {"kind": "door"} if self.kind not in KINDS else {}
        mark = Mark(self.mark.point, self.mark.normal) if self.mark else None
        settings, fixing = self.print_settings, self.fixing.fixing if self.fixing else None
        shared["detail"] = self.detail or ("high" if self.print else None)  # no shading hides a print's facets
        return Request(mark=mark, clearance=settings.clearance if settings else None, fixing=fixing, **shared)

    @property
    def box_requests(self) -> list[Request]:
        return [Request(box.kind, box=(box.min, box.max)) for box in self.boxes]


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        known = [
            name
            for model in (Job, JobMark, JobBox, JobOpening, JobFixing, Size, Print, RealSize)
            for name in model.model_fields
        ]
        guesses = difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, 1)
        return f"Unknown key `{key}`." + "".join(f" Did you mean `{guess}`?" for guess in guesses)
    if problem["type"] == "missing":
        return f"`{key}` is missing."
    return f"`{key}` is {problem['input']!r}: {problem['msg']}." if key else f"{problem['msg']}."


def parse_job(entry: Any) -> Job:
    try:
        return Job.model_validate(entry)
    except ValidationError as error:
        raise PartError(" ".join(map(_explain, error.errors()))) from error


def folder_name(entry: Any, taken: set[str]) -> str:
    """The job's result folder, which it then holds."""
    name = entry.get("name") if isinstance(entry, dict) else None
    if not isinstance(name, str | int) or not PLAIN_NAME.fullmatch(str(name)):
        raise PartError(f'`name` must be one plain folder name, without slashes or any of :*?"<>|, not {name!r}.')
    if str(name).casefold() in taken:
        raise PartError(f"`name` {name!r} is already used by an earlier job.")
    taken.add(str(name).casefold())
    return str(name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key `{key}` is given twice in one object")
    return dict(pairs)


def read_entries(path: Path) -> list[Any]:
    """The file's jobs, unchecked: one job's mistake must not stop the others."""
    try:
        if path.stat().st_size > LARGEST_JOB_FILE:
            raise ValueError("it is over the limit of 64 MB")
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise PartError(f"The job file {path} cannot be read as JSON: {error}") from error
    if not isinstance(document, dict) or set(document) != {"jobs"} or not isinstance(document["jobs"], list):
        raise PartError(f'The job file {path} must hold one key, `jobs`, with a list: {{"jobs": [...]}}.')
    return document["jobs"]
