"""Writes an object in the formats asked for. Both jobs and the sidebar export through `export`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..model.asset import Asset, Part
from ..model.names import file_stem, unique_name
from ..model.print_settings import PrintSettings
from ..printing.prepare import Printed, prepare
from ..simulation.links import links_of
from . import simulators
from .fbx import write_fbx
from .gltf import write_glb
from .mesh_files import Y_UP
from .obj import ObjFiles
from .prints import Indexed, on_plates, write_3mf, write_stl, write_test_piece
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


def _for_printing(done: Exported, settings: PrintSettings | None, only: Collection[str]) -> dict[str | None, Printed]:
    """Each part's print, and under None the cabinet's. With settings, the parts are fitted again."""
    if settings is None:
        return {part.name: Printed.as_it_is(part.as_solid) for part in done.asset.parts if part.name in only}
    prints: dict[str | None, Printed] = {}
    for printed in prepare(done.asset, settings, only):
        name = None if printed.fitted.kind == "body" else printed.fitted.name
        prints[name], done.asset = printed, done.asset.with_notes(*printed.notes)
        if name is None:
            done.cabinet = printed.report
        else:
            done.entries[name]["print"] = printed.report
            done.asset = done.asset.with_parts([printed.fitted])
    return prints


def _write_prints(
    done: Exported,
    prints: dict[str | None, Printed],
    stems: dict[str | None, str],
    formats: Collection[str],
    path: Path,
    settings: PrintSettings | None,
) -> None:
    """What is printed in pieces has a file for each. Laid flat it has no other, since the whole would not print."""
    taken, lying, standing = {*stems.values(), "test-piece"}, dict[str, Indexed](), dict[str, Indexed]()
    for name, printed in prints.items():
        pieces = {}
        for ending, mesh in printed.pieces.items():
            taken.add(own := unique_name(f"{stems[name]}-{ending}", taken) if ending else stems[name])
            pieces[own] = mesh
        whole = {stems[name]: (printed.vertices, printed.faces)}
        lying |= {f"{name}{own.removeprefix(stems[name])}" if name else own: mesh for own, mesh in pieces.items()}
        standing[name or stems[None]] = whole[stems[name]]
        if "stl" in formats:
            files = pieces if settings and settings.lay_flat and pieces else whole | pieces | whole
            for own, mesh in files.items():
                write_stl(mesh, path.with_name(f"{own}.stl"))
            first, *others = (f"{own}.stl" for own in files)
            (done.entries[name] if name else done.files)["stl" if name else "cabinet_stl"] = first
            done.files |= {file: file for file in others}
            printed.report["pieces"] = [f"{own}.stl" for own in pieces]
    plates = on_plates(lying, settings.bed_mm) if settings and settings.lay_flat else [standing]
    for number, plate in enumerate(plates if "3mf" in formats else (), 1):
        key, file = ("3mf", path.name) if number == 1 else (f"3mf_{number}", f"{path.stem}-{number}.3mf")
        done.files[key] = file
        write_3mf(plate, path.with_name(file))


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
        prints.setdefault(None, Printed.as_it_is(asset.body))
    objs = ObjFiles(folder, f"{file_stem(stem)}-textures")
    for part in (*bodies, *(part for part in done.asset.parts if part.name in only)):
        entry, own = done.entries[part.name], stems.get(part.name, stems[None])
        if "ply" in formats:
            entry["mesh"] = f"{own}.ply"
            _write_ply(part.as_solid, folder / entry["mesh"])
        if "obj" in formats:
            entry["obj"] = f"{own}.obj"
            objs.write(part.mesh.moved(Y_UP), entry["obj"])
    _write_prints(done, prints, stems, formats, folder / f"{stem}.3mf", settings)
    if settings and settings.test_piece:
        done.files["test_piece"] = "test-piece.stl"
        fixings = (printed.fixing for printed in prints.values() if printed.fixing)
        write_test_piece(folder / done.files["test_piece"], next(fixings, None))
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
