"""Any document as a page, whoever made it."""

import html
import re
from types import SimpleNamespace

from django.template.loader import render_to_string
from django.test import RequestFactory

from analysis.document import Answer, Caution, Column, Document, Reply, Section, Table
from analysis.report import build_report
from analysis.results import with_kpi_names
from analysis.sections.parts import empty_section
from annotation.reports.drawing import figures_put_off
from annotation.reports.files import document_file
from annotation.reports.page.layout import lay_out
from annotation.reports.page.place import Place
from annotation.reports.page.warnings import ranked
from tests.analysis.simulated import choices, labelled

ANSWERS = Answer("Reach", "A leads."), Answer("Warmth", "B leads.")


def table(title, rows):
    return Table(title, (Column("Id"),), tuple((f"{title}r{n}",) for n in range(rows)), True)


def page(document, query=None, **context):
    place = None if query is None else Place.asked(RequestFactory().get(f"/{query}"), kept="yes")
    return render_to_string(
        "reports/document.html", {"document": document, "place": place} | context
    )


def test_following_the_links_reaches_every_row_once():
    tables = [table(f"t{n}", 120 if n == 33 else 2) for n in range(40)]
    section = Section("long", "Long", tables=tuple(tables), tab="rankings")
    document = Document((), (), (section,), answers=ANSWERS)
    assert "<td" not in page(document, "")

    rows, queue = set(), ["?tab=rankings"]
    for query in queue:
        shown = page(document, query)
        assert shown.count("<tr>") < 100
        rows |= set(re.findall(r">(t\d+r\d+)<", shown))
        onward = map(html.unescape, re.findall(r'href="([^"#]+)#[^"]+" rel="next"', shown))
        queue += [url for url in onward if url not in queue]
    assert rows == {row[0] for each in tables for row in each.rows}
    assert len(queue) == 5
    assert all("kept=yes" in url for url in queue[1:])
    last = page(document, "?tab=rankings&of=long-table-34&page=99")
    assert 'id="long-table-34" open' in last
    assert "Rows 101 to 120 of 120" in last


def test_a_file_says_where_it_stops_and_the_download_holds_every_row():
    document = Document((), (), (Section("long", "Long", tables=(table("t", 2001),)),))
    assert "the first 50 of 2,001 rows" in document_file("report.html", "T", document).decode()
    assert b"tr2000" in document_file("long-table-1.csv", "T", document)


def test_warnings_are_merged_and_ranked():
    lines = (
        "Left out of every figure: 4 judgments of attention checks.",
        "Few pairs. Applies to: claim 1.",
        "Reach: too few texts.",
        with_kpi_names(Caution("One person decides. Applies to: reach."), {"reach": "Reach"}),
        "Few pairs. Applies to: claim 2.",
        "Warmth: too few texts.",
        "Simulated: no person took part.",
    )
    answers = [Answer(a.title, "", cautions=("Still open.", f"{a.title} only.")) for a in ANSWERS]
    document = Document((), lines, (), answers=tuple(answers))
    warnings = ranked(document)
    assert warnings.labels == ["Simulated: no person took part."]
    assert warnings.cautions == ["Still open.", "One person decides. Applies to: Reach."]
    assert warnings.notes == [
        "Few pairs. Applies to: claim 1; claim 2.",
        "Too few texts. Applies to: Reach; Warmth.",
        lines[0],
    ]
    assert [card.cautions for card in lay_out(document).cards] == [
        ["Reach only."],
        ["Warmth only."],
    ]


def test_labels_and_cautions_are_on_every_tab_and_a_label_only_once():
    warnings = "Rehearsal: a dry run.", Caution("One person decides.")
    document = Document(("Found.",), warnings, (), answers=ANSWERS, methods="We asked.")
    label = '<p class="rehearsal">Rehearsal: a dry run.'
    for query in (None, "", "?tab=methods"):
        assert label in page(document, query)
        assert "One person decides." in page(document, query)
    assert "a dry run" not in page(document, "", run=SimpleNamespace(is_rehearsal=True))
    assert label in page(document, "", study=SimpleNamespace(simulated=True))


def test_with_no_answers_the_summary_and_findings_open_it():
    sections = Section("a", "Shown"), empty_section("b", "Unsaid", "No pairs.").section
    document = Document(("It is done.",), (), sections, methods="We asked.")
    opening, methods = page(document, ""), page(document, "?tab=methods")
    assert re.findall("It is done|Shown|Unsaid|We asked", opening) == ["It is done", "Shown"]
    assert re.findall("It is done|Shown|Unsaid|We asked", methods) == ["We asked", "Unsaid"]
    assert "<nav" not in page(document)
    assert "We asked." in page(document)


def test_a_long_reply_starts_in_its_own_words_and_is_whole_in_the_fold():
    for wording in ("word " * 900 + "end", "月" * 3000, "لا " * 900 + "<b>", "a " + "b" * 900):
        answers = (Answer("Reach", "", replies=(Reply(wording),)),) * 3
        document = Document((), (), (), answers=answers)
        excerpt = lay_out(document).cards[0].excerpt
        assert 20 < len(excerpt) < 200
        assert wording.startswith(excerpt.removesuffix("…"))
        assert html.escape(wording) in page(document, "")
    short = Document((), (), (), answers=(Answer("Reach", "", replies=(Reply("No."),)),))
    assert page(short, "").count("No.") == 1


def test_no_section_draws_a_figure_before_it_is_wanted(monkeypatch):
    judgments = labelled(choices(*["Ax>By", "Ay>Bx", "Bx<Ax", "By>Ay"] * 4))
    report = build_report(judgments, bootstraps=2)
    monkeypatch.delattr("analysis.rendering.svg._saved")
    with figures_put_off():
        document = report.to_document()
    assert any("(rows)" in f.caption for section in document.sections for f in section.figures)


def test_a_few_of_the_replies_are_not_called_all_of_them():
    answer = Answer("Reach", "A leads.", replies=(Reply("One."), Reply("Two.")))
    assert "<summary>The top 2</summary>" in page(Document((), (), (), answers=(answer,)))
