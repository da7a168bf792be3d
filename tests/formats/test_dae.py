"""COLLADA as its exporters write it, and as it goes wrong."""

import numpy as np
import pytest
from helpers import extent
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.mesh_files import read_mesh_file
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.formats.sources import Sources
from PIL import Image

DAE = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.0254" name="inch"/><up_axis>Y_UP</up_axis></asset>
<library_images><image id="oak"><init_from>file:///C:/Users/me/light%20oak.png</init_from></image></library_images>
<library_effects><effect id="fx"><profile_COMMON><technique sid="common"><lambert>
  <diffuse><texture texture="oak" texcoord="UV"/></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="wood" name="Chêne"><instance_effect url="#fx"/></material></library_materials>
<library_geometries><geometry id="board"><mesh><!-- a comment -->
  <source id="p"><float_array id="pa" count="12">0 0 0 10 0 0 10 20 0 0 20 0</float_array><technique_common>
    <accessor source="#pa" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
  </technique_common></source>
  <source id="t"><float_array id="ta" count="8">0 0 1 0 1 2 0 2</float_array><technique_common>
    <accessor source="#ta" count="4" stride="2"><param name="S"/><param name="T"/></accessor>
  </technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <polylist count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
    <input semantic="TEXCOORD" source="#t" offset="0"/><vcount>4</vcount><p>0 1 2 3</p></polylist>
</mesh></geometry></library_geometries>
<library_nodes><node id="n0"><instance_geometry url="#board"><bind_material><technique_common>
  <instance_material symbol="m" target="#wood"/></technique_common></bind_material></instance_geometry></node>
</library_nodes>
<library_visual_scenes><visual_scene id="s">
  <node><instance_node url="#n0"/></node>
  <node><translate>0 0 5</translate><scale>-1 1 1</scale><instance_node url="#n0"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def saved(tmp_path, *changes):
    text = DAE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    Image.new("RGB", (2, 2)).save(tmp_path / "light oak.png")
    (tmp_path / "a.dae").write_text(text, encoding="utf-8")
    return tmp_path / "a.dae"


def test_its_units_up_axis_instances_and_texture_are_honoured(tmp_path):
    found = read_asset(saved(tmp_path))
    mesh = found.asset.mesh
    assert (found.unit, found.up, found.asset.notes, list(mesh.sizes)) == (0.0254, "Y", (), [4, 4])
    assert extent(mesh.vertices) == pytest.approx(0.0254 * np.array([[-10, -5, 0], [10, 0, 20]]))
    assert mesh.corner_normals == pytest.approx(np.tile([0, -1, 0], (8, 1)))
    assert mesh.uv_maps["UVMap"] == pytest.approx(abs(mesh.vertices[mesh.corners][:, ::2]) / 0.254)
    assert [(one.name, one.textures["colour"].name) for one in mesh.materials] == [("Chêne", "light oak.png")]
    assert tmp_path / "light oak.png" in found.asset.sources


def test_a_robot_gets_it_in_metres_and_the_user_can_overrule_the_file(tmp_path):
    assert read_mesh_file(saved(tmp_path), Sources())[0].vertices.max(axis=0) == pytest.approx([0.254, 0.508, 0.127])
    assert read_asset(saved(tmp_path), "cm", "Z").asset.mesh.vertices.max(axis=0) == pytest.approx([0.1, 0.2, 0.05])
    assert read_asset(saved(tmp_path, ("Y_UP", "X_UP")), up="Y").asset.mesh.vertices[:, 2].max() == pytest.approx(0.254)


def test_a_material_that_cannot_be_read_costs_no_shape(tmp_path):
    asset = read_asset(saved(tmp_path, ("profile_COMMON", "profile_GLSL"))).asset
    assert len(asset.mesh.sizes) == 2
    assert "The material wood" in asset.notes[0]


DOUBLINGS = "".join(f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 2 + "</node>" for n in range(40))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([("</library_nodes>", f"{DOUBLINGS}</library_nodes>"), ('"#n0"/></node>\n', '"#n40"/></node>')], "limit"),
        ([('<polylist count="1"', '<polylist count="6000000"')], "6,000,000 triangles"),
        ([('url="#board"', 'url="other.dae#board"')], "other.dae"),
        ([('source="#p"', 'source="#gone"'), ('source="#v"', 'source="#gone"')], "board cannot be read"),
        ([("0 1 2 3</p>", "0 1 2 9</p>")], "damaged"),
        ([("10 20 0 0", "10 NaN 0 0")], "not numbers"),
        ([('meter="0.0254"', 'meter="0"')], "its unit as 0"),
        ([('meter="0.0254"', 'meter="1"')], "`units`"),
        ([("</scene></COLLADA>", "")], "cut short"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(PartError, match=cause):
        read_asset(saved(tmp_path, *changes))
