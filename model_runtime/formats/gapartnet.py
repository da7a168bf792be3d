"""GAPartNet's layout: a URDF with a list of its actionable parts, each with its class and its box."""

import json

import numpy as np
from lxml.builder import E
from lxml.etree import Element

from ..analysis.facing import box_of_part
from ..analysis.furniture import Furniture
from ..geometry.transforms import transform
from ..model.asset import Asset
from ..model.names import unique_name
from ..simulation.links import Link

URDF, ANNOTATIONS = "mobility_annotation_gapartnet.urdf", "link_annotation_gapartnet.json"
SEMANTICS = "semantics_gapartnet.txt"
BASE = "base"
MOTIONS = {"slide": "slider", "hinge": "hinge", "fixed": "fixed"}
CLASSES = {
    ("drawer", "slide"): "slider_drawer",
    ("door", "hinge"): "hinge_door",
    ("handle", "fixed"): "line_fixed_handle",
    ("knob", "fixed"): "round_fixed_handle",
    ("knob", "hinge"): "hinge_knob",
    ("lid", "hinge"): "hinge_lid",
    ("cap", "slide"): "slider_lid",
}
CORNERS = np.array([[x, y, z] for z in (1, 0) for x, y in ((0, 1), (1, 1), (1, 0), (0, 0))])


def lay_out(robot: Element) -> dict[str, str]:
    """Hangs a URDF from an empty `base` by a first joint that is fixed. Returns each link's new name: one word."""
    links, joints = robot.findall("link"), robot.findall("joint")
    below = [joint for joint in joints if joint.find("parent").get("link") == BASE]
    is_based = links[0].get("name") == BASE and not len(links[0]) and [one.get("type") for one in below] == ["fixed"]
    names = {BASE: BASE} if is_based else {}
    for link in links[is_based:]:
        name = link.attrib["name"]
        names[name] = unique_name("_".join(name.split()) or "link", {BASE, *names.values()}, "_")
        link.set("name", names[name])
    for key, path in (("link", "joint/*[@link]"), ("reference", "gazebo[@reference]")):
        for element in robot.findall(path):
            element.set(key, names.get(element.get(key), element.get(key)))
    if not is_based:
        name = unique_name(f"{BASE}_joint", {joint.get("name") for joint in joints}, "_")
        links[0].addprevious(E.link(name=BASE))
        ends = E.parent(link=BASE), E.child(link=links[0].get("name"))
        links[0].addnext(E.joint(E.origin(xyz="0 0 0", rpy="0 0 0"), *ends, name=name, type="fixed"))
    return names


def annotations(asset: Asset, links: list[Link], names: dict[str, str]) -> dict[str, bytes]:
    """The two files that list every link but `base`."""
    whole, parts, entries, lines = Furniture(asset.mesh.triangles), list(asset.parts[1:]), [], []
    for link in links:
        part, name = link.part, names[link.name]
        category, corners = CLASSES.get((part.kind, part.joint.type), "") if len(part.faces) else "", []
        if category:
            frame, box = box_of_part(part, parts, whole)
            corners = transform(frame, box[CORNERS, np.arange(3)]).tolist()
        entries.append({"link_name": name, "is_gapart": bool(category), "category": category, "bbox": corners})
        label = (part.original and part.original.label) or (part.kind if link.parent else "furniture_body")
        lines.append(f"{name} {MOTIONS[part.joint.type] if link.parent else 'heavy'} {label}\n")
    return {ANNOTATIONS: json.dumps(entries, indent=1).encode(), SEMANTICS: "".join(lines).encode()}
