"""What users install: the wheel, a git URL and the extension's zip."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import bpy
import pytest
import torch
import trimesh
from helpers import ROOT, mesh_of
from physpart.tools import demo
from physpart.tools.build_extension import build
from physpart.tools.samples import DRAWER_MARK
from physpart.tools.staging import add_sideboard


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def bare_python(folder, borrowing):
    """A new environment that sees these folders, and nothing of the checkout."""
    venv.create(folder, symlinks=True)
    Path(sysconfig.get_path("purelib", vars={"base": folder}), "borrowed.pth").write_text(
        "\n".join(map(str, borrowing))
    )
    return folder / "bin/python"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_command_works_installed_outside_the_checkout(tmp_path, sideboard, source):
    copy = tmp_path / "some-clone"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "dist", "out", "build", "*.egg-info", "__pycache__")
    )
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy)
        (package,) = tmp_path.glob("*.whl")
    else:
        for command in (
            ["init"],
            ["-c", "core.compression=0", "add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"],
        ):
            run("git", *command, cwd=copy)
        package = f"git+{copy.as_uri()}"
    python = bare_python(tmp_path / "env", [sysconfig.get_path("purelib")])
    run(python, "-m", "pip", "install", "--no-deps", "--no-compile", "--ignore-installed", package)
    shutil.rmtree(copy)
    assert str(tmp_path) in run(python, "-c", "import physpart; print(physpart.__file__)", cwd=tmp_path)
    mesh_of(sideboard).export(tmp_path / "sideboard.stl")
    mark = ["--point", *DRAWER_MARK.point, "--normal", *DRAWER_MARK.normal]
    run(
        python.with_name("physpart"),
        "complete",
        "sideboard.stl",
        "--kind",
        "drawer",
        *mark,
        "--no-match-siblings",
        cwd=tmp_path,
    )
    assert (
        json.loads((tmp_path / "results/sideboard-drawer/result.json").read_text())["parts"][0]["made"] == "generated"
    )


INSTALL_AND_COMPLETE = """
import importlib.util, sys, bpy
archive, scene, encoders = sys.argv[1:]
assert not bpy.app.online_access and importlib.util.find_spec("torch") is None
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
bpy.ops.wm.open_mainfile(filepath=scene)
bpy.context.scene.physpart.cabinet = bpy.data.objects["Sideboard"]
bpy.context.scene.physpart.match_siblings = False
bpy.ops.physpart.complete_part()
print("made", bpy.context.object.name, bpy.context.object["open"], flush=True)
bpy.ops.physpart.export_simulation(filepath="sideboard.usd", format="USD")  # with Blender's own USD
bpy.context.preferences.addons["bl_ext.user_default.physpart"].preferences.encoders = encoders
bpy.context.scene.physpart.describing.prompt = "a microwave"
bpy.ops.physpart.describe()
print("described", bpy.context.object.name, flush=True)
assert "torch" not in sys.modules
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.physpart")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="builds the Linux zip")
def test_the_zip_installs_into_a_clean_offline_profile_and_makes_a_part_and_an_object(scene, encoders, tmp_path):
    blender, device = "4.5" if bpy.app.version < (5, 1) else "5.2", "cuda" if torch.version.cuda else "cpu"
    flavour = "cpu" if blender == "4.5" else device
    archive = build(["--blender", blender, "--device", flavour, "--out", str(tmp_path)])
    assert not [name for name in zipfile.ZipFile(archive).namelist() if name.startswith(("training", "wheels/numpy"))]
    add_sideboard()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"), copy=True)
    shipped = tmp_path / "shipped"  # what Blender itself comes with
    shipped.mkdir()
    for pattern in (
        "bpy*",
        "numpy*",
        "requests*",
        "urllib3*",
        "idna*",
        "certifi*",
        "zstandard*",
        "cattr*",
        "attr*",
        "typing_ext*",
    ):
        for path in Path(sysconfig.get_path("purelib")).glob(pattern):
            (shipped / path.name).symlink_to(path)
    (tmp_path / "profile").mkdir()
    (tmp_path / "t5-small").symlink_to(encoders[0])
    environment = {"BLENDER_USER_RESOURCES": str(tmp_path / "profile"), "HOME": str(tmp_path), "PATH": os.defpath}
    (tmp_path / "profile/moved").mkdir()
    environment |= {"BLENDER_USER_EXTENSIONS": str(tmp_path / "profile/moved"), "OMP_NUM_THREADS": "1"}
    offline = ["unshare", "--net"] if os.geteuid() == 0 else []
    try:
        python = bare_python(tmp_path / "env", [shipped])
        output = run(
            *offline,
            python,
            "-c",
            INSTALL_AND_COMPLETE,
            archive,
            tmp_path / "scene.blend",
            tmp_path,
            env=environment,
            cwd=tmp_path,
        )
    finally:
        archive.unlink()
        shutil.rmtree(tmp_path / "profile")
    assert "made Sideboard Drawer 0.0" in output
    assert (tmp_path / "sideboard.usd").read_bytes().startswith(b"PXR-USDC")
    assert "described Microwave" in output


def test_the_demo_writes_a_scene_an_stl_and_a_picture(tmp_path):
    run(sys.executable, "-P", "-m", demo.__name__, "--out", tmp_path, "--width", 240)
    assert trimesh.load_mesh(tmp_path / "drawer.stl").is_volume
    assert min((tmp_path / name).stat().st_size for name in ("sideboard.blend", "sideboard.png")) > 20_000


def test_the_add_on_is_enabled_with_no_library_but_blenders_own():
    libraries = ["manifold3d", "trimesh", "scipy", "torch", "PIL", "pydantic", "shapely", "embreex", "transformers"]
    script = f"import sys, bpy; sys.modules.update(dict.fromkeys({libraries})); import physpart; physpart.register()"
    run = subprocess.run(
        [sys.executable, "-P", "-c", f"{script}; physpart.unregister()"], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
