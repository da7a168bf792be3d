import numpy as np
import pytest
from physpart.model_runtime.describe.fittings import Fittings
from physpart.model_runtime.describe.prompt.brief import brief_of
from physpart.model_runtime.describe.prompt.lengths import sides_of
from physpart.model_runtime.describe.sizes import RANGES

INCH = 0.0254


@pytest.mark.parametrize(
    ("prompt", "width_height_depth"),
    [
        ("a 2 m wide wardrobe", (2, 0, 0)),
        ("dresser 1200mm wide, 0,8 m high", (1.2, 0.8, 0)),
        ("dresser, 1,200 mm wide", (1.2, 0, 0)),
        ("dresser 1,25m wide", (1.25, 0, 0)),
        ('a 36" cabinet with 2 doors', (36 * INCH, 0, 0)),
        ("cabinet 30\u2033 W \u00d7 18\u2033 D \u00d7 34\u00bd\u2033 H", (30 * INCH, 34.5 * INCH, 18 * INCH)),
        ("wardrobe 6 ft 2 in tall", (0, 74 * INCH, 0)),
        ("a 6-foot-tall bookcase", (0, 72 * INCH, 0)),
        ("sideboard 120 x 40 x 75", (1.2, 0.75, 0.4)),
        ("sideboard 1200x400x750", (1.2, 0.75, 0.4)),
        ("sideboard 48 x 16 x 30", (48 * INCH, 30 * INCH, 16 * INCH)),
        ("wardrobe 100x200x60cm", (1, 2, 0.6)),
        ("sideboard 75 x 120 x 40 cm (HxWxD)", (1.2, 0.75, 0.4)),
        ("desk 1.4 by 0.7 m", (1.4, 0, 0.7)),
        ("dresser, height 80 cm width 110 cm", (1.1, 0.8, 0)),
        ("dresser a hundred and twenty centimetres wide", (1.2, 0, 0)),
        ("wardrobe two and a half metres wide", (2.5, 0, 0)),
        ("wardrobe a metre and a half wide", (1.5, 0, 0)),
        ("wardrobe 1m80 high", (0, 1.8, 0)),
        ("fridge, 170 cm", (0, 1.7, 0)),
        ("dresser with 6 drawers in oak on 12 cm legs", (0, 0, 0)),
        ("tv stand for a 55 inch tv", (0, 0, 0)),
        ("an 800W microwave", (0, 0, 0)),
        ("dresser with a 3x3 grid of drawers", (0, 0, 0)),
    ],
)
def test_sizes_are_read_however_they_are_written(prompt, width_height_depth):
    brief = brief_of(prompt)
    assert sides_of(brief.lengths, np.array(RANGES[brief.noun.kind][1]))[0] == pytest.approx(width_height_depth)


@pytest.mark.parametrize(
    ("prompt", "counts"),
    [
        ("thirty-six-drawer chest, 90 cm wide", {"drawer": 36}),
        ("cabinet,4 drawres,2 doors", {"drawer": 4, "door": 2}),
        ("two small drawers over three long ones", {"drawer": 5}),
        ("desk with three drawers on each side", {"drawer": 6}),
        ("dresser with 20 drawers in 5 rows of 4", {"drawer": 20}),
        ("a pair of doors and no drawers", {"door": 2, "drawer": 0}),
        ("a sliding door wardrobe", {}),
        ("three bays, each with a drawer over a door", {}),
    ],
)
def test_counts_are_held_to_only_where_they_are_plain(prompt, counts):
    assert brief_of(prompt).counts == counts


@pytest.mark.parametrize(
    ("prompt", "finishes"),
    [
        ("a navy dresser with an oak top and brass knobs", {"body": "navy", "top": "oak", "grips": "brass"}),
        ("white 3-drawer chest", {"body": "white"}),
        ("oak sliding door wardrobe", {"body": "oak"}),
        ("sideboard with four doors in dark green", {"body": "dark green"}),
        ("ash cupboard with doors in matte black", {"body": "ash", "door": "matte black"}),
        ("teak and copper desk", {"body": "teak", "grips": "copper"}),
        ("a #336699 table on black metal legs", {"body": "#336699", "legs": "black metal"}),
        ("linen cupboard with glass doors", {}),
    ],
)
def test_each_finish_goes_to_its_part(prompt, finishes):
    assert brief_of(prompt).finishes == finishes


def test_features_and_fittings_are_read_and_the_rest_is_named():
    brief = brief_of("Wardrobe w/ lift-up doors, knobs on the drawers, a hanging rail, a secret lever and RGB lights")
    assert brief.features == {"opening": "lift-up", "drawer grip": "knob"}
    assert brief.fittings == Fittings(rail=True)
    assert brief.unused == ("secret lever", "rgb lights")
    assert brief_of("please make me a white dresser with 3 drawers for the bedroom").unused == ()


@pytest.mark.parametrize(
    ("prompt", "is_subject"), [("I'd like a desk", True), ("desk lamp", False), ("a cat on a desk", False)]
)
def test_a_known_noun_need_not_be_what_is_asked_for(prompt, is_subject):
    assert brief_of(prompt).is_subject == is_subject
