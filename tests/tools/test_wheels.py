"""The pinned lists, and what Blender's own wheel manager does with the wheels that the build prepares."""

import importlib.metadata
import re
import tomllib
import zipfile

import bpy  # noqa: F401 - puts Blender's modules on the path
import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from physpart.tools import build_extension, wheel_lists
from physpart.tools.wheel_lists import BLENDERS, TARGETS, Target, dependencies, pinned


def wheel_of(folder, name, version, *files):
    info, path = f"{name}-{version}.dist-info", folder / f"{name}-{version}-py3-none-any.whl"
    contents = dict.fromkeys(files, version) | {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n"}
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for file, text in contents.items():
            archive.writestr(file, text)
        archive.writestr(f"{info}/RECORD", "".join(f"{file},,\n" for file in (*contents, f"{info}/RECORD")))
    return path


def install(wheels, local):
    """The files that Blender then has, outside the metadata, with their contents."""
    manager, packages = importlib.import_module("_bpy_internal.extensions.wheel_manager"), local / "site-packages"
    manager.apply_action(
        local_dir=str(local),
        local_dir_site_packages=str(packages),
        wheel_list=[("physpart", list(map(str, wheels)))],
        error_fn=pytest.fail,
        remove_error_fn=pytest.fail,
        debug=False,
    )
    return {path.name: path.read_text() for path in packages.rglob("*.*") if path.suffix in (".so", ".py", ".h")}


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_each_list_pins_every_dependency_with_a_hash(target):
    lines = [re.fullmatch(r"(\S+)==(\S+)( --hash=sha256:[0-9a-f]{64})+", line) for line in pinned(target)]
    versions = {line[1]: line[2] for line in lines}
    assert "numpy" not in versions
    versions["numpy"] = BLENDERS[target.blender].numpy
    for requirement in map(Requirement, dependencies()):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier
    assert ("nvidia-cublas" in versions) == ((target.platform, target.device) == ("linux-x64", "cuda"))


@pytest.mark.parametrize("changed", [[*dependencies(), "six"], dependencies()[1:]])
def test_a_list_for_other_dependencies_stops_the_build(changed, monkeypatch):
    monkeypatch.setattr(wheel_lists, "dependencies", lambda: changed)
    with pytest.raises(SystemExit, match=r"dev\.py wheels"):
        pinned(TARGETS[0])


def test_the_manifest_admits_no_blender_older_than_the_zips_do():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert manifest["blender_version_min"] == min(blender.first for blender in BLENDERS.values()) == "4.5.0"


def test_torch_comes_from_its_own_index_when_a_folder_has_it_only_for_another_python(tmp_path):
    (tmp_path / "torch-2.13.0+cpu-cp311-cp311-manylinux_2_28_x86_64.whl").touch()
    indexes = [
        build_extension.torch_index(Target(blender, "linux-x64", "cpu"), "2.13.0+cpu", [str(tmp_path)])
        for blender in ("4.5", "5.2")
    ]
    assert indexes == [[], [build_extension.PYTORCH_INDEX + "cpu"]]


@pytest.mark.parametrize("tied", [False, True])
def test_upgrading_one_wheel_of_a_shared_folder_keeps_the_others(tmp_path, tied):
    for version in ("1", "2"):
        wheels = [
            wheel_of(tmp_path / version, "nvidia_cublas", "1", "nvidia/lib/blas.so"),
            wheel_of(tmp_path / version, "nvidia_cudnn", version, "nvidia/lib/dnn.so"),
            wheel_of(tmp_path / version, "alone", "1", "alone.py"),
        ]
        if tied:
            build_extension.tie_wheels_that_share_folders(wheels)
        files = install(wheels, tmp_path / ".local")
    assert files == {"dnn.so": "2", "alone.py": "1"} | ({"blas.so": "1"} if tied else {})
    packages = tmp_path / ".local/site-packages"
    assert (packages / "alone-1.dist-info").is_dir()
    assert [one.version for one in importlib.metadata.distributions(name="nvidia-cudnn", path=[str(packages)])] == ["2"]


def test_a_path_too_long_for_windows_is_dropped_if_a_header_and_else_stops_the_build(tmp_path):
    room = 259 - len(build_extension.WINDOWS_WHEELS + "/package/")
    longest = "a" * (room - 3) + ".py"
    wheel = wheel_of(tmp_path, "package", "1", f"package/{longest}", f"package/{'b' * room}.h")
    build_extension.fit_windows_paths(wheel)
    assert install([wheel], tmp_path / ".local") == {longest: "1"}
    for name in (f"a{longest}", f"{'c' * (room - 11)}/LICENSE"):  # a folder's limit is 12 less
        with pytest.raises(SystemExit, match="too long"):
            build_extension.fit_windows_paths(wheel_of(tmp_path, "package", "1", f"package/{name}"))
