"""Reads a user's articulated objects: a folder each, laid out as GAPartNet, PartNet-Mobility or PhysPart has them."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from lxml.etree import Element, SubElement
from pydantic import BaseModel, TypeAdapter
from trimesh.util import decode_text

from ..model_runtime.analysis.facing import mark_for
from ..model_runtime.analysis.furniture import Furniture
from ..model_runtime.errors import PartError
from ..model_runtime.formats import gapartnet
from ..model_runtime.formats.urdf_import import read_urdf
from ..model_runtime.geometry.boxes import bounds, size
from ..model_runtime.model.asset import Asset, triangles_of
from ..model_runtime.model.kinds import KINDS
from .unseen import Case

# Both data sets scale every object to one size. These are the usual diagonals, in metres.
DIAGONALS = {
    "StorageFurniture": 1.6,
    "Table": 1.6,
    "Microwave": 0.72,
    "Oven": 1.25,
    "Dishwasher": 1.2,
    "Refrigerator": 2.0,
    "WashingMachine": 1.2,
    "Safe": 0.8,
    "Door": 2.2,
}
OTHER_DIAGONAL = 0.7
KIND_OF_CLASS = {name: kind for (kind, _), name in gapartnet.CLASSES.items()}


class _Annotation(BaseModel):
    link_name: str
    is_gapart: bool = True
    category: str | None = None


class _Meta(BaseModel):
    model_cat: str = ""


def urdf_files(folder: Path) -> list[Path]:
    """One for each folder, at any depth, that holds any."""
    if not folder.is_dir():
        raise PartError(f"The folder {folder} does not exist.")
    ranks = {gapartnet.URDF: 2, "mobility.urdf": 1}
    found = sorted(folder.rglob("*.urdf"), key=lambda path: (ranks.get(path.name, 0), path))
    best = {path.parent: path for path in found if path.name in ranks and not path.name.startswith(".")}
    files = sorted({best.get(path.parent, path) for path in found if not path.name.startswith(".")})
    if not files:
        raise PartError(f"{folder} holds no URDF files. Give a folder with one folder for each object.")
    return files


def _grips_as_links(robot: Element) -> Element:
    """PartNet-Mobility keeps a front's grips in its link, as visuals named after them."""
    for link in robot.findall("link"):
        made: dict[str, Element] = {}
        for visual in link.findall("visual"):
            if re.fullmatch(r"(handle|knob)-\d+", name := visual.get("name", "")) and len(link.findall("visual")) > 1:
                if name not in made:
                    made[name] = SubElement(robot, "link", name=f"{name} of link {len(robot)}")
                    joint = SubElement(robot, "joint", name=made[name].attrib["name"], type="fixed")
                    SubElement(joint, "parent", link=link.attrib["name"])
                    SubElement(joint, "child", link=made[name].attrib["name"])
                link.remove(visual)
                made[name].append(visual)
    return robot


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()).lstrip("\ufeff")


def _labelled(path: Path) -> Asset:
    annotations, meta = path.with_name(gapartnet.ANNOTATIONS), path.with_name("meta.json")
    asset = read_urdf(path) if path.name != "mobility.urdf" else read_urdf(path, _grips_as_links)
    try:
        if annotations.is_file() and path.name != "mobility.urdf":
            listed = TypeAdapter(list[_Annotation]).validate_json(_text(annotations))
            classes = {link.link_name: (link.category or "").strip().lower() for link in listed if link.is_gapart}
            asset = asset.with_parts(
                replace(part, kind=KIND_OF_CLASS.get(classes.get(part.name, ""), "link")) for part in asset.parts[1:]
            )
        category = _Meta.model_validate_json(_text(meta)).model_cat if meta.is_file() else ""
    except ValueError as error:
        raise PartError(
            f"Its {annotations.name} or {meta.name} is not valid: {' '.join(str(error).split())}"
        ) from error
    if not category:
        return asset
    extent = size(bounds(asset.mesh.vertices))
    to_metres = np.diag([*3 * [DIAGONALS.get(category, OTHER_DIAGONAL) / np.linalg.norm(extent)], 1])
    return asset.moved(to_metres)


def _cases(path: Path) -> Iterator[Case]:
    asset = _labelled(path)
    whole, parts = Furniture(asset.mesh.triangles), list(asset.parts[1:])
    for part in parts:
        if len(part.faces) and part.kind in KINDS and (part.kind, part.joint.type) in gapartnet.CLASSES:
            gone = asset.family(part)
            rest = triangles_of(other for other in asset.parts if other not in gone)
            yield rest, mark_for(part, parts, whole), part


def cases_in(path: Path) -> Iterator[Case]:
    """The object less each of its drawers, doors, handles and knobs in turn. One that cannot be read is reported."""
    try:
        yield from _cases(path)
    except PartError as error:
        print(f"Left out {path}: {error}", file=sys.stderr)
