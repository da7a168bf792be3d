"""Curves swept into meshes, whatever small errors a network leaves in them."""

import numpy as np
import pytest
from helpers import mesh_of
from physpart.model_runtime.geometry.boxes import bounds
from physpart.model_runtime.geometry.solids import arrays_of
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.thickness import MIN_WALL, thinnest_wall
from physpart.model_runtime.geometry.triangles import normals_and_areas
from physpart.model_runtime.model.kinds import DOOR, HANDLE
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.model.placement import Placement
from physpart.model_runtime.networks.curve_coding import LAYOUTS, decode_curves, encode_curves
from physpart.model_runtime.parts.materials import panes
from physpart.model_runtime.parts.meshing import swept
from physpart.model_runtime.parts.meshing.quads import with_quads
from physpart.training.curve_examples import any_placement
from physpart.training.furniture.draft import box
from physpart.training.furniture.house_style import curves_for


def modelled(placement, curves, detail="medium"):
    facet = np.inf if placement.kind.is_grip else 0.005
    return with_quads(Mesh.of_faces(*arrays_of(swept(curves, placement, detail))), facet)


@pytest.mark.parametrize("style", LAYOUTS)
def test_any_curves_give_one_solid_of_quads_that_fills_its_box(style):
    shares = []
    for seed in range(9):
        rng = np.random.default_rng(seed)
        placement = any_placement(style, rng)
        numbers = encode_curves(curves_for(placement, seed), style)
        curves = decode_curves(numbers + rng.normal(0, 0.02, numbers.shape), style)
        mesh = modelled(placement, curves, ("low", "medium", "high")[seed % 3])
        solid = mesh_of(mesh.triangles.astype(np.float32))
        assert solid.is_volume
        assert solid.body_count == 1
        assert bounds(mesh.vertices) == pytest.approx(placement.box, abs=1e-6)
        shares.append(np.mean(mesh.sizes == 4))
    assert np.median(shares) > 0.7


@pytest.mark.parametrize("style", LAYOUTS)
def test_curves_survive_their_coding(style):
    curves = curves_for(any_placement(style, np.random.default_rng(0)), 0)
    for name, values in decode_curves(encode_curves(curves, style), style).items():
        assert values == pytest.approx(curves[name], rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_raised_panel_is_flat_where_it_is_broad_and_shaded_flat(seed):
    door = Placement(DOOR, "raised", box(0, 0.45, 0, 0.7, 0, 0.02))
    mesh = modelled(door, curves_for(door, seed))
    normals, areas = normals_and_areas(mesh.triangles)
    broad = (areas > 0.01) & (np.abs(normals[:, 2]) > 0.999)
    assert broad.any()
    assert np.abs(normals[broad, 2]) == pytest.approx(1, abs=1e-9)
    assert np.abs(mesh.normals[mesh.triangle_corners[broad], 2]) == pytest.approx(1, abs=2e-3)


def test_only_the_pane_of_a_moulded_door_is_glass():
    door = Placement(DOOR, "glazed", box(0, 0.45, 0, 0.7, 0, 0.02))
    stepped = np.array([[0, 0.008, 0], [0, 0.004, 0], [0.006, 0.004, 0], [0, 0, 0]])
    mesh = modelled(door, curves_for(door, 0) | {"edge": stepped})
    glass = bounds(mesh.subset(panes(mesh)).vertices)
    assert (glass[0, :2] > 0.03).all()
    assert (glass[1, :2] < [0.42, 0.67]).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_bow_as_long_as_a_fridges_handle_has_no_thin_toes(seed):
    placement = Placement(HANDLE, "bow", box(-0.45, 0.45, -0.014, 0.014, 0, 0.06))
    assert thinnest_wall(Surface(modelled(placement, curves_for(placement, seed)).triangles)) >= MIN_WALL
