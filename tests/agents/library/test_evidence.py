import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from agents.library.export import left_out
from agents.library.pooling import COPIED, PLACEHOLDER, pooled_judgments
from agents.library.sources import EvidenceSources
from analysis.report import build_report
from annotation.imports.judgments import import_judgments
from annotation.judging.flow import withdraw
from annotation.models import CounterNarrative, Study
from annotation.studies.changes import withdraw_text
from annotation.studies.participants import exclude, include
from annotation.studies.redrafting import return_to_draft
from tests.agents.library.reading import columns, exported, imported, judged
from tests.agents.studying import csv_bytes
from tests.factories import Annotator, attentively, command, make_study, make_topic, record_answers

CASES = Path(__file__).parents[2] / "annotation/imports/cases"
CHAIN = [("ann", 1, 2), ("ann", 2, 3), ("bob", 1, 2)]


@pytest.fixture
def topic(db):
    return make_topic(claims=1)


@pytest.fixture
def pilot(topic):
    study = make_study(topic, check_pairs=1, repeat_pairs=1)
    for participant in study.participants.all():
        record_answers(participant, choose=attentively)
    return study


def import_again(study, slug="copy", change=lambda file: file):
    file = change(command("export_judgments", study.slug))
    return import_judgments(file.encode(), "j.csv", slug, "moon").study


def test_studies_are_pooled_as_one_report_would_pool_them(topic):
    rng = random.Random(1)
    choices = [(f"p{n}", *rng.sample(range(1, 7), 2)) for n in range(60)]
    imported("first", choices[:25])
    imported("second", choices[25:])
    frame = pd.DataFrame(choices, columns=["annotator", "left", "right"])
    frame = frame.assign(claim=1, kpi="k", left_chosen=True)
    expected = build_report(frame, ["strengths"]).strengths.set_index("text")["strength"]

    rows = exported()
    assert [row["id"] for row in rows] == list(expected.index)
    for row in rows:
        text = int(row["id"])
        assert float(row["strength"]) == pytest.approx(expected[row["id"]], abs=1e-4)
        assert int(row["wins"]) == sum(won == text for _, won, _ in choices)
        shown = sum(text in choice for choice in choices)
        assert (int(row["judgments"]), int(row["annotators"])) == (shown, shown)
    assert set(columns(rows, "evidence", "studies")) == {("human", "first second")}


def test_one_study_gives_its_report_without_checks_and_repeats(pilot):
    reported = json.loads(command("report", pilot.slug, "--sections", "strengths"))["strengths"]
    rows = {row["id"]: row for row in exported()}
    assert (len(rows), judged(rows.values())) == (6, 6)
    for row in reported:
        if row["kpi"] == "persuasiveness":
            for name in ("strength", "low", "high"):
                assert float(rows[row["text"]][name]) == pytest.approx(row[name], abs=1e-4)


@pytest.mark.parametrize("condition", ["refined", ""])
def test_texts_of_another_source_are_not_drawn_towards_a_pilots(db, condition):
    """Known by their condition, or by the study that first judged them."""
    claim = make_topic(claims=1).claims.get()
    for key in range(7, 61):
        claim.texts.create(
            key=key, text=f"Reply {key}", status="approved", condition=condition * (key > 50)
        )
    rng, pilot, refined = random.Random(0), range(1, 51), range(51, 61)

    def by_both_sides(slug, results):
        rows = [
            (f"{slug}{n}", *(pair if n % 2 else pair[::-1]), 1, "persuasiveness", n % 2)
            for n, pair in enumerate(results)
        ]
        header = ["annotator", "left", "right", "claim", "kpi", "left_chosen"]
        import_judgments(csv_bytes(header, *rows), "j.csv", slug, "moon")

    by_both_sides("pilot", [rng.sample(pilot, 2) for _ in range(300)])
    by_both_sides("refined", [rng.sample(refined, 2) for _ in range(40)])
    links = [(rng.choice(refined), rng.choice(pilot)) for _ in range(20)]
    # 15 wins of 20 are log odds of 1.1.
    by_both_sides("links", [pair if n < 15 else pair[::-1] for n, pair in enumerate(links)])
    strengths = {int(row["id"]): float(row["strength"]) for row in exported()}
    gap = np.mean([strengths[n] for n in refined]) - np.mean([strengths[n] for n in pilot])
    assert 0.7 < gap < 1.2
    assert max(strengths[n] for n in pilot) - min(strengths[n] for n in pilot) < 0.8


def test_no_rank_spans_groups_and_unjudged_texts_have_none(topic):
    imported("first", CHAIN)
    imported("second", [("ann", 5, 4)])
    assert [row["studies"] for row in exported()] == [*["first"] * 3, "second", "second", ""]
    assert columns(exported(), "id", "group", "rank", "annotators", "evidence") == [
        ("1", "1", "1", "2", "human"),
        ("2", "1", "2", "2", "human"),
        ("3", "1", "3", "1", "human"),
        ("5", "2", "1", "1", "human"),
        ("4", "2", "2", "1", "human"),
        ("6", "", "", "0", "none"),
    ]
    assert set(columns(exported("shareability"), "evidence", "strength")) == {("none", "")}


def test_tied_texts_share_a_rank(topic):
    imported("first", [("ann", 1, 3), ("ann", 2, 3)])
    assert [row["rank"] for row in exported()[:3]] == ["1", "1", "3"]


def test_a_withdrawn_text_is_not_listed_but_still_links_the_others(topic):
    imported("first", CHAIN)
    before = columns(exported(), "id", "strength")
    withdraw_text(CounterNarrative.objects.get(key="2"), "Untrue.")
    CounterNarrative.objects.filter(key="6").update(status="pending")
    rows = exported()
    assert columns(rows, "id", "rank") == [("1", "1"), ("3", "2"), ("4", ""), ("5", "")]
    assert columns(rows[:2], "id", "strength") == [before[0], before[2]]


def test_each_wording_of_a_question_is_ranked_alone(topic):
    imported("first", [("ann", 1, 2)], question="Which convinces you?")
    imported("second", [("bob", 2, 1)], question="Which convinces you less?")
    imported("third", [("cy", 1, 2)], question="Which  convinces you?")
    assert columns(exported()[:4], "id", "rank", "judgments", "question") == [
        ("1", "1", "2", "Which convinces you?"),
        ("2", "2", "2", "Which convinces you?"),
        ("2", "1", "1", "Which convinces you less?"),
        ("1", "2", "1", "Which convinces you less?"),
    ]


def test_exclusion_and_withdrawal_show_at_once(pilot):
    first, second = pilot.participants.all()
    assert judged(exported()) == 6
    exclude(first, "Careless.")
    assert judged(exported()) == 3
    withdraw(second)
    assert judged(exported()) == 0
    include(first)
    assert judged(exported()) == 3


def test_a_changed_answer_shows_at_once(topic, client):
    annotator = Annotator(client, make_study(topic).participants.first()).consent().judge(1, "A")
    winner, loser = columns(exported()[:2], "id")
    annotator.post(annotator.undo("B"))
    assert columns(exported()[:2], "id") == [loser, winner]


def test_an_export_that_is_imported_again_adds_nothing(pilot):
    before = exported()
    import_again(pilot)
    import_again(pilot, "untimed", lambda file: file.replace("submitted_at", "unread", 1))
    import_again(pilot, "renamed", lambda file: file.replace("\n1,", "\nann,"))
    assert Study.objects.get(slug="renamed").participants.filter(pseudonym="ann").exists()
    assert exported() == before


@pytest.mark.parametrize("leave", [withdraw, lambda person: exclude(person, "Careless.")])
def test_a_copy_does_not_bring_back_someone_who_left(pilot, leave):
    import_again(pilot)
    leave(pilot.participants.first())
    assert judged(exported()) == 3


def test_excluding_the_copy_excludes_the_original(pilot):
    exclude(import_again(pilot).participants.first(), "Careless.")
    assert judged(exported()) == 3


def test_a_longer_file_adds_only_its_new_rows_and_no_new_person(topic):
    imported("monday", CHAIN[:1])
    imported("friday", CHAIN)
    assert columns(exported()[1:2], "id", "judgments", "annotators") == [("2", "3", "2")]


@pytest.mark.parametrize(
    ("change", "copies"),
    [(("", ""), 45), ((":17\n", ":18\n"), 0), ((",1,0,", ",1,1,"), 0)],
    ids=["a copy", "at other times", "with other choices"],
)
def test_a_file_that_repeats_another_under_other_names_counts_once(db, change, copies):
    first = import_judgments((CASES / "library_a.csv").read_bytes(), "a.csv", "first", None).study
    again = (CASES / "library_b_renamed.csv").read_text().replace(*change)
    import_judgments(again.encode(), "b.csv", "second", first.topic.slug)
    rows, reasons = pooled_judgments(first.topic.claims.get(), EvidenceSources.of(first.topic))
    assert (len(rows), reasons.get(COPIED, 0)) == (90 - copies, copies)
    assert rows["person"].nunique() == (3 if copies else 6)


def test_namesakes_on_other_days_both_count(topic):
    imported("spring", CHAIN, submitted_at="2025-04-01 10:00")
    imported("autumn", CHAIN, submitted_at="2025-10-01 10:00")
    assert columns(exported()[1:2], "id", "judgments", "annotators") == [("2", "6", "4")]


def test_simulated_judgments_stand_in_only_until_a_person_has_judged(topic):
    Study.objects.filter(pk=imported("made-up", CHAIN).pk).update(simulated=True)
    assert columns(exported()[:1], "id", "evidence") == [("1", "simulated")]
    imported("real", [("cy", 3, 1)])
    assert columns(exported()[:3], "id", "evidence", "judgments") == [
        ("3", "human", "1"),
        ("1", "human", "1"),
        ("2", "none", "0"),
    ]


def test_an_untimed_copy_does_not_bring_back_someone_who_withdrew(pilot):
    import_again(pilot, change=lambda file: file.replace("submitted_at", "unread", 1))
    withdraw(pilot.participants.first())
    assert judged(exported()) == 3


def test_going_back_to_draft_does_not_bring_back_those_who_withdrew(pilot):
    import_again(pilot)
    for person in pilot.participants.all():
        withdraw(person)
    return_to_draft(pilot)
    assert judged(exported()) == 0


def test_a_later_file_does_not_bring_back_an_imported_annotator(topic):
    imported("monday", CHAIN)
    imported("friday", [*CHAIN, ("bob", 3, 4)])
    command("annotator", "monday", "ann", "delete-data")
    assert judged(exported()) == 2


def test_a_namesake_is_no_copy_of_a_simulated_judgment_or_another_question(topic):
    Study.objects.filter(pk=imported("made-up", CHAIN).pk).update(simulated=True)
    imported("real", CHAIN, question="Which convinces you?")
    imported("other", CHAIN, question="Which convinces you less?")
    assert judged(exported()) == 6


def test_beating_a_placeholder_is_no_evidence(topic):
    imported("first", CHAIN)
    CounterNarrative.objects.filter(key="3").update(origin="rehearsal")
    assert judged(exported()) == 2
    assert left_out(topic) == {PLACEHOLDER: 1}
