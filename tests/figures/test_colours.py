import io
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import eigenlens
from eigenlens.analysis.display_options import PALETTE
from eigenlens.analysis.follow_ups import Answers
from eigenlens.cli import main
from eigenlens.exports.pictures import drawing
from eigenlens.figures.colours import css
from eigenlens.figures.common import unpacked
from eigenlens.figures.labels import Page, text_width, words_in
from eigenlens.figures.palettes import MOST_GROUPS, RAMPS, group_palette, shades
from eigenlens.figures.printing.image_size import drawing_size
from eigenlens.figures.printing.printed_legend import with_room_for_key
from eigenlens.figures.printing.standalone import for_print
from eigenlens.figures.printing.theme import variables
from eigenlens.figures.projection.overlays import overlays
from eigenlens.figures.projection.picture import full_picture


def classes(count, each):
    random, codes = np.random.default_rng(0), np.arange(count).repeat(each)
    values = 30 * random.normal(size=(count, 3))[codes] + random.normal(size=(len(codes), 3))
    frame = pd.DataFrame(values, columns=list("abc")).assign(label=[f"long_name_of_{code}" for code in codes])
    return eigenlens.project(frame)


def drawn(projection, **options):
    return drawing(projection._analysis.as_seen(options, drawn=True))[0]


def luminance(colours):
    """As WCAG defines it."""
    shares = np.array(colours) / 255
    return np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


@pytest.mark.parametrize("palette", [name for name in PALETTE.options if name not in RAMPS])
def test_no_two_groups_share_a_colour(palette):
    assert len(set(group_palette(MOST_GROUPS, palette))) == MOST_GROUPS


@pytest.mark.parametrize("palette", RAMPS)
def test_a_ramp_shows_on_the_dark_ground_and_grows_lighter(palette):
    ground = luminance(list(bytes.fromhex(variables("dark")["--surface"][1:])))
    along = luminance(shades(palette, 12))
    assert (along.min() + 0.05) / (ground + 0.05) > 2.4  # Matplotlib's viridis has 1.2
    assert palette == "blue-red" or (np.diff(along) > 0).all()


def test_hundreds_of_classes_keep_their_colours_when_some_fade_and_are_all_in_an_images_legend():
    analysis = classes(300, 4)._analysis
    figure = drawing(analysis)[0]
    analysis.display = analysis.display.parse({"selected": "1-600"})
    trace = drawing(analysis)[0]["data"][0]
    shown = np.array([colour for _, colour in trace["marker"]["colorscale"]])[
        unpacked(trace["marker"]["color"])
    ]
    by_row = shown[np.argsort(unpacked(trace["customdata"]))].reshape(300, 4)
    assert (by_row == by_row[:, :1]).all() and len(set(by_row[:, 0])) == 300
    assert [colour.startswith("rgba") for colour in by_row[:, 0]] == [False] * 150 + [True] * 150

    size = with_room_for_key(figure, drawing_size(None, None))
    layout = for_print(figure, height=size["height"])["layout"]
    columns = [each["text"].split("<br>") for each in layout["annotations"] if each.get("xref") == "paper"]
    assert sum(map(len, columns)) == 301 and 11.7 * max(map(len, columns)) < size["height"]
    assert layout["margin"]["r"] < size["width"] / 3


def test_no_groups_name_covers_a_point_of_a_small_group():
    analysis = classes(40, 8)._analysis.as_seen({}, drawn=True)
    cloud = full_picture(analysis, Answers()).cloud
    names = overlays(cloud, Page(np.zeros(2), 90 * np.eye(2), 700, 600)).annotations
    assert len(names) > 30
    for each in names:
        middle = 90 * np.array([each["x"], each["y"]]) + (each["ax"], -each["ay"])
        lines = each["text"].split("<br>")
        half = np.array([max(map(text_width, lines)), 13 * len(lines)]) * each["font"]["size"] / 22
        assert not (np.abs(90 * np.column_stack(cloud.axes) - middle) < half).all(axis=1).any()


def test_names_break_between_words():
    assert words_in("top_up by/cardFee 3.5") == ["top_", "up ", "by/", "card", "Fee ", "3.5"]


def test_size_opacity_and_palette_reach_a_density_image():
    large = classes(3, 7000)

    def pixels(**options):
        source = drawn(large, **options)["layout"]["images"][0]["source"]
        image = np.array(Image.open(io.BytesIO(b64decode(source.partition(",")[2]))))
        return image[image[..., 3] > 0]

    usual = pixels()
    assert len(pixels(point_size=10)) > 1.2 * len(usual)
    assert (usual[:, 3].min(), pixels(opacity=0.2)[:, 3].min()) == (115, 51)
    assert set(map(tuple, pixels(palette="muted")[:, :3].tolist())) == set(group_palette(3, "muted"))


def test_a_diverging_ramp_has_zero_in_its_middle():
    low, high = drawn(classes(9, 8), color="a", palette="blue-red")["layout"]["meta"]["key"][0]["ends"]
    assert float(low) == -float(high)


def test_the_command_line_styles_the_points(tmp_path):
    flags = ["--point-size", "12.5", "--opacity", "0.35", "--palette", "vivid"]
    assert main(["project", "iris", *flags, "-o", str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text("utf-8").replace(" ", "")
    assert all(each in page for each in ('"size":12.5', '"opacity":0.35', "#3b6fd4"))


@pytest.mark.parametrize(
    ("options", "ticks"), [({"variant": "classical"}, True), ({"variant": "metric"}, False)]
)
def test_a_map_has_no_ticks_unless_its_axes_have_shares(options, ticks):
    axis = drawn(eigenlens.project("iris", "mds", **options))["layout"]["xaxis"]
    assert axis.get("showticklabels", True) == axis.get("showgrid", True) == ticks


@pytest.mark.parametrize("palette", ["standard", "blue-red"])
def test_a_new_row_has_the_colour_of_a_fitted_row_with_its_value(palette):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc"))
    frame["a"] = np.linspace(-1, 9, 30)
    seen = eigenlens.project(frame)._analysis.as_seen({"color": "a", "palette": palette, "new_rows": frame})
    cloud = full_picture(seen, Answers()).cloud
    assert cloud.extras.hollow.colours == [css(cloud.colouring.palette[at]) for at in cloud.colouring.codes]
