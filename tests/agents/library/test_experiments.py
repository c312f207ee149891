"""From the library's best replies to an experiment, and its measured effects back."""

from statistics import fmean

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.library.evidence import evidence_of
from annotation.imports.judgments import import_judgments
from annotation.models import CounterNarrative, Study, Task
from annotation.reports.building import current_report
from annotation.reports.study_report import study_report
from tests.agents.library.reading import exported, imported
from tests.agents.studying import csv_bytes
from tests.factories import command
from tests.proposals import arms, drafted, earlier
from tests.scale_studies import add_responses, bare_experiment, topic_with_conditions

PAGE = reverse("admin:library")


@pytest.fixture
def topic(db):
    return topic_with_conditions(claims=3)


def judge(slug, *choices):
    """A choice is (claim, winner, loser), and three annotators make each."""
    header = "claim", "left", "right", "annotator", "kpi", "left_chosen"
    rows = [(*choice, who, "persuasiveness", 1) for choice in choices for who in "abc"]
    import_judgments(csv_bytes(header, *rows), "j.csv", slug, "moon")


def experiment(topic, slug="trial", people=150, **fields):
    study = add_responses(bare_experiment(topic, slug, annotator_count=people), {"facts": -20})
    Study.objects.filter(pk=study.pk).update(**{"status": "closed"} | fields)
    return Study.objects.get(pk=study.pk)


def test_each_claim_s_best_approved_reply_makes_the_arm(topic, admin_client, staff_with):
    with pytest.raises(CommandError, match=r"No approved reply .* is ranked on Persuasiveness"):
        drafted("--topic", "moon")
    judge("first", (1, 2, 1), (1, 2, 3), (2, 4, 3), (2, 3, 1))
    CounterNarrative.objects.filter(claim__key="2", key="4").update(status="rejected")
    button = reverse("admin:library_test_on_people", args=[topic.pk, topic.kpis.first().pk])
    viewer = staff_with("view_study", "view_run", "view_counternarrative")
    assert (button in viewer.get(PAGE).text, viewer.post(button).status_code) == (False, 403)
    assert button in admin_client.get(PAGE).text
    assert "1 claim with no wording or no ranked" in admin_client.post(button, follow=True).text
    study, notes = drafted("--topic", "moon", "--kpi", "persuasiveness")
    assert "already" in notes
    assert arms(study)["best replies"] == {("1", "Answer 1-2."), ("2", "Answer 2-3.")}
    best = [exported(claim=claim)[0] for claim in "12"]
    value, low, high = earlier(study)["best replies", "persuasiveness"]
    assert value == pytest.approx(fmean(float(row["strength"]) for row in best))
    widths = [float(row["high"]) - float(row["low"]) for row in best]
    assert (high - low) ** 2 == pytest.approx(sum(width**2 for width in widths) / 4)

    judge("second", (3, 1, 2))
    assert drafted("--topic", "moon")[0].claims.count() == 3


def test_a_placeholder_is_never_tested_beside_real_replies(topic):
    CounterNarrative.objects.filter(claim__key="1").update(origin="rehearsal")
    judge("first", (1, 2, 1))
    study, _ = drafted("--topic", "moon")
    assert study.rehearsal
    assert study.arms.last().earlier_results.get().rehearsal
    judge("second", (2, 2, 1))
    assert arms(drafted("--topic", "moon")[0])["best replies"] == {("2", "Answer 2-2.")}


def test_the_library_gives_the_report_s_shrunk_effects(topic, admin_client, monkeypatch):
    assert "measured_effect" not in exported()[0]
    study = experiment(topic)
    found = study_report(study).tables["text_effects"].to_dict("records")
    reported = {row["text"]: row for row in found if row["claim"] == "1"}
    rows, page = exported(), admin_client.get(PAGE).text
    assert len(rows) == len(reported) == 4
    for row in rows:
        figures = [reported[row["id"]][name] for name in ("shrunk", "shrunk_low", "shrunk_high")]
        own = [float(row[f"measured_{name}"]) for name in ("effect", "low", "high")]
        assert own == pytest.approx(figures)
        assert "<b>{:+z.1f}</b> points ({:+z.1f} to {:+z.1f})".format(*figures) in page
        assert own[0] == pytest.approx(-20 if row["condition"] == "facts" else 0, abs=5)
        about = "measure", "measured_evidence", "experiment", "experiment_open"
        assert [row[name] for name in about] == ["belief", "human", "trial", "0"]
    assert "Still open" not in page

    current_report(study)
    monkeypatch.setattr("agents.library.measured.study_report", None)
    assert exported() == rows


def test_dry_runs_and_open_experiments_say_so_and_people_come_first(topic, admin_client):
    def labels():
        return {(row["measured_evidence"], row["experiment_open"]) for row in exported()}

    dry = experiment(topic, "dry", 180, simulated=True)
    assert labels() == {("simulated", "0")}
    assert "Simulated, not a result" in admin_client.get(PAGE).text
    Study.objects.filter(pk=dry.pk).update(simulated=False, rehearsal=True)
    assert labels() == {("rehearsal", "0")}
    assert "Measured effect" not in admin_client.get(PAGE).text
    experiment(topic, status="open")
    page = admin_client.get(PAGE).text
    assert labels() == {("human", "1")}
    assert (page.count("Still open"), page.count("not a result")) == (4, 0)


def test_with_a_worker_the_page_fits_nothing_and_asks_again(topic, admin_client, monkeypatch):
    experiment(topic)
    monkeypatch.setattr("agents.library.measured.Computed.ask", lambda *_: Task())
    monkeypatch.setattr("agents.library.pages.ask_evidence", lambda *given: evidence_of(*given[:2]))
    page = admin_client.get(PAGE).text
    assert "Working out what experiments measured" in page
    assert "Answer 1-1" in page


def test_an_experiment_changes_no_ranking(topic, admin_client):
    study = experiment(topic, simulated=True)
    study.participants.filter(pseudonym="1").update(withdrawn_at=study.opened_at)
    assert "They are not evidence" not in admin_client.get(PAGE).text
    imported("first", [("ann", 1, 2)])
    assert [row["judgments"] for row in exported()] == ["1", "1", "0", "0"]


def test_an_imported_experiment_counts_like_any_other(topic, tmp_path):
    own = experiment(topic)
    before = [float(row["measured_effect"]) for row in exported()]
    command("export_responses", own.slug, "--output", tmp_path / "r.csv")
    command("import_responses", tmp_path / "r.csv", "--study", "again", "--topic", "moon")
    Study.objects.filter(pk=own.pk).update(simulated=True)
    assert {row["experiment"] for row in exported()} == {"again"}
    assert [float(row["measured_effect"]) for row in exported()] == pytest.approx(before)
