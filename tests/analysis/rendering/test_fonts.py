"""Labels in other scripts, in the formats that carry their own letters."""

import io

import numpy as np
import pytest
from PIL import Image

from analysis.rendering import fonts
from analysis.rendering.figures import Estimate, dot_plot
from analysis.rendering.svg import label, render
from tests.requirements import require
from tests.typesetting import pdf_text


def card(name):
    return dot_plot({"K": [Estimate(name, 1)]}, measure="r", rows="Text", compact=True)


def words_of_pdf(drawing, folder):
    (folder / "figure.pdf").write_bytes(drawing.export("pdf"))
    return " ".join(pdf_text(folder / "figure.pdf").split())


def ink(text):
    png = render(lambda figure: figure.text(0.1, 0.3, text, size=20), 0.6, "", 2).export("png")
    dark = np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 128
    columns = np.flatnonzero(dark.any(axis=0))
    return dark[:, columns[0] : columns[-1] + 1]


def test_hebrew_runs_from_the_right():
    # The first letter, lamed, is the only one that rises above the others.
    letters = ink("לבבב")
    top = letters[letters.any(axis=1).argmax()]
    assert top.argmax() > 0.7 * len(top)


def test_arabic_letters_join_unless_a_non_joiner_parts_them():
    assert ink(label("محمد", 9)).any(axis=0).all()
    assert label("می\u200cشود", 9) == "می\u200cشود"


@pytest.mark.parametrize("name", ["説得力", "हिन्दी", "Brain 🧠"])
def test_a_figure_says_when_it_has_no_font(name, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_installed", list)
    drawing = card(name)
    assert fonts.NO_FONT in words_of_pdf(drawing, tmp_path)
    files = drawing.exports()
    assert name in files["svg"].decode()
    assert "Boxes" not in files["svg"].decode()
    plain = Image.open(io.BytesIO(card("Πειθώ Да שלום").export("png")))
    assert Image.open(io.BytesIO(files["png"])).height > plain.height


def test_an_installed_font_is_used(tmp_path):
    require(fonts._family_with("説"), "No Chinese font is installed")
    words = words_of_pdf(card("説得力"), tmp_path)
    assert "説得力" in words
    assert "Boxes" not in words


def test_wide_letters_count_double_in_a_label():
    assert len(label("説" * 30, 30)) == 15
