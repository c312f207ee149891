import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.experiments import texts
from analysis.experiments.effects import condition_effects
from analysis.experiments.responses import prepare
from tests.analysis.experiments.made import effects_of, long_way, responses


def texts_of(frame, covariates=()):
    rows = prepare(frame, covariates)[0]
    return texts.text_effects(rows, condition_effects(rows)).set_index(["claim", "text"])


def test_each_claim_is_fitted_alone():
    frame = responses(people=120, claims=2, claims_each=2, text_sd=5)
    other = long_way(frame[frame["claim"] == 2], "text", ["before", "age"])
    ours = texts_of(frame, ["age"]).loc["2"]
    np.testing.assert_allclose(ours[["effect", "se"]], other[["effect", "se"]])


def test_a_text_or_a_control_with_too_few_answers_has_its_reason():
    frame = responses(people=240, claims=2)
    frame.loc[(frame["claim"] == 1) & (frame["condition"] == "control"), "after"] = np.nan
    frame.loc[frame.index[(frame["claim"] == 2) & (frame["text"] == "facts-1")][1:], "after"] = (
        np.nan
    )
    found = texts_of(frame)
    assert set(found.loc["1", "reason"]) == {texts.NO_CONTROL}
    assert found.loc["2", "reason"].tolist() == [texts.FEW_ANSWERS, "", "", ""]
    for column in ("effect", "shrunk", "rank"):
        assert found[column].isna().tolist() == [True] * 5 + [False] * 3


@pytest.mark.parametrize(("aim", "sign"), [("lower", 1), ("higher", -1), ("", -1)])
def test_shrunk_lies_between_the_text_and_its_condition_and_gives_the_rank(aim, sign):
    frame = responses(people=600, claims=2, texts=4, text_sd=6).assign(aim=aim)
    found = texts_of(frame)
    centre = found["condition"].map(effects_of(frame)["effect"])
    assert ((found["shrunk"] - centre) / (found["effect"] - centre)).between(0.2, 0.95).all()
    assert (sign * found.loc["1"].sort_values("rank")["shrunk"]).is_monotonic_increasing


@pytest.mark.parametrize("text_sd", [0, 5])
def test_shrinking_comes_nearer_the_truth_and_its_interval_holds(text_sd):
    rng, parts = np.random.default_rng(0), []
    for seed in range(25):
        frame = responses(seed, people=480, claims=2, texts=8, effects=(("a", 0), ("b", 0)))
        truth = frame.groupby(["claim", "text"])["after"].transform(
            lambda _: rng.normal(0, text_sd)
        )
        frame["truth"] = truth.where(frame["text"] != "", 0)
        frame = frame.assign(
            after=frame["after"] + frame["truth"], claim=frame["claim"].astype(str)
        )
        parts.append(texts_of(frame).join(frame.groupby(["claim", "text"])["truth"].first()))
    found = pd.concat(parts).dropna(subset="shrunk")
    raw, shrunk = (((found[key] - found["truth"]) ** 2).mean() for key in ("effect", "shrunk"))
    assert shrunk < 0.8 * raw
    assert found["text_sd"].median() == pytest.approx(text_sd, abs=1)
    assert found["truth"].between(found["shrunk_low"], found["shrunk_high"]).mean() > 0.92


def test_a_few_readers_who_agree_by_chance_are_no_finding():
    # Over half of all people answer 1, so five who do are unremarkable among twenty texts.
    usual = np.repeat([1, 2, 3, 4, 5], [11, 4, 2, 2, 1])
    shown = {"": np.tile(usual, 10), "alike": [1] * 5, "harmful": [5, 5, 4, 5, 5]}
    shown |= {f"idle {i}": usual[i % 4 :: 4] for i in range(18)}
    frame = pd.concat(pd.DataFrame({"text": text, "after": a}) for text, a in shown.items())
    frame = frame.assign(participant=range(len(frame)), claim=1)
    found = texts_of(frame.assign(condition=np.where(frame["text"] == "", "control", "a"))).loc["1"]
    assert found.loc["alike", "p"] < 0.05 / 20
    assert list(found.index[found["p_adjusted"] < 0.05]) == ["harmful"]
    pooled = smf.ols("after ~ text", frame).fit().pvalues["text[T.alike]"]
    assert found.loc["alike", "p_adjusted"] >= pooled > 0.05
