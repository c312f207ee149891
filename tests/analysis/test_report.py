import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis
from analysis.judgments import PAIR_TYPES
from analysis.report import SECTIONS, build_report
from tests.analysis.simulated import COLUMNS, choices, grid_study, high_pairs, low_pairs, study

ORDINARY = pd.concat([study(12, 3, 15, claim=claim, seed=int(claim))[0] for claim in ("2", "10")])
VALIDATION = pd.concat([high_pairs([[5, 1], [2, 4]]), low_pairs([True, False, True])])
QUICK = {"consistency_permutations": 20, "concordance_permutations": 20, "bootstraps": 2}
PLAIN = (
    "consistency",
    "concordance",
    "rankings",
    "split_half",
    "position",
    "strengths",
    "influence",
)


@st.composite
def small_studies(draw):
    rows = []
    for _ in range(draw(st.integers(0, 25))):
        left, right, *_ = draw(st.permutations("abcde"))
        labels = (draw(st.sampled_from(ids)) for ids in ("123", "1112", "kkkm"))
        rows.append(
            (
                *(*labels, left, right, draw(st.booleans())),
                draw(st.sampled_from(PAIR_TYPES)),
                draw(st.sampled_from([left, right, ""])),
            )
        )
    frame = pd.DataFrame(rows, columns=[*COLUMNS, "pair_type", "gold"])
    for factor in ("technique", "style"):
        levels = {text: draw(st.sampled_from(["", "1", "2", "3"])) for text in "abcde"}
        frame = frame.assign(**{f"{s}_{factor}": frame[s].map(levels) for s in ("left", "right")})
    return frame


@settings(max_examples=15)
@given(small_studies(), st.integers(0, 1000))
def test_any_study_gives_strict_json_that_row_order_does_not_change(frame, order):
    result = build_report(frame, SECTIONS, **QUICK).to_dict()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    shuffled = frame.sample(frac=1, random_state=order)
    assert build_report(shuffled, SECTIONS, **QUICK).to_dict() == result

    reasons = {
        "concordance": "W is not given",
        "split_half": "Split-half reliability is not given",
        "validation": "not given|null",
        "agreement": "(Kappa and alpha are|interval for agreement is) not given",
        "agreement_by_annotators": "Kappa and alpha are not given",
        "influence": "rank correlation is not given",
        "influence_on_effects": "rank correlation is not given",
        "validation_by_annotator": "(Kappa|interval) is not given",
        "validation_low_pairs": "(Agreement|between annotators|interval) is not given",
    }
    for key in result.keys() - {"warnings", "settings"}:
        if any(None in row.values() for row in result[key]):
            assert re.search(reasons[key], " ".join(result["warnings"]))


def test_rows_have_the_documented_fields(no_prediction):
    result = build_report(pd.concat([ORDINARY, VALIDATION]), seed=3).to_dict()
    result = build_report(grid_study()[0], ["effects", "lasso"], **QUICK).to_dict() | result
    documented = {
        "effects": "kpi technique style effect low high p_best",
        "lasso": "kpi technique style coefficient stability",
        "consistency": "annotator claim kpi n_pairs n_texts r chance_r p",
        "concordance": "claim kpi n_texts w chance_w p",
        "rankings": "claim kpi text component copeland strength low high",
        "validation": "kpi pair_type n accuracy kappa low high p "
        "n_claims clustered_low clustered_high",
    }
    for key, fields in documented.items():
        assert " ".join(result[key][0]).startswith(fields)
    types = [type(value) for value in result["rankings"][0].values()]
    assert types == [str, str, str, int, int, float, float, float]
    assert result["settings"] == {
        "sections": [*PLAIN[:3], "validation", *PLAIN[3:]],
        "seed": 3,
        "consistency_permutations": 1000,
        "concordance_permutations": 500,
        "bootstraps": 200,
    }


NEED_MORE = ("leaderboard", "head_to_head", "participants", "audiences")
OF_A_GRID = [key for key in SECTIONS[6:] if key not in NEED_MORE]


@pytest.mark.parametrize(
    ("frame", "asked", "expected"),
    [
        (ORDINARY, None, PLAIN),
        (choices("a>b"), None, (*PLAIN[:3], "position", "strengths")),
        (grid_study(pairs_each=6)[0], None, (*PLAIN[:4], "agreement", *OF_A_GRID)),
        (pd.DataFrame(), None, SECTIONS[:3]),
        (VALIDATION, None, ("validation",)),
        (pd.concat([VALIDATION, choices("a>b", pair_type="check")]), None, ("validation",)),
        (pd.concat([ORDINARY, VALIDATION]), None, (*SECTIONS[:4], *PLAIN[3:])),
        (ORDINARY, ["validation"], ("validation",)),
        (VALIDATION, ["rankings", "consistency", "rankings"], ("consistency", "rankings")),
    ],
)
def test_sections_fit_the_data_unless_named(frame, asked, expected):
    result = build_report(frame, asked, **QUICK).to_dict()
    assert tuple(key for key in SECTIONS if key in result) == expected
    assert "warnings" in result


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="'nope'; use consistency, concordance, rankings, valid"):
        build_report(ORDINARY, ["rankings", "nope"])
    with pytest.raises(ValueError, match="a list of names"):
        build_report(ORDINARY, "rankings")
    with pytest.raises(ValueError, match="at least 1"):
        build_report(ORDINARY, consistency_permutations=0)


def test_a_groups_figures_depend_on_the_seed_and_not_on_other_groups():
    shuffled = "consistency", "concordance"
    both = build_report(ORDINARY, shuffled).to_dict()
    alone = build_report(ORDINARY[ORDINARY["claim"] == "10"], shuffled).to_dict()
    reseeded = build_report(ORDINARY, shuffled, seed=1).to_dict()
    for key in shuffled:
        assert [row for row in both[key] if row["claim"] == "10"] == alone[key]
        assert [row["p"] for row in both[key]] != [row["p"] for row in reseeded[key]]


def test_adaptive_pairs_count_in_the_rankings_and_in_no_shuffle_baseline():
    adaptive = choices("0>1", "0>2", annotator="new", claim="2", pair_type="adaptive")
    without = build_report(ORDINARY, PLAIN[:-1]).to_dict()
    result = build_report(pd.concat([ORDINARY, adaptive])).to_dict()
    for section in ("consistency", "concordance", "split_half"):
        assert result[section] == without[section]
    for section in ("rankings", "strengths"):
        assert result[section] != without[section]
    # Another annotator judged those pairs too, which is no overlap that kappa may use.
    assert "agreement" not in result
    assert any("2 judgments of adaptive pairs" in warning for warning in result["warnings"])


def test_validation_pairs_change_no_other_section_of_a_mixed_study():
    without = build_report(ORDINARY, **QUICK).to_dict()
    result = build_report(pd.concat([ORDINARY, VALIDATION]), **QUICK).to_dict()
    for section in PLAIN:
        assert result[section] == without[section]
    assert f"validation only: {len(VALIDATION)} judgments" in " ".join(result["warnings"])
    assert len(build_report(VALIDATION, ["rankings"]).rankings) > 0


def test_a_model_that_does_not_converge_costs_its_own_sections_only(monkeypatch):
    monkeypatch.setattr("analysis.ranking.effects.model._MAX_STEPS", 1)
    report = build_report(ORDINARY, ["rankings", "strengths"])
    assert report.strengths is None
    assert len(report.rankings) == 24
    assert "The section strengths is not given" in report.warnings[0]


def test_the_notebook_page_runs_without_django_and_its_json_without_matplotlib(tmp_path):
    page = (Path(__file__).parents[2] / "docs/notebook.md").read_text()
    first, *rest = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    json_is_light = (
        "import sys; report.to_dict(); analysis.build_report(pd.DataFrame()).to_dict();"
        "assert not {'matplotlib', 'django', 'sklearn', 'statsmodels'} & set(sys.modules)"
    )
    code = "\n".join([first, json_is_light, *rest, "assert 'django' not in sys.modules"])
    frame = grid_study(pairs_each=12, claims=1)[0].assign(kpi="persuasiveness", excluded=0)
    frame.astype({"left_chosen": int}).to_csv(tmp_path / "judgments.csv", index=False)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "leaders.pdf").read_bytes().startswith(b"%PDF")
    assert [name for name in analysis.__all__ if name not in page] == []


def test_the_package_and_its_light_modules_load_no_numpy():
    modules = (
        "analysis.design.planning, analysis.presentation.methods, "
        "analysis.design.adaptive.fixed_share"
    )
    code = f"import sys, {modules}; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"numpy" not in result.stdout.split()
