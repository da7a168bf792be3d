"""Writes an object in the formats asked for. Both jobs and the sidebar export through `export`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..model.asset import Asset, Part
from ..model.names import file_stem, unique_name
from ..model.print_settings import PrintSettings
from ..printing.prepare import prepare
from ..simulation.links import links_of
from . import simulators
from .fbx import write_fbx
from .gltf import write_glb
from .mesh_files import Y_UP
from .obj import ObjFiles
from .prints import Indexed, write_3mf, write_stl, write_test_piece
from .surfaces import with_pictures_placed

WHOLE_OBJ = "whole obj"  # the sidebar's, with every part in one file


@dataclass
class Exported:
    """File names are relative to the folder."""

    asset: Asset  # as it was written: fitted again, if for a print
    entries: dict[str, dict[str, Any]]  # each part's own files, and its print's report
    files: dict[str, str] = field(default_factory=dict)
    assets: list[str] = field(default_factory=list)  # the meshes, materials and pictures that files refer to
    cabinet: dict[str, Any] | None = None  # its print's report


def _write_ply(part: Part, path: Path) -> None:
    """In double precision, which trimesh lacks: far from the origin, single precision eats the clearance."""
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(part.vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(part.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    faces = np.full(len(part.faces), 3, [("count", "u1"), ("corners", "<i4", 3)])
    faces["corners"] = part.faces
    path.write_bytes(header.encode() + part.vertices.astype("<f8").tobytes() + faces.tobytes())


def _for_printing(done: Exported, settings: PrintSettings | None, only: Collection[str]) -> dict[str | None, Indexed]:
    """Each part's mesh in millimetres, and under None the cabinet's. With settings, the parts are fitted again."""
    if settings is None:
        solids = (part.as_solid for part in done.asset.parts if part.name in only)
        return {part.name: (1000 * part.vertices, part.faces) for part in solids}
    meshes: dict[str | None, Indexed] = {}
    for printed in prepare(done.asset, settings, only):
        name = None if printed.fitted.kind == "body" else printed.fitted.name
        meshes[name] = printed.vertices, printed.faces
        if name is None:
            done.cabinet = printed.report
        else:
            done.entries[name]["print"] = printed.report
            done.asset = done.asset.with_parts([printed.fitted])
    return meshes


def export(
    asset: Asset,
    formats: Collection[str],
    folder: Path,
    settings: PrintSettings | None = None,
    only: Collection[str] = (),
    stem: str = "object",
    with_body: bool = False,
) -> Exported:
    """PLY, OBJ and STL are a file for each part, or each named in `only`. The others hold the whole object."""
    asset = with_pictures_placed(asset)
    only = [part.name for part in asset.parts[1:] if len(part.faces) and (not only or part.name in only)]
    bodies = [asset.body] if with_body else []
    done = Exported(asset, {part.name: {} for part in asset.parts})
    stems: dict[str | None, str] = {}
    for name in (*only, None):
        stems[name] = unique_name(
            file_stem(name or (asset.body.name if with_body else "cabinet")), {*stems.values(), "test-piece"}
        )
    prints = _for_printing(done, settings, only) if {"stl", "3mf"} & set(formats) else {}
    if with_body:
        prints.setdefault(None, (1000 * asset.body.vertices, asset.body.faces))
    objs = ObjFiles(folder, f"{file_stem(stem)}-textures")
    for part in (*bodies, *(part for part in done.asset.parts if part.name in only)):
        entry, own = done.entries[part.name], stems.get(part.name, stems[None])
        if "ply" in formats:
            entry["mesh"] = f"{own}.ply"
            _write_ply(part.as_solid, folder / entry["mesh"])
        if "obj" in formats:
            entry["obj"] = f"{own}.obj"
            objs.write(part.mesh.moved(Y_UP), entry["obj"])
    for name, mesh in prints.items() if "stl" in formats else ():
        (done.entries[name] if name else done.files)["stl" if name else "cabinet_stl"] = f"{stems[name]}.stl"
        write_stl(mesh, folder / f"{stems[name]}.stl")
    if "3mf" in formats:
        done.files["3mf"] = f"{stem}.3mf"
        bed_width = settings.bed_mm[0] if settings and settings.lay_flat else None
        write_3mf({name or stems[None]: mesh for name, mesh in prints.items()}, folder / done.files["3mf"], bed_width)
    if settings and settings.test_piece:
        done.files["test_piece"] = "test-piece.stl"
        write_test_piece(folder / done.files["test_piece"])
    if "glb" in formats:
        done.files["glb"] = f"{stem}.glb"
        write_glb(asset, folder / done.files["glb"])
    if "fbx" in formats:
        done.files["fbx"] = f"{stem}.fbx"
        write_fbx(asset, folder / done.files["fbx"], objs.pictures)
    if WHOLE_OBJ in formats:
        done.files[WHOLE_OBJ] = f"{stem}.obj"
        objs.write_objects({part.name: part.mesh.moved(Y_UP) for part in asset.parts}, done.files[WHOLE_OBJ])
    if {"usd", *simulators.FORMATS} & set(formats):
        links = links_of(asset)
        if "usd" in formats:
            from .usd import write_usd  # USD takes half a second to load

            done.files["usd"] = f"{stem}.usd"
            done.assets.append(write_usd(asset, links, folder / done.files["usd"], objs.pictures))
        files, assets, notes = simulators.write_simulators(asset, links, formats, folder, stem)
        done.files, done.assets = done.files | files, done.assets + assets
        done.asset = done.asset.with_notes(*links[0].notes, *notes)
    done.assets += objs.referred_to
    return done


def export_whole(asset: Asset, formats: Collection[str], folder: Path, settings: PrintSettings | None) -> Exported:
    """An object whose body gets its own files as the others do."""
    body = asset.body
    settings = settings and replace(settings, cabinet=True)
    done = export(asset, formats, folder, settings, with_body=True)
    done.entries[body.name] |= {"stl": done.files.pop("cabinet_stl")} if "cabinet_stl" in done.files else {}
    done.entries[body.name] |= {"print": done.cabinet} if done.cabinet else {}
    return replace(done, cabinet=None)
