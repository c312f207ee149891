import io
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image

from analysis.rendering.figures import Estimate, dot_plot, score_curves

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def size(svg):
    return [float(n) / 72 for n in ElementTree.fromstring(svg).get("viewBox").split()[2:]]


def ids(svg):
    return re.findall(r' id="([^"]+)"', svg)


def one_dot(name):
    return dot_plot({name: [Estimate(name, 0.5, 0.2, 0.4, 0.6)]}, measure="r", rows="Annotator")


@pytest.mark.parametrize("name", ["<script>&\"'", r"$\frac{$ and $x^2$", "説得力", "שכנוע"])
def test_users_labels_stay_plain_text(name):
    assert texts(one_dot(name)).count(name) == 2
    assert name in texts(score_curves({name: [[1]]}))


def test_control_characters_and_long_labels_do_not_break_a_figure():
    shown = texts(one_dot("a\x00b\n" + "c" * 500 + "end"))
    assert "a b " + "c" * 16 + "…ccccccend" in shown


def test_a_figure_scales_and_stands_alone_in_a_page():
    first, second = one_dot("a"), one_dot("a")
    assert first.startswith("<svg ")
    assert size(first)[0] == 6.5
    assert "height" not in ElementTree.fromstring(first).attrib
    assert "<style" not in first
    assert re.findall(r"https?://[^\"]+", first) == ["http://www.w3.org/2000/svg"]
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', first)) == set(ids(first)) != set()
    assert len({*ids(first), *ids(second)}) == 2 * len(ids(first))


def test_five_hundred_rows_keep_the_height_bounded():
    crowd = [Estimate(str(i), i / 500, 0.5) for i in range(500)]
    assert size(dot_plot({"KPI": crowd}, measure="r", rows="Annotator"))[1] < 4


def test_score_curves_mark_every_score_on_a_0_to_100_scale():
    svg = score_curves({"Reach": [[40, 55, 50], [70], []], "Trust": []})
    assert {"Reach", "Trust", "Iteration", "0", "100", "1", "3"} <= set(texts(svg))
    marks = [
        (float(use.get("x")), -float(use.get("y")))
        for use in ElementTree.fromstring(svg).iter(f"{SVG}use")
        if "#1d4ed8" in use.get("style")
    ]
    xs, ys = zip(*marks, strict=True)
    assert xs[0] == xs[3] < xs[1] < xs[2]
    assert [(y - ys[0]) / (ys[3] - ys[0]) for y in ys] == pytest.approx([0, 1 / 2, 1 / 3, 1])
    assert texts(score_curves({})) == ["No scores yet"]


def test_threads_draw_alike_and_leave_the_callers_settings_alone():
    def without_ids(svg):
        return re.sub(r"f[0-9a-f]{10}-\w+", "", svg)

    expected = [without_ids(one_dot(name)) for name in "abcd"]
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        with ThreadPoolExecutor(4) as pool:
            assert list(map(without_ids, pool.map(one_dot, "abcd"))) == expected
        assert matplotlib.rcParams["font.size"] == 30
        assert matplotlib.rcParams["svg.fonttype"] == "path"


def test_a_figure_exports_in_three_formats_with_its_stamp():
    drawing = one_dot("Reach")
    files = drawing.exports(stamp="Rehearsal")
    assert {"Reach", "Rehearsal"} <= set(texts(files["svg"]))
    assert files["pdf"].startswith(b"%PDF")
    assert b"/Type3" not in files["pdf"]
    assert Image.open(io.BytesIO(files["png"])).width == 1950
    with pytest.raises(ValueError, match="'gif'; use svg, pdf, png"):
        drawing.export("gif")


def test_a_compact_plot_fits_a_card_with_whole_labels_and_no_title_or_legend():
    names = [f"Appeal to authority + Conversational {n}" for n in "abcde"]
    panel = [Estimate(name, 1 - n / 4, 0, -n / 4, 2 - n / 4) for n, name in enumerate(names)]
    svg = dot_plot({"Reach": panel}, measure="Effect", rows="Cell", baseline="Mean", compact=True)
    width, height = (96 * inches for inches in size(svg))
    assert round(width) == 330
    assert height <= 150
    words = {text for text in texts(svg) if not re.fullmatch(r"\W?[\d.]+", text)}
    assert words == {*names, "Effect", "Mean"}
    assert Image.open(io.BytesIO(svg.export("png"))).width == 1032
