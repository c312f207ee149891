import random
import re

from analysis.document import Column, Table
from analysis.rendering.latex import latex_table
from tests.typesetting import typeset

EUROPEAN = [
    "Zażółć gęślą jaźń, Łódź",
    "Příliš žluťoučký kůň, ďábel",
    "İstanbul, ağaç, şüphe",
    "Știință și țară",
    "Blåbærsyltetøj, Þórður, Győző",
    "„Größe“ «cœur» “so” ¿qué?",
    "5 € — 3 ± 1",
]


def texts_table(texts, title="Texts"):
    return Table(title, (Column("Text"),), tuple((text,) for text in texts))


def test_european_letters_and_quotation_marks_are_set(tmp_path):
    tables = [latex_table(texts_table(EUROPEAN * n, "Łódź „ą“")) for n in (1, 8)]
    assert not any("otherscript" in table for table in tables)
    words = "".join(typeset(tables, tmp_path).split())
    # LaTeX builds the Romanian letters from two marks, which do not read back as one.
    misread = [text for text in EUROPEAN if words.count(text.replace(" ", "")) != 9]
    assert misread == ["Știință și țară"]


def test_signs_stay_as_they_were_typed(tmp_path):
    typed = ['a--b ,,c "d" ?`e <<f>> |g|', r"[1] \input{x} 5% & $_# ~", "κ ≥ 0.6"]
    words = typeset([latex_table(texts_table(typed))], tmp_path)
    assert [text for text in typed if text not in words] == []


def test_what_pdflatex_cannot_set_is_marked_and_kept_in_the_file(tmp_path):
    marks = {
        "Πειθώ και λόγος": "(Greek text)",
        "Это не так": "(Cyrillic text)",
        "שלום עולם": "(Hebrew text)",
        "説得力": "(CJK text)",
        "😀": "(U+1F600)",
        "ħ": "(U+0127)",
    }
    table = latex_table(texts_table([f"No {text} 1" for text in marks], "説得力"))
    assert table.splitlines()[1].startswith("% pdflatex cannot set some of this text")
    words = typeset([table], tmp_path)
    for text, mark in marks.items():
        assert rf"\otherscript{{{text}}}" in table
        assert f"No {mark} 1" in words


def test_every_character_compiles(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0xD800, 0xFEFF, 0xFFFF, 0x10FFFF]
    rows = [" x ".join(map(chr, codes[at : at + 8])) for at in range(0, len(codes), 8)]
    assert "U+10FFFF" in typeset([latex_table(texts_table(rows))], tmp_path)


def test_long_and_wide_tables_fit_the_page_and_lose_no_cell(tmp_path):
    rng = random.Random(0)
    sentence = "Goldfish remember WHERE the food falls, and https://example.org/" + "m" * 30
    tables, numbers = [], []
    for n_rows, n_texts, n_numbers, repeats in [
        (3, 1, 30, 1),
        (30, 3, 2, 4),
        (60, 2, 16, 1),
        (2, 1, 1, 30),
    ]:
        columns = [Column("Text")] * n_texts + [
            Column("Mean emotional engagement", True)
        ] * n_numbers
        figures = [[f"{rng.randrange(10**6):06}" for _ in range(n_numbers)] for _ in range(n_rows)]
        rows = tuple((*[f"{sentence} " * repeats] * n_texts, *row) for row in figures)
        tables.append(latex_table(Table("Wide", tuple(columns), rows)))
        numbers += [number for row in figures for number in row]
    words = typeset(tables, tmp_path)
    assert set(numbers) <= set(re.findall(r"\d{6}", words))
    assert "Wide (part 2 of" in words
