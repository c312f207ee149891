import random

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.models import Assignment
from annotation.reports.earlier_annotators import consistency_source, ranked_by
from annotation.reports.study_report import study_report
from annotation.studies.invites import links_are_local
from annotation.studies.monitoring import add_pace, progress_of
from tests.factories import attentively, command, make_study, make_topic, record_answers


@pytest.fixture
def study(db):
    """Annotator 1 is a bot that always picks left, 2 is attentive, and 3 has not come."""
    topic = make_topic(claims=1, texts=10)
    study = make_study(topic, annotator_count=3, pairs_per_claim=14, check_pairs=2, repeat_pairs=2)
    bot, reader, _ = study.participants.all()
    record_answers(bot)
    record_answers(reader, choose=attentively)
    reader.assignments.update(seconds=12)
    return study


def figures(row):
    names = ("done", "left_pairs", "checks", "failed_checks", "repeated", "repeated_alike")
    return [getattr(row, name) for name in names]


def test_a_bot_that_always_picks_left_is_flagged(admin_client, study):
    bot, reader, absent = progress_of(study)
    assert bot.flags == ["side bias", "speeding", "failed checks"]
    assert figures(bot) == [18, 18, 2, 1, 6, 0]
    assert bot.side_bias_p == pytest.approx(2 * 0.5**18)
    assert (reader.flags, figures(reader)[2:]) == ([], [2, 0, 6, 6])
    assert [row.state for row in (bot, absent)] == ["finished", "not started"]
    add_pace([reader, absent])
    assert (reader.median_seconds, absent.median_seconds) == (12, None)

    page = admin_client.get(reverse("admin:study_dashboard", args=[study.pk])).text
    assert page.count(">side bias<") == 1
    assert "36 of 54" in page


def test_an_imported_export_gives_the_same_signs(study):
    copy = import_judgments(command("export_judgments", "trial").encode(), "j.csv", "copy").study
    assert [figures(row) for row in progress_of(copy)] == [
        figures(r) for r in progress_of(study)[:2]
    ]


def test_checks_and_repeats_are_exported_and_stay_out_of_the_analysis(study):
    assert {row["pair_type"] for row in judgment_rows(study)} == {"ordinary", "check", "repeat"}
    report = study_report(study, ["consistency", "rankings"]).to_dict()
    assert {row["n_pairs"] for row in report["consistency"]} == {14}
    assert {row["text"] for row in report["rankings"]} == set(map(str, range(1, 11)))


def test_exclusion_needs_a_reason_shows_in_the_report_and_is_reversible(study):
    before = study_report(study, ["consistency"]).to_dict()
    with pytest.raises(CommandError, match="Give a reason"):
        command("annotator", "trial", "1", "exclude", "--reason", " ")
    command("annotator", "trial", "1", "exclude", "--reason", "Always chose left")
    report = study_report(study, ["consistency"]).to_dict()
    assert {row["annotator"] for row in report["consistency"]} == {"2"}
    assert "Excluded: 1 annotator (1). Reason: Always chose left" in report["warnings"]
    command("annotator", "trial", "1", "include")
    assert study_report(study, ["consistency"]).to_dict() == before


def test_the_most_consistent_are_invited_again_under_one_pseudonym(db):
    topic = make_topic(claims=1, texts=9)
    pilot = make_study(topic, "pilot", pairs_per_claim=30, allocation="overlap")
    guesser, reader = pilot.participants.all()
    rng = random.Random(0)
    record_answers(guesser, choose=lambda left, right: rng.choice("AB"))
    record_answers(reader, choose=attentively)
    ranked = ranked_by(pilot, consistency_source(pilot)[0])
    assert [str(one.progress.participant) for one in ranked] == ["2", "1"]

    second, third = (make_study(topic, slug, opened=False) for slug in ("second", "third"))
    command("invite", "second", "--from-study", "pilot", "--annotator", "2")
    command("invite", "third", "--from-study", "second", "--annotator", "pilot/2")
    for study in (second, third):
        assert [person.pseudonym for person in study.participants.all()] == ["pilot/2", "2"]
    command("invite", "third", "--from-study", "pilot", "--annotator", "1", "--annotator", "2")
    with pytest.raises(CommandError, match="0 of 2 places free"):
        command("invite", "third", "--from-study", "second", "--annotator", "2")
    assert Assignment.objects.filter(participant__study=third).count() == 6


@pytest.mark.parametrize(
    ("address", "local"),
    [
        ("http://127.0.0.5:8000", True),
        ("http://[::1]", True),
        ("http://0.0.0.0", True),
        ("http://lab.localhost", True),
        ("https://localhost.example.org", False),
    ],
)
def test_links_that_reach_nobody_are_recognised(settings, address, local):
    settings.BASE_URL = address
    assert links_are_local() is local
