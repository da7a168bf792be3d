"""USD as a simulator reads it, and as others write it."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import extent
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.model.simulation_settings import SimulationSettings
from physpart.model_runtime.simulation.links import links_of
from PIL import Image
from pxr import Gf, Usd, UsdGeom, UsdPhysics, UsdShade, UsdValidation
from scipy.spatial.transform import Rotation


@pytest.fixture(scope="module")
def file(dresser, tmp_path_factory):
    """In another folder than it was written to."""
    first, second = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    export(replace(dresser, simulation=SimulationSettings(friction=0.7)), ["usd"], first)
    return shutil.move(first, second / "Küche") / "object.usd"


def prims(stage, schema):
    return [prim for prim in stage.Traverse() if prim.HasAPI(schema)]


def frame(position, turn):
    return np.array(Gf.Matrix4d().SetTransform(Gf.Rotation(turn), Gf.Vec3d(position))).T


def test_usds_own_validators_find_nothing_wrong(file):
    stage, validators = Usd.Stage.Open(str(file)), UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert sum("Physics" in one.GetMetadata().name for one in validators) >= 4
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1)
    assert prims(stage, UsdPhysics.ArticulationRootAPI) == [stage.GetDefaultPrim()]
    assert stage.GetDefaultPrim().GetAttribute("simready:assetFrame:forwardDirection").Get() == (0, -1, 0)
    assert Image.open(file.parent / ".thumbs/256x256/object.usd.png").size == (256, 256)


def test_each_joint_at_its_limit_puts_its_part_where_it_stands_open(file, dresser):
    stage = Usd.Stage.Open(str(file))
    worlds = {stage.GetDefaultPrim().GetPath(): np.eye(4)}
    for prim, part in zip(stage.GetPrimAtPath("/object/Joints").GetChildren(), dresser.parts, strict=True):
        value, motion = (lambda name, prim=prim: prim.GetAttribute(f"physics:{name}").Get()), np.eye(4)
        if not prim.IsA(UsdPhysics.FixedJoint):
            along = np.eye(3)["XYZ".index(value("axis"))] * value("upperLimit")
            turns = prim.IsA(UsdPhysics.RevoluteJoint)
            motion[:3] = np.c_[Rotation.from_rotvec(along * turns, degrees=True).as_matrix(), along * (not turns)]
            drive = UsdPhysics.DriveAPI(prim, "angular" if turns else "linear")
            assert (value("lowerLimit"), drive.GetStiffnessAttr().Get()) == (0, 0) and drive.GetDampingAttr().Get() > 0
        parent, child = (prim.GetRelationship(f"physics:body{end}").GetTargets()[0] for end in (0, 1))
        before, after = (frame(value(f"localPos{end}"), value(f"localRot{end}")) for end in (0, 1))
        worlds[child] = worlds[parent] @ before @ motion @ np.linalg.inv(after)
        closed = np.array(UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(child))).T
        assert worlds[child] == pytest.approx(dresser.poses(1)[part.name] @ closed, abs=1e-5)


def test_each_body_has_its_links_mass_inertia_and_hulls(file, dresser):
    stage = Usd.Stage.Open(str(file))
    for prim, link in zip(prims(stage, UsdPhysics.RigidBodyAPI), links_of(dresser), strict=True):
        mass = UsdPhysics.MassAPI(prim)
        axes = frame((0, 0, 0), mass.GetPrincipalAxesAttr().Get())[:3, :3]
        assert mass.GetMassAttr().Get() == pytest.approx(link.mass)
        assert axes @ np.diag(mass.GetDiagonalInertiaAttr().Get()) @ axes.T == pytest.approx(link.inertia, abs=1e-5)
        hulls = prim.GetChild("colliders").GetChildren()
        points = np.concatenate([UsdGeom.Mesh(hull).GetPointsAttr().Get() for hull in hulls])
        assert extent(points + link.part.joint.origin) == pytest.approx(extent(link.part.vertices), abs=0.003)
        assert {hull.GetAttribute("physics:approximation").Get() for hull in hulls} == {"convexHull"}
        contact = UsdShade.MaterialBindingAPI(hulls[0]).ComputeBoundMaterial("physics")[0]
        assert UsdPhysics.MaterialAPI(contact).GetStaticFrictionAttr().Get() == pytest.approx(0.7)


def test_it_comes_back_with_its_polygons_and_looks_but_not_its_colliders(file, dresser):
    asset = read_asset(file, up="Z").asset
    assert (len(asset.mesh.sizes), len(asset.mesh.uv_maps)) == (len(dresser.mesh.sizes), 2)
    assert extent(asset.mesh.vertices) == pytest.approx(extent(dresser.mesh.vertices), abs=1e-6)
    assert ["joints" in note for note in asset.notes] == [True]
    before = dresser.mesh.materials[0]
    after = next(material for material in asset.mesh.materials if material.name == before.name)
    assert (*after.colour, after.metallic, after.roughness) == pytest.approx((1, 1, 1, 1, 0, 0.8))
    for role in ("colour", "metallic_roughness"):
        assert after.textures[role].data.tobytes() == before.textures[role].data.tobytes()


GEARED = """<robot name="geared"><link name="a">{box}</link><link name="b">{box}</link><link name="c">{box}</link>
<joint name="lead" type="revolute"><parent link="a"/><child link="b"/><origin xyz="1 0 0"/><axis xyz="0 0 1"/>
  <limit lower="-1.5" upper="-0.5" effort="7" velocity="1"/><dynamics damping="2" friction="3"/></joint>
<joint name="follow" type="prismatic"><parent link="a"/><child link="c"/><origin xyz="0 1 0"/><axis xyz="0 1 0"/>
  <limit lower="0.1" upper="0.3" effort="7" velocity="1"/><mimic joint="lead" multiplier="-0.2"/></joint>
</robot>""".format(box='<visual><geometry><box size="0.2 0.2 0.2"/></geometry></visual>')


def test_a_urdfs_dynamics_and_mimic_are_given_in_degrees(tmp_path):
    (tmp_path / "a.urdf").write_text(GEARED)
    export(read_asset(tmp_path / "a.urdf").asset, ["usd"], tmp_path)
    stage = Usd.Stage.Open(str(tmp_path / "object.usd"))
    lead, follow = (stage.GetPrimAtPath(f"/object/Joints/{name}").GetAttribute for name in ("lead", "follow"))
    assert lead("drive:angular:physics:damping").Get() == pytest.approx(np.radians(2))
    assert lead("drive:angular:physics:maxForce").Get() == 7
    gearing, offset = (follow(f"physxMimicJoint:rotX:{name}").Get() for name in ("gearing", "offset"))
    for end in ("physics:lowerLimit", "physics:upperLimit"):
        assert follow(end).Get() + gearing * lead(end).Get() + offset == pytest.approx(0, abs=1e-6)


BOARD = """#usda 1.0
(defaultPrim = "Board")
def Xform "Board" {
  def Mesh "Face" {
    point3f[] points = [(0, 0, 0), (0, 20, 0), (10, 20, 0), (10, 0, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    uniform token orientation = "leftHanded"
    texCoord2f[] primvars:map1 = [(0, 0), (0, 1), (1, 1), (1, 0)] (interpolation = "vertex")
  }
}"""
STAGE = """#usda 1.0
def Xform "A" (instanceable = true; references = @board.usda@; prepend apiSchemas = ["MaterialBindingAPI"]) {
  rel material:binding = </Oak>
}
def PointInstancer "Row" {
  rel prototypes = [</Row/Peg>]
  int[] protoIndices = [0, 0, 0]
  point3f[] positions = [(1, 1, -1), (9, 1, -1), (99, 1, -1)]
  int64[] invisibleIds = [2]
  def Cube "Peg" {
    color3f[] primvars:displayColor = [(1, 0, 0)]
  }
}
def Sphere "Hidden" {
  token visibility = "invisible"
}
def Material "Oak" {
  token outputs:mdl:surface.connect = </Oak/Shader.outputs:out>
  def Shader "Shader" {
    uniform token info:implementationSource = "sourceAsset"
    uniform asset info:mdl:sourceAsset = @OmniPBR.mdl@
    uniform token info:mdl:sourceAsset:subIdentifier = "OmniPBR"
    asset inputs:diffuse_texture = @./oak.png@
    float2 inputs:texture_scale = (3, 3)
    token outputs:out
  }
}"""


def test_references_instances_and_omniverse_materials_are_honoured(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "oak.png")
    (tmp_path / "board.usda").write_text(BOARD)
    (tmp_path / "a.usda").write_text(STAGE)
    found = read_asset(tmp_path / "a.usda")
    mesh = found.asset.mesh
    assert (found.unit, found.up, len(mesh.sizes)) == (0.01, "Y", 25)
    assert extent(mesh.vertices) == pytest.approx(np.array([[0, 0, 0], [0.1, 0.02, 0.2]]))
    assert sorted(path.name for path in found.asset.sources) == ["a.usda", "board.usda", "oak.png"]
    assert {one.name: list(one.textures) for one in mesh.materials} == {"Oak": ["colour"], "Display Colour": []}
    board = mesh.subset(mesh.sizes == 4)
    assert (*board.corner_normals[0], board.uv_maps["UVMap"].max()) == (0, -1, 0, 3)


def doublings(count):
    pair = 'class "N{1}" {{\n def "a" (instanceable = true; references = </N{0}>) {{}}\n'
    pair += ' def "b" (instanceable = true; references = </N{0}>) {{}}\n}}\n'
    levels = "".join(pair.format(number, number + 1) for number in range(count))
    return f'#usda 1.0\nclass "N0" {{\n def Cube "c" {{}}\n}}\n{levels}def "All" (references = </N{count}>) {{}}\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STAGE, "missing.*board.usda"),
        (BOARD[:150], "cut short"),
        (BOARD.replace("[4]", "[3]"), "do not add up"),
        (BOARD.replace("2, 3]", "2, 7]"), "damaged"),
        (doublings(30), "limit"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.usda").write_text(text)
    with pytest.raises(PartError, match=cause):
        read_asset(tmp_path / "a.usda")
