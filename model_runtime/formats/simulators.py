"""Writes an object as URDF, MJCF or a GAPartNet folder, which share their meshes, and a ROS package around the URDF."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lxml.builder import E
from lxml.etree import Element, tostring

from ..model.asset import Asset
from ..model.names import file_stem
from ..simulation.links import Link, excluded_pairs
from ..simulation.mjcf import mjcf
from . import gapartnet
from .link_files import LinkFiles
from .urdf import Urdf, srdf

FORMATS = {"urdf", "mjcf", "gapartnet"}
CMAKE = """cmake_minimum_required(VERSION 3.8)
project({} NONE)
find_package(ament_cmake REQUIRED)
install(DIRECTORY meshes urdf DESTINATION share/${{PROJECT_NAME}})
ament_package()
"""


class Written(NamedTuple):
    files: dict[str, str]  # by format
    assets: list[str]  # all the others
    notes: list[str]


def _xml(root: Element) -> bytes:
    return tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _ros_package(name: str, stem: str, urdf: bytes) -> dict[str, bytes]:
    """For ROS 2's colcon. Who maintains it, and under which licence, are the user's to fill in."""
    manifest = E.package(
        E.name(name),
        E.version("0.1.0"),
        E.description("An articulated object, exported by PhysPart"),
        E.maintainer("TODO", email="todo@example.com"),
        E.license("TODO"),
        E.buildtool_depend("ament_cmake"),
        E.export(E.build_type("ament_cmake")),
        format="3",
    )
    contents = {"package.xml": _xml(manifest), "CMakeLists.txt": CMAKE.format(name).encode()}
    return {f"{name}/{file}": data for file, data in (contents | {f"urdf/{file_stem(stem)}.urdf": urdf}).items()}


def write_simulators(asset: Asset, links: list[Link], formats: Collection[str], folder: Path, stem: str) -> Written:
    settings = asset.simulation
    package = settings.ros_package if "urdf" in formats else ""
    meshes = LinkFiles(folder, f"{package}/meshes" if package else file_stem(f"{stem}-meshes"), links)
    files, notes, contents = {}, [], {}
    if "urdf" in formats:
        urdf = Urdf(links, meshes, settings, "package://" if package else "")
        files["urdf"], notes = f"{stem}.urdf", urdf.notes
        contents[files["urdf"]] = data = _xml(urdf.robot)
        contents |= _ros_package(package, stem, data) if package else {}
        contents |= {f"{stem}.srdf": _xml(srdf(links, urdf.robot.get("name", "")))} if excluded_pairs(links) else {}
    if "mjcf" in formats:
        files["mjcf"] = f"{stem}.xml"
        contents[files["mjcf"]] = _xml(mjcf(links, meshes.looks, settings.friction))
    if "gapartnet" in formats:
        urdf = Urdf(links, meshes, settings)
        files["gapartnet"], notes = gapartnet.URDF, urdf.notes
        contents |= gapartnet.annotations(asset, links, gapartnet.lay_out(urdf.robot))
        contents[gapartnet.URDF] = _xml(urdf.robot)
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return Written(files, [*meshes.written, *(name for name in contents if name not in files.values())], notes)
