"""Scripted judges whose biases are known, from the launch to the report."""

import json
import re
from collections import Counter

import choix
import numpy as np
import pytest
from django.core.management import CommandError
from django.db.models import F
from django.urls import reverse

from agents.kinds.calibration.summary import summary_of
from agents.kinds.judge.presentation.document import document
from agents.models import ModelProfile, Panel, Run
from agents.pipeline.headlines import run_headline
from agents.runs.reports.report import run_report
from analysis.document import Caution
from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.exports.rows import judgment_rows
from annotation.models import CounterNarrative, Judgment, Study
from annotation.studies.life_cycle import open_study
from tests.agents.kinds.judge.conftest import (
    CLAIMS,
    SYSTEMS,
    by_length,
    by_merit,
    choosing,
    draft,
    judge,
    merit,
    shown,
)
from tests.agents.reading import read
from tests.agents.studying import table, with_faults
from tests.factories import command, make_study, record_answers
from tests.loopback import Loopback

KPI = "persuasiveness"
PAIRS = 6 * CLAIMS


def of_kpi(rows):
    return [row for row in rows if row["kpi"] == KPI]


def order(rows):
    return [row["condition"] for row in of_kpi(rows)]


def biases(run):
    return {row["statistic"]: row for row in of_kpi(run_report(run)["biases"])}


def people_judge(study, choose=by_merit):
    open_study(study)
    for person in study.participants.all():
        record_answers(person, choose=choose)


def test_a_draft_gets_a_leaderboard_and_its_calibration_comes_with_people(study, model):
    run = judge("--guidance", "Costs in $ matter.")
    assert len(model.requests) == 2 * PAIRS
    orders = {tuple(shown(each.user)) for each in model.requests}
    assert {(b, a) for a, b in orders} == orders
    told = {each.system for each in model.requests}
    assert not any("secret" in each.system + each.user for each in model.requests)
    [system] = told
    assert all(asked.wording in system for asked in study.asked_questions())
    assert ("Costs in $ matter." in system, '"tie"' in system) == (True, False)

    report, names = run_report(run), list(SYSTEMS)
    wins = [
        [names.index(text.condition) for text in sorted(two, key=lambda t: -merit(t.text))]
        for two in ((pair.first, pair.second) for pair in study.pairs.all())
    ]
    # choix's penalty is alpha times the sum of squares.
    expected = choix.opt_pairwise(len(names), wins, alpha=1 / 200)
    found = {row["condition"]: row["strength"] for row in of_kpi(report["model_leaderboard"])}
    assert [found[name] for name in names] == pytest.approx(expected, abs=0.01)
    assert {row["n"] for row in report["model_leaderboard"]} == {3 * CLAIMS}
    assert (report["people_leaderboard"], report["rank_correlation"]) == ([], [])
    assert (biases(run)["model_left"]["value"], biases(run)["flips"]["value"]) == (0.5, 0)
    assert "Nobody has judged these pairs" in run_headline(run).sentences[-1]
    assert not Judgment.objects.exists()

    people_judge(study)
    run.refresh_from_db()
    report, own = run_report(run), json.loads(command("report", "systems", "--format", "json"))
    assert len(model.requests) == 2 * PAIRS
    assert [(row["verdict"], row["agreement"]) for row in of_kpi(report["verdicts"])] == [
        ("trusted", 1)
    ]
    for ours, theirs in zip(report["people_leaderboard"], own["leaderboard"], strict=True):
        assert {name: ours[name] for name in ours.keys() & theirs} == pytest.approx(
            {name: theirs[name] for name in ours.keys() & theirs}
        )
    [correlation] = of_kpi(report["rank_correlation"])
    assert (correlation["spearman"], correlation["p"]) == pytest.approx((1, 1 / 24))
    answer = read(run).answers[0]
    assert "The model and people both rank secret-expert first" in answer.finding
    assert "With only 4 systems, a random order does as well 4% of the time" in answer.certainty
    assert "fake" not in json.dumps([own, list(judgment_rows(study))])
    assert len(list(judgment_rows(study))) == 2 * 3 * PAIRS


def test_a_judge_that_always_says_a_gives_nobody_a_win(study, model):
    model.edit = choosing(lambda left, right: "A")
    run = judge()
    board = run_report(run)["model_leaderboard"]
    assert {(row["wins"], row["win_rate"], round(row["strength"], 9)) for row in board} == {
        (0, 0.5, 0)
    }
    found = biases(run)
    assert (found["model_left"]["value"], found["flips"]["value"]) == (1, 1)
    assert (found["model_left"]["low"] > 0.5, found["model_longer"]["value"]) == (True, 0.5)
    people_judge(study)
    assert of_kpi(run_report(run)["verdicts"])[0]["reason"] == "position"
    answer = read(run).answers[0]
    assert ("all level" in answer.finding, "with the order" in answer.cautions[0]) == (True, True)
    assert "no rank correlation" in answer.certainty


def test_a_judge_that_likes_length_is_told_from_people_who_do_not(study, model):
    model.edit = choosing(by_length)
    run = judge()
    assert order(run_report(run)["model_leaderboard"]) == list(SYSTEMS)[::-1]
    people_judge(study)
    pairs = [(pair.first.text, pair.second.text) for pair in study.pairs.all()]
    people = np.mean([by_length(*pair) == by_merit(*pair) for pair in pairs])
    found = biases(run)
    assert [found[name]["value"] for name in ("model_longer", "people_longer")] == pytest.approx(
        [1, people]
    )
    assert found["longer_less_people"]["low"] > 0
    report = run_report(run)
    places = [order(report["people_leaderboard"]).index(name) for name in list(SYSTEMS)[::-1]]
    expected = np.corrcoef(places, range(4))[0, 1]
    assert of_kpi(report["rank_correlation"])[0]["spearman"] == pytest.approx(expected)
    assert expected < 0
    assert "prefers longer replies more often" in read(run).answers[0].cautions[0]


def test_a_panel_is_one_vote_a_pair_and_only_a_panel_is_evidence_about_it(study, model):
    panel = Panel.objects.get()
    Panel.objects.update(topic=study.topic)
    panel.refresh_from_db()

    def evidence():
        return [run for run, _ in summary_of(panel, ModelProfile.objects.get(name="fake")).verdicts]

    alone, several = judge("--max-pairs", 12), judge("--max-pairs", 12, "--panel", "Doubters")
    assert (alone.calls.count(), several.calls.count()) == (24, 3 * 24)
    for key in ("model_leaderboard", "biases"):
        assert run_report(several)[key] == run_report(alone)[key]
    assert evidence() == []
    people_judge(study)
    judge()
    assert evidence() == [several]
    assert "a panel of 3" in read(several).methods


def test_ties_are_offered_only_where_the_study_allows_them(model, tmp_path):
    def level_if_close(left, right):
        return "tie" if abs(merit(left) - merit(right)) < 100 else by_merit(left, right)

    study = draft(tmp_path, "--ties")
    model.edit = choosing(level_if_close)
    run = judge()
    answers = Counter(level_if_close(p.first.text, p.second.text) for p in study.pairs.all())
    ties = answers["tie"]
    assert 0 < ties < PAIRS
    assert sum(row["ties"] for row in of_kpi(run_report(run)["model_leaderboard"])) == 2 * ties
    assert [row["left_chosen"] for row in of_kpi(table(run, "ratings"))].count(0.5) == 2 * ties
    assert biases(run)["flips"]["value"] == 0
    assert not any("no valid reply" in line for line in run_report(run)["warnings"])

    people_judge(study, level_if_close)
    found = {row["statistic"]: row["value"] for row in of_kpi(run_report(run)["measures"])}
    assert found["agreement"] == found["people_agreement"] == pytest.approx(1 - ties / PAIRS / 2)
    assert found["same_answer"] == found["people_same_answer"] == 1

    Study.objects.update(ties=False)
    model.edit = choosing(lambda left, right: "tie")
    with pytest.raises(CommandError, match="Only 0 of 2 judgments of the pair"):
        judge("--max-pairs", 2)


def test_an_invalid_reply_is_missing_and_a_fault_costs_none(study, model):
    steady = table(judge("--max-pairs", 6), "model_verdicts")
    run = with_faults(model, 4, "judge_pairs", "--study", "systems", "--max-pairs", 6)
    assert (table(run, "model_verdicts"), run.calls.count()) == (steady, 12)

    refused = steady[0]["left_text"], steady[0]["right_text"]
    model.edit = lambda request, content: (
        "No." if tuple(shown(request.user)) == refused else choosing(by_merit)(request, content)
    )
    run = judge("--max-pairs", 6)
    kept = [row for row in steady if (row["left_text"], row["right_text"]) != refused]
    assert (table(run, "model_verdicts"), len(kept)) == (kept, 5 * 3)
    report = run_report(run)
    assert "1 judgment by the model had no valid reply" in report["warnings"][1]
    [caution] = [line for line in report["warnings"] if isinstance(line, Caution)]
    assert caution.startswith("There is no verdict on 1 of the 6 pairs")
    assert "1 pair had no verdict" in command("run_report", run.pk, "--format", "methods")
    assert " on 5 pairs " in judge_document(run).scope


def judge_document(run):
    with figures_from(no_figure):
        return document(run, run_report(run))


def test_pairs_picked_for_a_validation_enter_neither_leaderboard(study):
    picked = study.pairs.filter(claim=study.pairs.first().claim)
    picked.update(pair_type="high", gold=F("first"))
    run = judge()
    people_judge(study)
    report = run_report(run)
    own = json.loads(command("report", "systems", "--format", "json", "--sections", "leaderboard"))
    for row, same in zip(report["people_leaderboard"], own["leaderboard"], strict=True):
        assert row == pytest.approx(same)
    assert {row["n_claims"] for row in report["model_leaderboard"]} == {CLAIMS - 1}
    assert report["pairs_compared"] == PAIRS


def test_a_rehearsal_is_labelled_beside_a_real_judge(study, admin_client):
    real, dry = (judge("--max-pairs", 6, model=name) for name in ("fake", "dry"))
    people_judge(study)
    page = admin_client.get(reverse("admin:run_calibrations", args=[real.pk]))
    assert f"run {dry.pk} (rehearsal) agreed" in page.text
    assert any("dry run" in x for x in page.context["document"].warnings if isinstance(x, Caution))


def test_saved_tables_have_each_meeting_once_and_win_rates_as_numbers(study, model):
    model.edit = choosing(lambda left, right: "A")
    run = judge()
    people_judge(study)
    tables = {each.title: each for part in judge_document(run).sections for each in part.tables}
    assert len(tables["Each two systems"].rows) == 6 * 3
    assert all(
        isinstance(rate, float) for row in tables["Side by side"].values for rate in row[-2:]
    )


def test_a_changed_or_deleted_draft_leaves_the_verdicts_as_they_were(study):
    run = judge()
    board = run_report(run)["model_leaderboard"]

    def warned(words):
        report = run_report(Run.objects.get())
        assert report["model_leaderboard"] == board
        assert words in " ".join(report["warnings"])
        assert "secret-expert" in read(Run.objects.get()).answers[0].finding
        return report

    texts = CounterNarrative.objects.filter(claim__topic=study.topic)
    texts.filter(pk=texts.first().pk).update(text="Merit 1.")
    warned("reworded in 3 pairs")
    study.topic.kpis.filter(slug=KPI).update(question="Which is sillier?")
    warned("question of Persuasiveness has changed")
    people_judge(study)
    report = warned("reworded in 3 pairs")
    assert report["pairs_compared"] == PAIRS - 3
    assert [row["current"] for row in report["verdicts"]] == [False, True, True]
    study.pairs.filter(claim=texts.last().claim).delete()
    warned(f"6 of the model's {PAIRS} pairs are no longer in it")
    study.delete()
    texts.delete()
    assert warned("study has been deleted")["people_leaderboard"] == []


def test_a_corrected_condition_has_its_new_name(study):
    run = judge("--max-pairs", 12)
    CounterNarrative.objects.filter(condition="secret-expert").update(condition="experts")
    assert "experts" in order(run_report(run)["model_leaderboard"])


def test_without_conditions_it_names_the_best_replies(moon, model):
    study = make_study(moon, "plain", annotator_count=1, pairs_per_claim=15, opened=False)
    model.edit = choosing(lambda left, right: "A" if left > right else "B")
    run = judge(study="plain")
    assert run_report(run)["model_leaderboard"] == []
    assert {reply.wording for reply in read(run).answers[0].replies} == {
        "Answer 1-6.",
        "Answer 2-6.",
    }
    study.claims.first().texts.filter(key="6").update(status="rejected")
    assert [reply.wording for reply in read(run).answers[0].replies] == ["Answer 2-6."]


def test_a_pair_is_asked_only_its_own_kpis(study, model):
    kpi = study.topic.kpis.get(slug=KPI)
    study.pairs.filter(claim__text="Bats are 0.").update(kpi=kpi)
    rows = table(judge(), "model_verdicts")
    assert sorted(Counter(row["kpi"] for row in rows).values()) == [PAIRS - 6, PAIRS - 6, PAIRS]


def test_its_verdicts_cannot_pass_for_peoples(study, tmp_path):
    run, file = judge("--max-pairs", 3), tmp_path / "verdicts.csv"
    for name, options in (("ratings", ["--value", "annotator=x"]), ("model_verdicts", [])):
        command("run_report", run.pk, "--table", name, "--output", file)
        with pytest.raises(CommandError, match="a model's verdicts"):
            command("import_judgments", file, "--study", "back", *options)
    file.write_bytes(file.read_bytes().replace(b"judged_by_model", b"whatever"))
    command("import_judgments", file, "--study", "back")
    assert Study.objects.get(slug="back").simulated


@pytest.mark.parametrize("provider", ["anthropic", "openai-compatible"])
def test_it_judges_through_the_sdk(moon, tmp_path, monkeypatch, provider):
    def answer(call):
        choice = by_merit(*shown(call.user))
        assert call.schema["properties"][KPI]["properties"]["choice"]["enum"] == ["A", "B", "tie"]
        entry = {"reason": "It has more.", "choice": choice}
        return json.dumps(dict.fromkeys(call.schema["properties"], entry))

    draft(tmp_path, "--ties", claims=2)
    monkeypatch.setenv("LOOPBACK_KEY", "unused")
    with Loopback(answer) as server:
        options = ["--model-id", "m", "--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
        command("add_model", "served", "--provider", provider, *options)
        report = run_report(judge(model="served"))
    assert (len(server.calls), report["usage"]["invalid"]) == (24, 0)
    assert order(report["model_leaderboard"])[-1] == "secret-wordy"


@pytest.mark.parametrize(("systems", "claims", "pairs"), [(2, 1, 1), (4, 2, 2), (4, 3, 5)])
def test_a_tiny_run_has_figures_or_reasons(model, tmp_path, admin_client, systems, claims, pairs):
    study = draft(tmp_path, systems=dict(list(SYSTEMS.items())[:systems]), claims=claims)
    model.edit = choosing(by_merit)
    one, other = (judge("--max-pairs", pairs, "--seed", seed) for seed in (0, 1))
    open_study(study)
    record_answers(study.participants.first(), pairs=1, choose=by_merit)
    one.refresh_from_db()
    json.dumps(run_report(one), allow_nan=False)
    document = read(one)
    said = " ".join([*document.summary, *(line for s in document.sections for line in s.findings)])
    assert not re.search(r"\b(nan|None|n/a)\b|a clear lead", said)
    beside = admin_client.get(reverse("admin:run_calibrations", args=[other.pk]))
    assert "the rubric with fake-1" in beside.text
