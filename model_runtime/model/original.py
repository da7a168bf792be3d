"""What a URDF said of a link and its joint. A part carries it, so that what was not changed is written back."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ..geometry.boxes import bounds
from ..geometry.transforms import Array, transform
from .joint import Joint
from .mesh import Mesh

UNCHANGED = 2e-5  # of a metre, a radian or a ratio: Blender's single precision blurs a number by less


@dataclass(frozen=True, eq=False)
class Inertial:
    mass: float
    centre: Array
    inertia: Array  # (3, 3), about the centre

    def moved(self, matrix: Array) -> Self:
        """After a rotation, translation and uniform scale, at the same density."""
        linear = matrix[:3, :3]
        growth = abs(float(np.linalg.det(linear)))
        return type(self)(self.mass * growth, transform(matrix, self.centre), growth * linear @ self.inertia @ linear.T)


@dataclass(frozen=True, eq=False)
class Visual:
    vertices: int  # how many of the part's it gave, after those of the visuals before it
    colours: Array  # of its materials as they were read
    painted: bool  # by the URDF's <material>, and not by its own file


@dataclass(frozen=True, eq=False)
class Collision:
    shape: Literal["box", "cylinder", "sphere", "mesh"]
    matrix: Array  # from the shape at size 1, or from the mesh, to the link's frame
    mesh: Mesh | None = None  # none if it is the very shape of a visual
    visual: int | None = None  # that visual's number
    data: Array | None = None  # the bytes of its file, if simulators read that format


@dataclass(frozen=True, eq=False)
class Motion:
    """A joint in the URDF's own terms, in which it need not be closed at 0 or open towards positive values."""

    joint: Joint  # as PhysPart read it, in the link's frame
    closed: float = 0.0
    sign: float = 1.0  # -1 if it opens towards its lower limit
    limits: tuple[float, float] | None = None  # none for a continuous joint
    effort: float | None = None
    friction: float | None = None  # these two are none if it has no <dynamics>
    damping: float | None = None
    mimic: tuple[str, float, float] | None = None  # the joint that it follows, a multiplier and an offset


def outline_of(points: Array) -> Array:
    """A few numbers that an edit to the vertices is all but sure to change."""
    return np.array([*bounds(points), points.mean(axis=0), points.std(axis=0)]) if len(points) else np.zeros((4, 3))


def colours_of(mesh: Mesh) -> Array:
    """The different colours of the materials that its polygons use, (n, 4)."""
    used = [] if mesh.material_indices is None else [mesh.materials[n] for n in np.unique(mesh.material_indices)]
    return np.array(sorted({tuple(np.round(one.colour, 4)) for one in used if one})).reshape(-1, 4)


@dataclass(frozen=True, eq=False)
class Original:
    """Lengths are the URDF's, in the link's frame, which `frame` takes to the closed scene."""

    name: str
    link: str  # its XML
    joint: str  # the XML of the joint to its parent; empty for the root
    frame: Array
    motion: Motion
    outline: Array  # of its mesh as it was read
    visuals: tuple[Visual, ...] = ()  # or, if it has none, its collisions
    collisions: tuple[Collision, ...] = ()
    inertial: Inertial | None = None
    label: str = ""  # what a data set calls it
    robot: str = ""  # a body's: the XML of <robot>, less its links and joints
    above: tuple["Original", ...] = ()  # a body's: the empty links that it hangs from, the root first

    @property
    def scale(self) -> float:
        scale = float(np.linalg.norm(self.frame[:3, 0]))
        return 1.0 if abs(scale - 1) < UNCHANGED else scale

    def moved(self, matrix: Array) -> Self:
        above = tuple(link.moved(matrix) for link in self.above)
        return replace(self, frame=matrix @ self.frame, above=above)

    def has_joint(self, joint: Joint) -> bool:
        """Whether the link is neither stretched nor mirrored, and turns or slides as it did, if not as far."""
        axes, read = self.frame[:3, :3] / self.scale, self.motion.joint.moved(self.frame)
        if not np.allclose(axes.T @ axes, np.eye(3), 0, 4 * UNCHANGED) or np.linalg.det(axes) < 0:
            return False
        places = [read.axis, read.origin], [joint.axis, joint.origin]
        return read.type == joint.type and (joint.type == "fixed" or np.allclose(*places, UNCHANGED, UNCHANGED))

    def has_shape(self, mesh: Mesh) -> bool:
        now = outline_of(transform(np.linalg.inv(self.frame), mesh.vertices))
        return len(mesh.vertices) == sum(visual.vertices for visual in self.visuals) and np.allclose(
            now, self.outline, UNCHANGED, UNCHANGED
        )

    def visual(self, number: int, mesh: Mesh) -> Mesh:
        """The piece of the part's mesh that one <visual> gave."""
        lasts = mesh.corners[mesh.sizes.cumsum() - 1] - sum(visual.vertices for visual in self.visuals[:number])
        return mesh.subset((lasts >= 0) & (lasts < self.visuals[number].vertices))
