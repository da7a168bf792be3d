"""A small object with every kind of looks and joints, for the tests of files."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from physpart.model_runtime.geometry.polygons import triangulate
from physpart.model_runtime.model.asset import Asset, Part
from physpart.model_runtime.model.joint import Joint, fixed_joint
from physpart.model_runtime.model.material import Material, Texture
from physpart.model_runtime.model.mesh import Mesh, joined
from PIL import Image

QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def picture(name, kind, seed):
    file = BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (8, 8, 3), np.uint8)).save(file, kind)
    return Texture(name, np.frombuffer(file.getvalue(), np.uint8))


def board(low, high, *materials):
    """A box of quads with two UV maps, whose faces take the materials in turn."""
    vertices = np.array([[x, y, z] for x, y, z in np.ndindex(2, 2, 2)]) * np.subtract(high, low) + low
    corners, sizes = QUADS.ravel(), np.full(6, 4)
    uv = vertices[corners] @ [[1, 0.2], [0.5, 0.7], [0.1, 1]]
    mesh = Mesh(vertices, corners, sizes, triangulate(vertices, corners, sizes), None, {"UVMap": uv, "Light": uv / 3})
    return replace(mesh, materials=materials, material_indices=np.arange(6) % len(materials))


def textured_dresser():
    """Textured, with a drawer, a door and its knob, and a lid whose hinge is askew. Its names are hard to write."""
    packed, bumps = picture("packed.png", "PNG", 1), picture("../wood grain.bmp", "BMP", 2)
    textures = {"colour": picture("wood grain.jpg", "JPEG", 0), "metallic_roughness": packed, "normal": bumps}
    oak = Material("Oak #2 chêne", (1, 1, 1, 1), 0.0, 0.8, textures)
    red, glass = Material("Paint", (0.5, 0, 0, 1), 1.0, 0.25), Material("Paint", (0.2, 0.4, 0.6, 0.5))
    carcass = joined([board((0, 0, 0), (0.8, 0.4, 0.02), oak), board((0, 0.38, 0.02), (0.8, 0.4, 0.6), oak, None)])
    slide = Joint("slide", np.array([0.2, 0, 0.1]), np.array([0.0, -1, 0]), 0.3)
    hinge = Joint("hinge", np.array([0.8, -0.02, 0.3]), np.array([0.0, 0, 1]), 2.0)
    askew = Joint("hinge", np.array([0.4, 0.42, 0.66]), np.array([-0.96, 0.28, 0]), 1.2)
    knob = board((0.45, -0.05, 0.3), (0.48, -0.021, 0.33), red)
    return Asset.of_mesh(carcass).with_parts(
        [
            Part("drawer", "drawer", "", board((0.02, 0, 0.03), (0.38, 0.36, 0.2), oak, red), slide),
            Part('1 Tür <"a">', "door", "", board((0.4, -0.02, 0.03), (0.8, -0.002, 0.6), oak, glass), hinge),
            Part("knob", "knob", "", knob, replace(fixed_joint(), origin=knob.vertices[0]), '1 Tür <"a">'),
            Part("lid", "lid", "", board((0, 0, 0.7), (0.8, 0.3, 0.72), oak), askew),
            Part("dial", "knob", "", board((0.1, 0.1, 0.73), (0.2, 0.12, 0.8), red), replace(hinge, limit=4.7), "lid"),
        ]
    )
