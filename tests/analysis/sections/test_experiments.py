import json
import re

import numpy as np
import pandas as pd
import pytest

from analysis.document import Caution
from analysis.presentation.methods import of_sections
from analysis.rendering.figure_sources import figures_from, no_figure
from analysis.scale_report import ExperimentBuilder, build_experiment_report
from tests.analysis.experiments.made import responses

MIXED = responses(effects=(("facts", -12), ("mockery", 12)), claims=2)


def document(frame, **options):
    report = ExperimentBuilder(frame, **options).complete()
    json.dumps(report.to_dict(), allow_nan=False)
    with figures_from(no_figure):
        return report.to_document()


def section(frame, key, **options):
    return next(part for part in document(frame, **options).sections if part.key == key)


def two_groups(effect, se, arms=1):
    """The first arm has exactly this effect and error, and any others have no effect."""
    spread = np.tile([-1, 1], 50) * se * np.sqrt(99 / 2)
    means = {"control": 0, "first": effect} | {f"idle {i}": 0 for i in range(1, arms)}
    parts = [pd.DataFrame({"condition": arm, "after": 50 + m + spread}) for arm, m in means.items()]
    frame = pd.concat(parts, ignore_index=True)
    return frame.assign(participant=frame.index, claim=1, scale_min=0, scale_max=100, aim="lower")


def test_the_json_has_the_promised_columns():
    found = build_experiment_report(MIXED).to_dict()
    assert " ".join(found["condition_effects"][0]) == (
        "measure condition n n_texts effect se low high p p_adjusted general_low general_high"
    )
    assert " ".join(found["text_effects"][0]) == "measure claim text n effect se low high shrunk"


@pytest.mark.parametrize(
    ("aim", "opening"),
    [
        ("lower", "“mockery” backfired: it raised belief by"),
        ("higher", "“facts” backfired: it lowered belief by"),
        ("", "“mockery” raised belief by"),
    ],
)
def test_a_backfire_comes_first_and_goes_by_the_aim(aim, opening):
    (answer,) = document(MIXED.assign(aim=aim)).answers
    assert answer.finding.startswith(opening)
    assert answer.finding.count("backfired") == 1
    assert ("If that is belief in the claim, it backfired." in answer.finding) == (not aim)


@pytest.mark.parametrize(
    ("effect", "se", "arms", "said"),
    [
        (-6, 2, 1, "“first” lowered belief by 6.0 points (95% interval 2.1 to 9.9)."),
        (
            1,
            1,
            1,
            "Any effect of “first” on belief is small: the estimate is +1.0 points",
        ),
        (1, 3, 1, "too small to tell whether “first” changed belief: the estimate is +1.0 points"),
        # 3 x (1.972 + 0.843), from a table of Student's t with 198 degrees of freedom.
        (1, 3, 1, "an 80% chance to detect an effect of 8.4 points."),
        (4.4, 2, 1, "“first” backfired"),
        (4.4, 2, 3, "too small to tell whether “first”"),
    ],
)
def test_the_words_follow_the_adjusted_p_and_the_interval(effect, se, arms, said):
    (answer,) = document(two_groups(effect, se, arms)).answers
    assert said in f"{answer.finding} {answer.certainty}"


def test_the_excluded_count_and_the_opening_says_if_that_matters():
    frame = two_groups(0, 1)
    frame["excluded"] = frame.index >= 170
    (same,) = document(frame).answers
    assert "30 excluded participants changes no conclusion" in same.certainty
    assert not same.cautions

    frame.loc[frame["excluded"], "after"] += 30
    found = document(frame)
    (differs,) = found.answers
    assert "backfired: it raised belief by 9.0 points" in differs.finding
    assert "changes the result: the effect of “first” is small" in differs.cautions[0]
    assert [table.values[0][1] for table in found.sections[0].tables] == pytest.approx([9, 0])
    assert any("excluded from some arms" in line for line in found.warnings)


def test_a_single_text_is_said_to_backfire_only_after_correction():
    frame = responses(people=900, claims=1, texts=10, effects=(("facts", 0),)).assign(aim="lower")

    def with_harm(errors):
        row = build_experiment_report(frame).text_effects.set_index("text").loc["facts-3"]
        harm = (errors * row["se"] - row["effect"]) * (frame["text"] == "facts-3")
        report = build_experiment_report(frame.assign(after=frame["after"] + harm))
        with figures_from(no_figure):
            return report.to_document(wording={("1", "facts-3"): "You fool."}).answers[0].cautions

    assert with_harm(2.4) == ()
    assert with_harm(4)[0].startswith("Text facts-3 on claim 1 (“You fool.”) backfired: it raised")


@pytest.mark.parametrize(("dropping", "uneven"), [((0.2, 0.2), False), ((0.05, 0.4), True)])
def test_uneven_attrition_is_a_caution(dropping, uneven):
    found = document(responses(dropping=dropping))
    cautions = [line for line in found.warnings if isinstance(line, Caution)]
    assert ["lost people unevenly" in line for line in cautions] == [True] * uneven
    assert ("unevenly" in found.trust) == uneven


def test_arms_that_started_apart_are_named():
    assert "no clear difference." in document(MIXED).trust
    apart = MIXED.assign(age=MIXED["age"] + 10 * (MIXED["condition"] == "facts"))
    assert "a clear difference in age." in document(apart, covariates=["age", "party"]).trust


@pytest.mark.parametrize(
    ("kind", "kpi", "said"),
    [
        ("simulated", "belief", "The simulation had the same direction for 1 of those."),
        ("simulated", "shareability", "different questions"),
        ("preference", "belief", "“mockery” had the highest strength"),
    ],
)
@pytest.mark.parametrize("rehearsal", [False, True])
def test_earlier_results_stand_beside_the_effects_with_their_labels(kind, kpi, said, rehearsal):
    earlier = pd.DataFrame({"condition": ["facts", "mockery"], "value": [-3, -1]}).assign(
        kind=kind, source="Run 3", kpi=kpi, kpi_name=kpi, low=None, high=None, rehearsal=rehearsal
    )
    found = section(MIXED, "earlier_results", earlier=earlier)
    assert said in found.findings[0]
    for text in (found.findings[0], found.tables[0].title, found.figures[0].caption):
        assert ("REHEARSAL" in text) == rehearsal
    facts = next(row for row in found.tables[0].values if row[0] == "facts")
    assert (facts[1], facts[4]) == (-3, build_experiment_report(MIXED).condition_effects.effect[0])


def test_each_measure_has_its_answer_in_the_researchers_order():
    frame = pd.concat([MIXED.assign(measure="belief"), MIXED.assign(measure="share", after=np.nan)])
    with figures_from(no_figure):
        found = build_experiment_report(frame).to_document({"share": "Sharing", "belief": "Belief"})
    assert [answer.title for answer in found.answers] == ["Sharing", "Belief"]
    assert found.answers[0].finding.startswith("There is no estimate")


def test_the_picture_names_every_arm_and_keeps_names_as_text():
    arms = tuple((f"<b>$arm {i}$", i - 12.0) for i in range(25))
    report = build_experiment_report(responses(people=780, effects=arms), ["condition_effects"])
    svg = report.to_document().answers[0].figure.svg
    assert len(re.findall(r"&lt;b&gt;\$arm \d+\$", svg)) == 25
    assert "<b>" not in svg


def test_a_report_can_be_read_after_every_early_answer():
    frame = responses(people=12, claims=2, claims_each=2, scale="five", dropping=(0.2, 0.2))
    frame["excluded"] = frame["participant"] % 4 == 1
    for n in (*range(8), 12, 16, 24):
        found = document(frame.head(n), covariates=["age", "party"][: n % 3])
        words = " ".join([*found.summary, *found.advice, found.trust, *found.warnings])
        assert not re.search(r"\bnan\b|n/a|judgment|\bpair", words)


@pytest.mark.parametrize(("answers", "fragile"), [([1] * 6, True), ([5, 4, 5, 5, 4, 5], False)])
def test_a_small_arm_that_may_agree_by_chance_is_a_caution(answers, fragile):
    usual = np.repeat([1, 2, 3, 4, 5], [55, 20, 10, 10, 5])
    frame = pd.DataFrame({"after": [*usual, *answers], "condition": ["control"] * 100 + ["a"] * 6})
    report = build_experiment_report(frame.assign(participant=frame.index, claim=1))
    assert report.condition_effects.p_adjusted[0] < 0.05
    assert any("agree by chance" in line for line in report.warnings) == fragile


def test_an_arm_that_lacks_a_claim_is_named():
    frame = MIXED[(MIXED["condition"] != "facts") | (MIXED["claim"] == 1)]
    (line,) = (w for w in build_experiment_report(frame).warnings if "its own claims" in w)
    assert line.endswith("Applies to: belief, condition facts.")


@pytest.mark.parametrize(("texts", "few"), [(1, True), (3, False)])
def test_a_general_result_from_a_few_texts_says_so(texts, few):
    frame = responses(people=600, claims=2, texts=texts, effects=(("facts", -40),), text_sd=0)
    (answer,) = document(frame).answers
    assert "other texts of the kind, agree" in answer.certainty
    assert ("though 2 texts are few to judge by" in answer.certainty) == few


def test_the_methods_say_when_gaps_were_filled():
    def methods(frame):
        return " ".join(of_sections(build_experiment_report(frame)))

    assert "replaced by its claim's mean" in methods(MIXED.assign(before=MIXED["before"][3:]))
    assert "replaced" not in methods(MIXED) + methods(MIXED.drop(columns="before"))


@pytest.mark.parametrize("column", ["before", "age", "party"])
def test_a_value_that_a_whole_arm_lacks_is_a_caution(column):
    def cautions(gaps):
        frame = MIXED.assign(**{column: MIXED[column].mask(gaps)})
        found = build_experiment_report(frame, ["attrition"], covariates=["age", "party"])
        return [line for line in found.warnings if isinstance(line, Caution)]

    (line,) = cautions(MIXED["condition"] == "control")
    assert line.startswith(f"Nobody in “control” has a value of {column},")
    assert cautions(MIXED.index % 2 == 0) == cautions(MIXED.index >= 0) == []
