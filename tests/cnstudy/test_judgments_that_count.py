"""Every reader of judgments agrees with the study's report on which count, and what each says."""

from collections import Counter

import pytest
from django.db.models import F

from agents.kinds.judge.people import annotators_by_pair, choices_on, judged_studies
from agents.kinds.refinement.rounds.feedback import gather
from agents.kinds.refinement.rounds.lineage import judged_studies_of
from agents.kinds.refinement.rounds.win_rates import win_rates
from agents.library.export import left_out, library_rows
from agents.library.pooling import EXCLUDED
from agents.models import Generator, Run
from agents.pipeline.contents import contents_of
from annotation.adaptive.refitting import leaders
from annotation.exports.rows import judgment_rows
from annotation.imports.pairs import import_pairs
from annotation.judging.answers import Answer, save_answer, stored_answer
from annotation.judging.flow import give_consent, questions_asked, withdraw
from annotation.judging.queue_sql import Card
from annotation.models import Assignment, Judgment, Pair, Participant, Preference, Study
from annotation.reports.study_report import study_report
from annotation.reports.warnings import study_warnings
from annotation.studies.life_cycle import open_study
from annotation.studies.participants import exclude
from cnstudy.api.tokens import issue_token
from tests.factories import make_topic

KPI = "persuasiveness"
# Each pair's gold text, and its other text.
PAIRS = [("1", "2"), ("3", "4"), ("5", "6"), ("1", "4"), ("3", "6"), ("5", "2")]
# For each annotator and pair: Won by the gold text, Lost by it, or Skipped.
ANSWERS = {"1": "WWWWLL", "2": "WWWLLS", "3": "LLLLLL", "4": "LLLLWW"}
EXCLUDED_ONE, WITHDRAWN_ONE = "3", "4"
COUNTED, GOLD_WINS = 11, 7


@pytest.fixture
def study(db):
    """Open and unjudged. A refinement names it as its validation."""
    topic = make_topic(claims=1)
    rows = [f"1,{gold},{other},{KPI},high,{gold}" for gold, other in PAIRS]
    file = "\n".join(["claim,left,right,kpi,pair_type,gold", *rows]).encode()
    study = import_pairs(file, "pairs.csv", "trial", topic.slug, len(ANSWERS)).study
    Study.objects.update(
        allocation=Study.Allocation.OVERLAP, practice_pairs=1, check_pairs=1, repeat_pairs=1
    )
    open_study(study)
    Run.objects.create(kind=Run.Kind.REFINEMENT, topic=topic, study=study, inputs={})
    return study


def answer(shown, letter):
    gold_side, other_side = "AB" if shown.left_id == shown.pair.gold_id else "BA"
    asked = [] if letter == "S" else questions_asked(shown.participant.study, shown.pair.kpi_id)
    sides = {question.kpi_id: gold_side if letter == "W" else other_side for question in asked}
    remark = {"comment": "Upsetting.", "left_flagged": True} if letter == "S" else {}
    save_answer(shown.participant, Card.of(shown), Answer(sides, **remark))


@pytest.fixture
def judged(study):
    for person in study.participants.all():
        give_consent(person, shares_comments=True)
        letters = dict(zip(map(frozenset, PAIRS), ANSWERS[person.pseudonym], strict=True))
        for shown in person.assignments.order_by("position"):
            texts = frozenset((shown.left.key, shown.right.key))
            answer(shown, letters[texts] if shown.pair.pair_type == Pair.Type.HIGH else "L")
    exclude(study.participants.get(pseudonym=EXCLUDED_ONE), "Contrary.")
    withdraw(study.participants.get(pseudonym=WITHDRAWN_ONE))
    stored = Counter(Judgment.objects.values_list("assignment__pair__pair_type", flat=True))
    assert stored == {"high": 17, "check": 3, "repeat": 3}
    return study


def test_every_reader_agrees_with_the_report(judged, client, admin_user):
    report = study_report(judged, ["rankings", "validation"])
    [high] = report.validation.query("pair_type == 'high'").to_dict("records")
    assert (report.n_judgments, report.n_annotators) == (COUNTED, 2)
    assert (high["n"], high["accuracy"]) == (COUNTED, pytest.approx(GOLD_WINS / COUNTED))
    ranks = report.rankings.itertuples()
    wins = Counter({row.text: (row.n_pairs + row.copeland) // 2 for row in ranks})
    keys = dict(judged.topic.claims.get().texts.values_list("pk", "key"))

    def marked_as_counting(rows):
        kept = [r for r in rows if not r["excluded"] and r["pair_type"] not in ("check", "repeat")]
        return Counter(row["left" if row["left_chosen"] else "right"] for row in kept)

    headers = {"Authorization": f"Token {issue_token(admin_user, 'test')}"}
    by_api = client.get("/api/v1/judgments/", headers=headers).json()["results"]
    pairs = annotators_by_pair(judged)
    library = [row for row in library_rows(judged.topic) if row["kpi"] == KPI]
    wins_by_reader = {
        "queryset": Counter(Judgment.objects.counted().values_list("chosen__key", flat=True)),
        "export": marked_as_counting(judgment_rows(judged)),
        "API": marked_as_counting(by_api),
        "library": Counter({row["id"]: row["wins"] for row in library}),
        "calibration": Counter(
            keys[{Preference.LEFT: left, Preference.RIGHT: right}[preference]]
            for _, _, left, right, preference, _ in choices_on(judged, pairs)
        ),
    }
    assert wins_by_reader == dict.fromkeys(wins_by_reader, wins)

    [rate] = win_rates(judged.topic)
    assert (rate["n"], rate["wins"]) == (COUNTED, GOLD_WINS)
    assert sum(pairs.values()) == Assignment.objects.counted().count() == COUNTED
    assert sum(row["judgments"] for row in library) == 2 * COUNTED
    assert left_out(judged.topic) == {EXCLUDED: len(PAIRS)}
    counted = Participant.objects.counted()
    assert list(counted) == [person for person in Participant.objects.all() if person.counts]
    assert len(counted) == report.n_annotators


def test_a_round_is_told_of_counted_losses_and_of_a_skipped_pairs_remarks(judged):
    judged.participants.update(shares_comments=True)
    Assignment.objects.filter(participant__pseudonym=EXCLUDED_ONE).update(
        comment="Careless.", right_flagged=True
    )
    pair = judged.pairs.filter(pair_type=Pair.Type.HIGH).first()
    feedback = gather(Generator(claim=pair.claim, kpi=pair.kpi, number=1), [judged], seed=0)

    losses = [(loss["against"], loss["judged"]) for loss in feedback.stored["losses"]]
    assert losses == [(2, 2), (1, 1)]
    assert len(feedback.stored["flags"]) == 1
    assert [each.comment for each in feedback.commented] == ["Upsetting."]


def test_adaptive_pairs_are_counted_as_the_report_counts_them(judged):
    judged.pairs.filter(pair_type=Pair.Type.HIGH).update(pair_type=Pair.Type.ADAPTIVE)
    Assignment.objects.update(provisional=True)
    judged.allocation = Study.Allocation.ADAPTIVE

    assert leaders(judged).adaptive_pairs == COUNTED
    assert f"{COUNTED} of {COUNTED} judged pairs" in " ".join(study_warnings(judged))


def test_a_study_is_judged_only_once_a_judgment_counts(study):
    def judged_by_reader():
        [contents] = contents_of([study.topic])
        return {
            "calibration": judged_studies(study.topic).exists(),
            "rounds": judged_studies_of(Run.objects.get()).exists(),
            "win rates": bool(win_rates(study.topic)),
            "pipeline": contents.studies[0].answered,
        }

    first, second = study.participants.all()[:2]
    designed = Assignment.objects.filter(pair__pair_type=Pair.Type.HIGH)
    answer(first.assignments.get(pair__pair_type=Pair.Type.CHECK), "W")
    answer(first.assignments.get(pair__pair_type=Pair.Type.REPEAT), "W")
    answer(designed.filter(participant=first).first(), "S")
    answer(designed.filter(participant=second).first(), "W")
    exclude(second, "Careless.")
    assert not any(judged_by_reader().values())

    answer(designed.filter(participant=first).last(), "L")
    assert all(judged_by_reader().values())


def test_an_answer_that_names_neither_text_is_no_loss_and_no_b(judged):
    """No page stores one. It stands for a kind of answer that a reader has not been taught."""
    won = Judgment.objects.counted().filter(chosen=F("assignment__pair__gold")).first()
    shown = won.assignment
    won.chosen = shown.pair.claim.texts.exclude(pk__in=[shown.left_id, shown.right_id]).first()
    won.save()

    [rate] = win_rates(judged.topic)
    assert (rate["n"], rate["wins"]) == (COUNTED - 1, GOLD_WINS - 1)
    assert Judgment.objects.with_preference().get(pk=won.pk).preference is None
    with pytest.raises(KeyError):
        list(judgment_rows(judged))
    with pytest.raises(KeyError):
        stored_answer(shown)
