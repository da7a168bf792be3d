import numpy as np
import pytest
from manifold3d import CrossSection, Manifold
from physpart.model_runtime.analysis.mountings import holes_about_mark, screw_holes, shaft_at_mark
from physpart.model_runtime.geometry.solids import arrays_of
from physpart.model_runtime.geometry.surface import Surface

ANGLES = np.linspace(0, 2 * np.pi, 36, endpoint=False)
STAR = np.tile([3, 2.6], 18)[:, None] * np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])


def surface(solid):
    vertices, faces = arrays_of(solid)
    return Surface(vertices[faces] / 1000)


def drilled(*spots, diameter=4.5, depth=30, sides=24):
    panel = Manifold.cube((400, 200, 18)).translate((-200, -100, -18))
    for x, y in spots:
        panel -= Manifold.cylinder(depth + 1, diameter / 2, quality=int(sides)).translate((x, y, -depth))
    return panel


@pytest.mark.parametrize("seed", range(5))
def test_each_hole_is_found_once_where_it_is(seed):
    rng = np.random.default_rng(seed)
    spots, diameter = np.column_stack([[-120, 0, 120], np.zeros(3)]) + rng.uniform(-40, 40, (3, 2)), rng.uniform(3, 8)
    panel = surface(drilled(*spots, diameter=diameter, depth=rng.choice([8, 30]), sides=rng.choice([8, 32])))
    for seen in (panel, Surface(panel.triangles[panel.boxes[:, 0, 2] > -1e-6])):  # and as a bare sheet
        holes = sorted(screw_holes(seen), key=lambda hole: hole.centre[0])
        assert 1000 * np.array([hole.centre[:2] for hole in holes]) == pytest.approx(spots, abs=0.01)
        assert [1000 * hole.diameter for hole in holes] == pytest.approx([diameter] * 3, abs=0.05)


def test_dimples_studs_and_rows_of_shelf_pins_hold_no_handle():
    studs = drilled() + Manifold.cylinder(5, 2).translate((48, 0, 0)) + Manifold.cylinder(5, 2).translate((-48, 0, 0))
    for panel in (drilled((-48, 0), (48, 0), depth=1), studs, drilled(*((32 * n + 16, 0) for n in range(-5, 5)))):
        assert holes_about_mark(surface(panel)) is None


def test_the_pair_about_the_mark_is_taken():
    found = holes_about_mark(surface(drilled((5, -40), (5, 48.9), (100, 0), (196, 0))))
    assert (found.fixing.centres_mm, abs(found.fixing.bearing_deg)) == pytest.approx((88.9, 90))
    assert found.point == pytest.approx([0.005, 0.00445, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "flat"), [("d-shaft", 4.5), ("double-d", 4), ("square", 0), ("splined", 0), ("round", 0)]
)
def test_a_shaft_is_measured_from_its_tip(kind, flat):
    section = {
        "d-shaft": CrossSection.circle(3, 48) ^ CrossSection.square((8, 8)).translate((-4, -6.5)),
        "double-d": CrossSection.circle(3, 48) ^ CrossSection.square((8, 4), center=True),
        "square": CrossSection.square((6, 6), center=True),
        "splined": CrossSection.even_odd([STAR]),
        "round": CrossSection.circle(3, 16),
    }[kind]
    shaft = Manifold.extrude(section.rotate(-25), 15) + Manifold.cylinder(4, 5, quality=6)
    found = shaft_at_mark(surface((drilled() + shaft).translate((1, -0.7, -15))))
    fixing = found.fixing
    assert 1000 * found.point == pytest.approx([1, -0.7, -15], abs=0.04)
    assert fixing.type == kind
    assert (fixing.diameter_mm, fixing.flat_mm, fixing.depth_mm) == pytest.approx((6, flat, 15), abs=0.05)
    assert fixing.collar_mm == pytest.approx((10, 4.15), abs=0.16)
    period = {"d-shaft": 360, "double-d": 180, "square": 90, "splined": 20}.get(kind)
    assert not period or (fixing.bearing_deg - 25 + 1) % period < 2


def test_a_knob_or_a_bare_panel_is_no_shaft():
    knob = Manifold.cylinder(10, 2) + Manifold.cylinder(6, 6).translate((0, 0, 10))
    for solid in (drilled(), drilled() + knob, drilled() + Manifold.cylinder(20, 15)):
        assert shaft_at_mark(surface(solid)) is None
