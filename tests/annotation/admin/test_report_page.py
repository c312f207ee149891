import csv
import html
import io
import json
import re
import zipfile
from datetime import timedelta
from functools import partial
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from django.db.models import F
from django.urls import reverse
from openpyxl import load_workbook

from agents.workers import report_in, sign_off
from analysis.design.planning import Spreads
from analysis.design.simulated_studies import World
from analysis.rendering import svg
from analysis.report import ReportBuilder
from annotation.admin.studies import report as study_report
from annotation.models import CounterNarrative, Study, Task
from annotation.reports import building as report_building
from annotation.studies.participants import exclude
from annotation.tasks import do_task, look_for_work
from tests.factories import command, make_study, record_answers

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def sent(monkeypatch):
    """Makes every study too large for the page itself, and keeps the messages for a worker."""
    messages = []
    monkeypatch.setattr(study_report, "MAX_INLINE_JUDGMENTS", 0)
    monkeypatch.setattr("annotation.worker.tasks.nudge", lambda *message: messages.append(message))
    report_in()
    return messages


@pytest.fixture
def judged(topic):
    study = make_study(topic)
    for participant in study.participants.all():
        record_answers(participant, 3)
    return study


def page_url(study):
    return reverse("admin:study_report", args=[study.pk])


def link(page, label):
    return html.unescape(
        re.search(rf'href="([^"]+)"(?:>| aria-label="){re.escape(label)}[<"]', page)[1]
    )


def poll_url(page):
    return html.unescape(re.search(r'id="report-progress" hx-get="([^"]+)"', page)[1])


def tab_url(study, page, label):
    return page_url(study) + link(page, label)


def every_tab(client, study):
    page = client.get(page_url(study)).text
    tabs = re.findall(r'href="(\?tab=[^"#]+)"', page)
    return page + "".join(client.get(page_url(study) + html.unescape(tab)).text for tab in tabs)


def cards(page):
    return re.findall(r'<section class="answer">.*?</section>', page, re.S)


def before_computing(monkeypatch, look):
    """Calls `look` with each section's name, as the worker comes to it."""
    compute = ReportBuilder.compute
    monkeypatch.setattr(ReportBuilder, "compute", lambda *both: (look(both[1]), compute(*both)))


def test_the_opening_comes_first_and_stays_as_it_is_while_the_tabs_follow(
    admin_client, judged, sent, undrawn, monkeypatch
):
    page = admin_client.get(page_url(judged)).text
    assert "Waiting for the report" in page
    assert "Waiting for the report" in admin_client.get(poll_url(page)).text
    assert sent == [(look_for_work.name, "report", judged.pk)]

    drawn, seen, saved = [], {}, svg._saved
    monkeypatch.setattr(svg, "_saved", lambda *given: drawn.append(1) or saved(*given))

    def look(section):
        if section in ("rankings", "influence"):
            opening = admin_client.get(admin_client.get(poll_url(page))["HX-Redirect"]).text
            rankings = admin_client.get(tab_url(judged, opening, "Rankings")).text
            seen[section] = opening, rankings, len(drawn)

    before_computing(monkeypatch, look)
    do_task("report", judged.pk)
    opening, rankings, n_drawn = seen["rankings"]
    assert n_drawn == opening.count('role="img"') == 3
    assert re.search("Still to come here: .*rankings", rankings)
    assert "report.zip" not in opening
    assert "Leaving each annotator out: step" in seen["influence"][0]
    assert 'id="rankings"' in seen["influence"][1]

    # The opening is not reloaded under its reader. A tab that was waiting is, and stays that tab.
    assert "hx-select-oob" in admin_client.get(poll_url(opening)).text
    assert (
        'id="rankings"'
        in admin_client.get(admin_client.get(poll_url(rankings))["HX-Redirect"]).text
    )
    final = admin_client.get(page_url(judged)).text
    assert cards(final) == cards(opening)
    assert not re.search("report-progress|to-come", final)
    assert 'id="influence"' in every_tab(admin_client, judged)
    assert len(drawn) == every_tab(admin_client, judged).count('role="img"')
    assert len(sent) == 1


@pytest.mark.parametrize("small", [False, True])
def test_a_slow_section_that_fails_leaves_the_rest_to_read(
    admin_client, judged, sent, undrawn, monkeypatch, small
):
    def fail(section):
        if section == "influence":
            if not small:
                polls.append(poll_url(admin_client.get(page_url(judged)).text))
            raise MemoryError

    polls = []
    before_computing(monkeypatch, fail)
    monkeypatch.setattr(study_report, "MAX_INLINE_JUDGMENTS", 300)
    if small:
        sign_off()
    page = admin_client.get(page_url(judged)).text
    if not small:
        do_task("report", judged.pk)
        page = admin_client.get(admin_client.get(polls[0])["HX-Redirect"]).text
    rankings = admin_client.get(tab_url(judged, page, "Rankings")).text
    for shown in (page, rankings):
        assert "Part of the report could not be computed" in shown
        assert not re.search("files come once|Still to come|Still being computed", shown)
    for label in ("Report (HTML)", "Report (JSON)"):
        assert re.search("is incomplete.*influence", admin_client.get(link(page, label)).text)
    assert "rests on 18 judgments" in page
    assert 'id="rankings"' in rankings
    assert len(sent) == (not small)


def test_tabs_stay_with_their_opening_or_say_that_they_are_newer(admin_client, judged, undrawn):
    methods = tab_url(judged, admin_client.get(page_url(judged)).text, "Methods")
    assert not re.search("has changed|newer report", admin_client.get(methods).text)
    record_answers(judged.participants.first(), 1)
    same = admin_client.get(methods).text
    assert ("18 judgments" in same, "The study has changed since" in same) == (True, True)

    # As from a second window.
    assert "21 judgments" in admin_client.get(link(same, "Update the report")).text
    newer = admin_client.get(methods).text
    assert ("21 judgments" in newer, "This is a newer report" in newer) == (True, True)
    assert "newer report" not in admin_client.get(link(newer, "Read its summary")).text


@pytest.mark.parametrize("query", ["tab=nope", "of=x&page=-1", "v=%01&since=x", "tab=%3Cb%3E"])
def test_a_mistyped_address_gives_the_opening(admin_client, judged, undrawn, query):
    assert "rests on 18 judgments" in admin_client.get(f"{page_url(judged)}?{query}").text


def test_a_study_with_no_judgments_says_so_and_has_no_empty_tabs(admin_client, topic):
    page = admin_client.get(page_url(make_study(topic))).text
    assert "No judgments count towards this report yet" in page
    assert re.findall(r'href="\?tab=(\w+)', page) == ["methods"]


def test_with_no_worker_the_page_says_so_and_goes_on_once_one_starts(
    admin_client, judged, sent, undrawn
):
    sign_off()
    page = admin_client.get(page_url(judged)).text
    waiting = admin_client.get(poll_url(page)).text
    for shown in (page, waiting):
        assert "No worker is running, so this report cannot go on" in shown
        assert "“cnstudy worker”" in shown
    report_in()
    assert "Waiting for the report" in admin_client.get(poll_url(waiting)).text
    Task.objects.update(waiting_since=F("waiting_since") - timedelta(minutes=1))
    assert "has not taken this report up" in admin_client.get(poll_url(waiting)).text
    do_task("report", judged.pk)
    final = admin_client.get(admin_client.get(poll_url(waiting))["HX-Redirect"]).text
    assert "What was found" in final
    assert len(sent) == 1


def test_a_report_overtaken_by_new_judgments_is_shown_only_with_a_notice(
    admin_client, judged, sent, undrawn
):
    poll = poll_url(admin_client.get(page_url(judged)).text)
    do_task("report", judged.pk)
    record_answers(judged.participants.first(), 1)
    waited_for = admin_client.get(admin_client.get(poll)["HX-Redirect"]).text
    assert "rests on 18 judgments" in waited_for
    assert "The study has changed since" in waited_for
    assert "rests on" not in admin_client.get(page_url(judged)).text

    assert "21 judgments" in admin_client.get(f"{page_url(judged)}current/methods.txt").text
    assert "18 judgments" in admin_client.get(link(waited_for, "Methods paragraph (Text)")).text
    assert admin_client.get(f"{page_url(judged)}unknown/methods.txt").url == page_url(judged)


def test_a_failure_is_shown_and_not_retried_for_ever(admin_client, judged, sent, monkeypatch):
    poll = poll_url(admin_client.get(page_url(judged)).text)
    monkeypatch.setattr(report_building, "report_builder", lambda *_: 1 / 0)
    do_task("report", judged.pk)
    answer = admin_client.get(poll).text
    assert "could not be computed" in answer
    assert "hx-get" not in answer
    assert len(sent) == 1
    assert "report-progress" in admin_client.get(link(answer, "Try again")).text
    assert len(sent) == 2


@pytest.mark.figures
def test_every_download_link_works_and_needs_the_permission(
    admin_client, staff_with, judged, undrawn
):
    CounterNarrative.objects.update(text="=1+1", origin="rehearsal")
    page = every_tab(admin_client, judged)
    links = set(re.findall(rf'href="({page_url(judged)}\w+/[^"]+)"', page))
    formats = {"html", "zip", "txt", "json", "svg", "pdf", "png", "csv", "tex", "xlsx"}
    assert {name.rpartition(".")[2] for name in links} == formats
    archive = zipfile.ZipFile(
        io.BytesIO(admin_client.get(link(page, "All figures and tables (ZIP)")).content)
    )
    files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    workbooks = {url for url in links if url.endswith(".xlsx")}
    assert {url.rpartition("/")[2] for url in links - workbooks} - files.keys() == {"report.zip"}
    [url] = (url for url in workbooks if "rankings-v2-table-2" in url)
    header, *rows = load_workbook(io.BytesIO(admin_client.get(url).content)).active.values
    assert {(row[header.index("Wording")], row[-1]) for row in rows} == {("=1+1", 1)}
    for url in links:
        if url.endswith(
            ("-1.csv", "-1.tex", ".txt", ".json", "position-figure-1.png", "y-figure-1.png")
        ):
            assert admin_client.get(url).content == files[url.rpartition("/")[2]]

    leaders = list(
        csv.DictReader(files["rankings-v2-table-2.csv"].decode("utf-8-sig").splitlines())
    )
    strengths = {row["strength"] for row in json.loads(files["report.json"])["rankings"]}
    assert {float(row["Strength"]) for row in leaders} <= strengths
    assert {(row["Wording"], row["Rehearsal"]) for row in leaders} == {("'=1+1", "1")}
    assert b"Rehearsal, not a result." in files["rankings-v2-table-2.tex"]
    assert files["methods.txt"].startswith(b"REHEARSAL")
    assert admin_client.get(f"{page_url(judged)}current/rankings-v2-table-2.pdf").status_code == 404
    for url in (link(page, "Methods paragraph (Text)"), f"{page_url(judged)}progress/"):
        assert staff_with("view_topic").get(url).status_code == 403


def test_the_start_buttons_carry_each_models_winner_and_approved_examples(
    admin_client, staff_with, tmp_path, undrawn, monkeypatch
):
    # The planted winner is plain enough for few folds and bootstrap samples.
    monkeypatch.setattr("analysis.ranking.lasso.FOLDS", 3)
    quick = partial(report_building.report_builder, bootstraps=5)
    monkeypatch.setattr(report_building, "report_builder", quick)
    rng = np.random.default_rng(0)
    world = World.drawn(rng, claims=4, techniques=2, styles=2, spreads=Spreads(0, 0, 0, 0.1))
    world.texts.loc[(world.texts[["technique", "style"]] == "2").all(axis=1), "strength"] += 3
    frame = world.study(35, 2, rng, kpi="shareability")
    frame = frame.assign(left_text="Reply " + frame["left"], right_text="Reply " + frame["right"])
    frame.to_csv(tmp_path / "simulated.csv", index=False)
    command("import_judgments", tmp_path / "simulated.csv", "--study", "simulated")
    best = CounterNarrative.objects.filter(technique__key="2", style__key="2")
    best.filter(claim__key__in=["1", "2"]).update(status="rejected")

    study = Study.objects.get()
    page = admin_client.get(page_url(study)).text
    for label in ("Start refinement from these results", "Start from the LASSO&#x27;s winners"):
        address = urlsplit(link(page, label))
        query = parse_qs(address.query)
        assert address.path == reverse("admin:run_new")
        examples = query.pop("example_ids_shareability")
        assert {*map(int, examples)} == {text.pk for text in best.filter(status="approved")}
        assert len(examples) == 2
        assert query == {
            "topic": ["simulated"],
            "technique_shareability": ["2"],
            "style_shareability": ["2"],
        }
    assert "Start refinement from these" not in staff_with("view_study").get(page_url(study)).text
    Study.objects.update(simulated=True)
    assert "Start refinement from these" not in admin_client.get(page_url(study)).text


def test_a_very_large_study_s_report_is_shown_and_then_checked(
    admin_client, judged, undrawn, monkeypatch
):
    monkeypatch.setattr(study_report, "MAX_PROMPTLY_CHECKED", 0)
    assert "rests on 18 judgments" in admin_client.get(page_url(judged)).text
    page = admin_client.get(page_url(judged)).text
    [check] = re.findall(r'hx-get="([^"]*/check/[^"]*)"', page)
    assert not admin_client.get(check).text.strip()

    exclude(judged.participants.first(), "Careless.")
    page = admin_client.get(page_url(judged)).text
    assert ("rests on 18 judgments" in page, "Checking whether" in page) == (True, True)
    notice = admin_client.get(check).text
    assert "has changed" in notice
    assert "rests on 9 judgments" in admin_client.get(link(notice, "Update the report")).text
