"""Adaptive studies, judged by simulated annotators who prefer the text with the higher number."""

import re
from collections import Counter

import pytest
from django.urls import reverse

from annotation.adaptive.refitting import leaders
from annotation.allocation import design_pairs
from annotation.allocation.handover import replace, share_out
from annotation.errors import InputError
from annotation.exports.rows import assignment_rows, judgment_rows
from annotation.judging.answers import TIE
from annotation.judging.flow import give_consent
from annotation.judging.queue_sql import next_card
from annotation.models import Assignment, Study
from annotation.reports.study_report import report_document, study_report
from annotation.reports.warnings import study_warnings
from annotation.studies.changes import withdraw_text
from annotation.studies.life_cycle import paired_texts, save_design
from annotation.studies.participants import exclude
from tests.annotation.worker.driving import refit_changed_studies
from tests.factories import Annotator, make_study, make_topic, record_answers
from tests.forms import submit


def number(text):
    return int(re.search(r"-(\d+)", text)[1])


def higher(left, right):
    return "A" if number(left) > number(right) else "B"


def adaptive(texts=12, **fields):
    topic = make_topic(claims=1, texts=texts)
    topic.kpis.exclude(slug="persuasiveness").delete()
    fields = {"annotator_count": 3, "pairs_per_claim": 16} | fields
    return make_study(topic, allocation="adaptive", **fields)


def seated(client, study):
    return [Annotator(client, person).consent() for person in study.participants.all()]


def judge_with_refits(people, every=4):
    for person in people:
        give_consent(person)
    while any(map(next_card, people)):
        refit_changed_studies()
        for person in people * every:
            record_answers(person, 1, higher)


def test_with_no_worker_it_is_a_balanced_disjoint_study(client, db):
    study = adaptive()
    fixed = Assignment.objects.filter(provisional=False)
    assert set(fixed.values_list("position", flat=True)) == {1, 2, 3, 4}
    assert set(
        Counter(t for pair in fixed.values_list("left", "right") for t in pair).values()
    ) == {2}
    for annotator in seated(client, study):
        annotator.judge_all(higher)
    rows = list(judgment_rows(study))
    assert len({frozenset((row["left"], row["right"])) for row in rows}) == len(rows) == 48
    assert {row["pair_type"] for row in rows} == {"ordinary"}
    assert not leaders(study).current
    assert "0 of 48 judged pairs were chosen adaptively" in " ".join(study_warnings(study))


@pytest.mark.parametrize("aim", ["ranking", "best"])
def test_refits_choose_the_later_pairs(db, aim):
    study = adaptive(texts=16, adaptive_aim=aim, best_few=2)
    judge_with_refits(list(study.participants.all()))
    rows = list(judgment_rows(study))
    assert Counter(row["pair_type"] for row in rows) == {"ordinary": 12, "adaptive": 36}
    assert len({(row["annotator"], frozenset((row["left"], row["right"]))) for row in rows}) == 48
    assert design_pairs(study).count() == 48
    assert all(row["left_chosen"] == (int(row["left"]) > int(row["right"])) for row in rows)
    later = [row for row in rows if row["pair_type"] == "adaptive"]
    chosen = [int(row[side]) for row in later for side in ("left", "right")]
    if aim == "best":
        assert sum(text > 8 for text in chosen) > 0.6 * len(chosen)
    else:
        assert len({frozenset((row["left"], row["right"])) for row in rows}) == 48

    report = study_report(study, ["consistency", "rankings"])
    assert {row["n_pairs"] for row in report.to_dict()["consistency"]} == {4}
    assert "25% were fixed in advance" in report_document(study, report).sections[-1].paragraphs[0]


def test_the_pair_on_screen_is_never_swapped(client, db):
    study = adaptive()
    annotator = seated(client, study)[0].judge(5)
    shown, answers = annotator.shown(), annotator.answers("A")
    refit_changed_studies()
    assert annotator.shown() == shown
    annotator.post(answers)
    last = list(judgment_rows(study))[-1]
    assert [last["left_text"], last["right_text"]] == shown
    kinds = [row["pair_type"] for row in assignment_rows(study)][5:12]
    assert kinds == ["ordinary", *["adaptive"] * 5, "ordinary"]


def test_swaps_respect_repeats_withdrawn_texts_and_handovers(db):
    study = adaptive(repeat_pairs=6, annotator_count=2)
    first, second = study.participants.all()
    gone = study.claims.get().texts.get(key="12")
    withdraw_text(gone, "Rude")
    record_answers(first, 2)
    judge_with_refits([replace(first), second])
    rows = list(judgment_rows(study))
    assert "12" not in {row[side] for row in rows for side in ("left", "right")}
    assert {row["annotator"] for row in rows if row["pair_type"] == "adaptive"} == {"2", "3"}
    shown = {(row["annotator"], row["left"], row["right"]) for row in rows}
    repeats = [row for row in rows if row["pair_type"] == "repeat"]
    assert repeats
    assert all((row["annotator"], row["right"], row["left"]) in shown for row in repeats)


def test_the_dashboard_says_when_the_leader_is_settled(admin_client, db):
    study = adaptive(
        texts=16, annotator_count=12, pairs_per_claim=10, adaptive_aim="best", best_few=1
    )
    dashboard = reverse("admin:study_dashboard", args=[study.pk])
    refit_changed_studies()
    assert "No leader yet" in admin_client.get(dashboard).text
    for person in study.participants.all():
        judge_with_refits([person], every=6)
    refit_changed_studies()
    page = admin_client.get(dashboard).text
    assert "Every leader is settled" in page, leaders(Study.objects.get())
    assert "text 16 is best" in page

    exclude(study.participants.first(), "Careless")
    page = admin_client.get(dashboard).text
    assert ("Every leader" in page, "not weighed yet" in page) == (False, True)


def test_a_failed_refit_is_shown_and_judging_goes_on(client, db, monkeypatch):
    study = adaptive()
    monkeypatch.setattr("annotation.adaptive.refitting.judgment_frame", lambda study: 1 / 0)
    refit_changed_studies()
    assert "ZeroDivisionError" in leaders(Study.objects.get()).problem
    seated(client, study)[0].judge_all()
    assert len(list(judgment_rows(study))) == 16


def test_only_a_pilot_is_adaptive(topic):
    study = Study(topic=topic, slug="v", name="V", kind="validation", allocation="adaptive")
    with pytest.raises(InputError, match="Only a pilot"):
        save_design(study, list(topic.claims.all()), list(topic.kpis.all()))


def test_the_planner_follows_the_form(admin_client, topic):
    def plan(**changes):
        design = {"claims": list(topic.claims.values_list("pk", flat=True)), "annotator_count": 2}
        design |= {"pairs_per_claim": 6, "allocation": "disjoint", "seconds_per_pair": 60}
        return admin_client.post(reverse("admin:study_plan"), design | changes).text

    assert "compared about 4 times" in plan()
    assert "for 3.00 each and 6.00 in all" in plan(hourly_pay=12, check_pairs=3)
    assert "needs 16 pairs; claim 1 has 15" in plan(pairs_per_claim=8)
    assert "compared about 5 times" in plan(pairs_per_claim=8, allocation="overlap")
    assert "Annotators: Enter a whole number" in plan(annotator_count="two")
    submit(
        admin_client, reverse("admin:study_new"), name="A", pairs_per_claim=4, allocation="adaptive"
    )
    assert Assignment.objects.filter(provisional=True).count() == 12


def test_a_text_whose_pairs_were_all_swapped_out_is_still_on_offer(db):
    study = adaptive(texts=30, annotator_count=1, pairs_per_claim=20, adaptive_aim="best")
    judge_with_refits(list(study.participants.all()))
    refit_changed_studies()
    judged = {row[side] for row in judgment_rows(study) for side in ("left", "right")}
    assert len(judged) < paired_texts(study).count() == 30
    assert "3% by chance" in leaders(Study.objects.get()).verdicts[0]["sentence"]
    assert "never shown" not in " ".join(study_warnings(study))


def test_sharing_out_after_a_refit_gives_nobody_two_texts_twice(client, db):
    study = adaptive(texts=8, annotator_count=2, pairs_per_claim=12)
    seated(client, study)[0].judge(3)
    refit_changed_studies()
    share_out(study.participants.first())
    held = [
        frozenset(texts)
        for texts in study.participants.last().assignments.values_list("left", "right")
    ]
    assert len(held) == len(set(held)) > 12


@pytest.mark.parametrize("best", ["1", None])
def test_refits_read_ties(db, best):
    def choose(left, right):
        sides = {str(number(left)): "A", str(number(right)): "B"}
        return sides.get(best, TIE)

    study = adaptive(texts=5, pairs_per_claim=3, ties=True)
    for person in study.participants.all():
        record_answers(person, choose=choose)
        refit_changed_studies()
    found = leaders(Study.objects.get(pk=study.pk))
    assert (found.problem, [verdict["leader"] for verdict in found.verdicts]) == ("", [best])
