"""FBX and 3MF in the forms that Blender does not write, and as they go wrong."""

from base64 import b64encode
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from dressers import picture
from helpers import extent
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.export import export, export_whole
from physpart.model_runtime.formats.reading import read_asset

OAK = picture("oak.png", "PNG", 0).data.tobytes()
FBX = f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
  FBXVersion: 7400
}}
GlobalSettings:  {{
  Properties70:  {{
    P: "UpAxis", "int", "Integer", "",2
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "UnitScaleFactor", "double", "Number", "",2.54
    P: "OriginalUnitScaleFactor", "double", "Number", "",1
  }}
}}
Objects:  {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *12 {{
      a: 0,0,0,10,0,0,10,0,20,0,0,20
    }}
    PolygonVertexIndex: *4 {{
      a: 0,1,2,-4
    }}
    LayerElementMaterial: 0 {{
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 {{
        a: 0
      }}
    }}
    Layer: 0 {{
      LayerElement:  {{
        Type: "LayerElementMaterial"
        TypedIndex: 0
      }}
    }}
  }}
  Model: 2, "Model::Board", "Mesh" {{
    Properties70:  {{
      P: "GeometricTranslation", "Vector3D", "Vector", "",0,5,0
    }}
  }}
  Material: 3, "Material::Oak", "" {{
    ShadingModel: "lambert"
  }}
  Video: 4, "Video::oak", "Clip" {{
    RelativeFilename: "..\\maps\\oak.png"
    Content: ,
 "{b64encode(OAK[:30]).decode()}",
 "{b64encode(OAK[30:]).decode()}"
  }}
  Texture: 5, "Texture::oak", "" {{
    RelativeFilename: "..\\maps\\oak.png"
  }}
}}
Connections:  {{
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",3,2
  C: "OO",4,5
  C: "OP",5,3, "DiffuseColor"
}}
"""


def test_text_fbx_has_its_unit_axes_and_embedded_picture(tmp_path):
    (tmp_path / "a.fbx").write_text(FBX)
    found = read_asset(tmp_path / "a.fbx")
    assert (found.unit, found.up, found.asset.notes) == (pytest.approx(0.0254), "Z", ())
    assert extent(found.asset.mesh.vertices) == pytest.approx(0.0254 * np.array([[0, 5, 0], [10, 5, 20]]))
    assert found.asset.mesh.materials[0].textures["colour"].data.tobytes() == OAK


def test_an_exported_fbx_comes_back_by_itself_and_cut_short_is_refused(dresser, tmp_path):
    export(dresser, ["fbx"], tmp_path)
    (tmp_path / "alone").mkdir()
    data = (path := (tmp_path / "object.fbx").rename(tmp_path / "alone/a.fbx")).read_bytes()
    mesh = read_asset(path, up="Y").asset.mesh
    assert extent(mesh.vertices) == pytest.approx(extent(dresser.mesh.vertices), abs=1e-6)
    assert {one.name: sorted(one.textures) for one in mesh.materials if one.textures} == {
        "Oak #2 chêne": ["colour", "metallic_roughness", "normal"]
    }
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(PartError, match="cut short"):
        read_asset(path)


def test_a_small_polygon_is_kept_whole(tmp_path):
    text = FBX.replace("0,0,0,10,0,0,10,0,20,0,0,20", "0,0,0,0.002,0,0,0.003,0,0.001,0.002,0,0.002,0,0,0.002")
    (tmp_path / "a.fbx").write_text(text.replace("*12", "*15").replace("*4", "*5").replace("2,-4", "2,3,-5"))
    assert list(read_asset(tmp_path / "a.fbx", up="Z").asset.mesh.sizes) == [5]


def test_one_damaged_mesh_among_sound_ones_is_not_passed_over(tmp_path):
    board = FBX[FBX.index("  Geometry: 1") : FBX.index("  Material: 3")]
    second = board.replace(": 1,", ": 6,").replace(": 2,", ": 7,")
    text = FBX.replace("  Material: 3", second.replace("2,-4", "2,-9") + "  Material: 3")
    (tmp_path / "a.fbx").write_text(text.replace('C: "OO",2,0', 'C: "OO",2,0\n  C: "OO",7,0\n  C: "OO",6,7'))
    with pytest.raises(PartError, match="some of its meshes"):
        read_asset(tmp_path / "a.fbx")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("Index: *4", "Index: *18000000", "6,000,000 triangles"), ("7400", "6100", "FBX 6"), ("2,-4", "2,-9", "damaged")],
)
def test_fbx_is_refused_with_its_cause(tmp_path, old, new, cause):
    (tmp_path / "a.fbx").write_text(FBX.replace(old, new))
    with pytest.raises(PartError, match=cause):
        read_asset(tmp_path / "a.fbx")


MODEL = """<?xml version="1.0" encoding="UTF-8"?>
<model unit="centimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
  xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02"><resources>
<basematerials id="1"><base name="Red" displaycolor="#BC0000"/></basematerials>
<m:texture2d id="2" path="/3D/Textures/oak.png" contenttype="image/png"/>
<m:texture2dgroup id="3" texid="2"><m:tex2coord u="0" v="0"/><m:tex2coord u="2" v="0"/><m:tex2coord u="2" v="4"/>
</m:texture2dgroup>
<object id="4" pid="1" pindex="0"><mesh>
<vertices><vertex x="0" y="0" z="0"/><vertex x="10" y="0" z="0"/><vertex x="10" y="0" z="20"/>
  <vertex x="0" y="0" z="20"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2" pid="3" p1="0" p2="1" p3="2"/><triangle v1="0" v2="2" v3="3"/></triangles>
</mesh></object>
<object id="5"><components><component objectid="4"/>
  <component objectid="4" transform="0 1 0 -1 0 0 0 0 1 0 5 0"/></components></object>
</resources><build><item objectid="5" transform="1 0 0 0 1 0 0 0 1 7 0 0"/></build></model>"""
OPEN_XML = "http://schemas.openxmlformats.org/package/2006"
TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "model": "application/vnd.ms-package.3dmanufacturing-3dmodel+xml",
    "png": "image/png",
}


def packed(tmp_path, model):
    def relation(target, kind):
        kind = f"http://schemas.microsoft.com/3dmanufacturing/2013/01/{kind}"
        entry = f'<Relationship Id="r" Target="{target}" Type="{kind}"/>'
        return f'<Relationships xmlns="{OPEN_XML}/relationships">{entry}</Relationships>'

    types = "".join(f'<Default Extension="{suffix}" ContentType="{kind}"/>' for suffix, kind in TYPES.items())
    with ZipFile(tmp_path / "Küche.3mf", "w", ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("[Content_Types].xml", f'<Types xmlns="{OPEN_XML}/content-types">{types}</Types>')
        package.writestr("_rels/.rels", relation("/3D/3dmodel.model", "3dmodel"))
        package.writestr("3D/_rels/3dmodel.model.rels", relation("/3D/Textures/oak.png", "3dtexture"))
        package.writestr("3D/3dmodel.model", model)
        package.writestr("3D/Textures/oak.png", OAK)
    return tmp_path / "Küche.3mf"


def test_3mf_has_its_unit_components_colours_and_texture(tmp_path):
    found = read_asset(packed(tmp_path, MODEL))
    mesh = found.asset.mesh
    assert (found.unit, found.up, found.asset.notes, len(mesh.sizes)) == (0.01, "Z", (), 4)
    assert extent(mesh.vertices) == pytest.approx(np.array([[0.07, 0, 0], [0.17, 0.15, 0.2]]))
    oak, red = (mesh.materials[index] for index in mesh.material_indices[:2])
    assert (red.name, red.colour) == ("Red", pytest.approx((0.5, 0, 0, 1), abs=0.005))
    assert oak.textures["colour"].data.tobytes() == OAK
    assert mesh.uv_maps["UVMap"][:3].tolist() == [[0, 0], [2, 0], [2, 4]]


def test_an_exported_3mf_comes_back(dresser, tmp_path):
    export_whole(dresser, ["3mf"], tmp_path, None)
    mesh = read_asset(tmp_path / "object.3mf", up="Z").asset.mesh
    assert extent(mesh.vertices) == pytest.approx(extent(dresser.mesh.vertices), abs=1e-6)
    (tmp_path / "cut.3mf").write_bytes((tmp_path / "object.3mf").read_bytes()[:-100])
    with pytest.raises(PartError, match="cut short"):
        read_asset(tmp_path / "cut.3mf")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("<triangles>", "<triangle ", "limit"), ('v3="3"', 'v3="9"', "damaged")],
)
def test_3mf_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(PartError, match=cause):
        read_asset(packed(tmp_path, MODEL.replace(old, new * 5_100_000 if cause == "limit" else new)))
