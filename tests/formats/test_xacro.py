import pytest
from helpers import extent
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats import xacro_import
from physpart.model_runtime.formats.reading import read_asset

ROBOT = '<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
BOARD = """<xacro:macro name="board" params="name size:=0.5 *origin"><link name="${name}"><visual>
<xacro:insert_block name="origin"/><geometry><box size="${size} ${2 * size} ${sizes.box['height']}"/></geometry>
</visual></link></xacro:macro><xacro:property name="lift" value="${max(1, 2) ** 2 / 8}"/>"""


def read(folder, text, name="a.urdf.xacro"):
    (folder / name).write_text(ROBOT.format(text))
    return read_asset(folder / name).asset


@pytest.mark.parametrize("name", ["a.urdf.xacro", "a.urdf"])
def test_macros_includes_arguments_and_yaml_are_expanded(tmp_path, name):
    (folder := tmp_path / "shop/urdf").mkdir(parents=True)
    (folder / "board.xacro").write_text(ROBOT.format(BOARD))
    (folder / "sizes.yaml").write_text("box: {height: !millimeters 2*100}")
    text = """<xacro:arg name="wide" default="true"/>
    <xacro:property name="sizes" value="${xacro.load_yaml('sizes.yaml')}"/>
    <xacro:include filename="$(find shop)/urdf/board.xacro" ns="parts"/><xacro:include filename="no" optional="true"/>
    <xacro:if value="$(arg wide)"><xacro:parts.board name="${'bo' + 'dy'}" size="${0.4 * math.sin(pi / 2)}">
    <origin xyz="0 0 ${parts.lift if 7 % 2 == 1 else 0}"/></xacro:parts.board></xacro:if>"""
    asset = read(folder, text, name)
    assert asset.body.name == "body"
    assert extent(asset.mesh.vertices).ravel() == pytest.approx([-0.2, -0.4, 0.4, 0.2, 0.4, 0.6])
    assert {folder / "board.xacro", folder / "sizes.yaml"} <= set(asset.sources)


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("${open('a.txt', 'w')}", "`open` is refused"),
        ("${().__class__}", r"`\(\).__class__` is refused"),
        ("${'a'.format(1)}", "format` is refused"),
        ("${python.type(1)}", "`python.type` is refused"),
        ("${[x for x in [1]]}", r"`\[x for x in \[1\]\]` is refused"),
        ("${(lambda: 1)()}", "`lambda: 1` is refused"),
        ("${f'a'}", "is refused"),
        ("$(eval 1 + 1)", r"`\$\(eval 1 \+ 1\)` is refused"),
        ("$(env HOME)", r"`\$\(env HOME\)` is refused"),
        ("${9 ** 9 ** 9}", r"9 \*\* 9"),
        ("${'a' * 10000000000}", "10000000000"),
        ("${'%9999999999d' % 1}", "9999999999d"),
    ],
)
def test_anything_but_arithmetic_is_refused_by_name(tmp_path, value, named):
    with pytest.raises(PartError, match=named):
        read(tmp_path, f'<link name="{value}"/>')


@pytest.mark.parametrize("name", ["file:///a.xacro", r"\\.\a.xacro"])
def test_only_a_plain_path_is_included(tmp_path, name):
    with pytest.raises(PartError, match="only local files"):
        read(tmp_path, f'<xacro:include filename="{name}"/>')


def test_a_file_outside_the_package_is_not_read(tmp_path):
    (tmp_path / "download/.hidden").mkdir(parents=True)
    for name in ("../private.yaml", ".hidden/private.yaml"):
        (tmp_path / "download" / name).write_text("word: secret")
        with pytest.raises(PartError, match="outside the file's package"):
            read(tmp_path / "download", f"""<link name="${{load_yaml('{name}').word}}"/>""")


def test_yaml_holds_only_data(tmp_path):
    (tmp_path / "a.yaml").write_text("a: !!python/name:math.pi")
    with pytest.raises(PartError, match="python/name"):
        read(tmp_path, """<link name="${load_yaml('a.yaml')}"/>""")


def test_macros_that_multiply_are_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(xacro_import, "MOST_STEPS", 500)
    macros = "".join(f'<xacro:macro name="m{n + 1}"><xacro:m{n}/><xacro:m{n}/></xacro:macro>' for n in range(40))
    with pytest.raises(PartError, match="over 500"):
        read(tmp_path, f'<xacro:macro name="m0"><a/></xacro:macro>{macros}<xacro:m40/>')
    doubled = "".join(f'<xacro:property name="p{n + 1}" value="${{p{n}}}${{p{n}}}"/>' for n in range(60))
    with pytest.raises(PartError, match="too much text"):
        read(tmp_path, f'<xacro:property name="p0" value="ab"/>{doubled}<link name="${{p60}}"/>')
