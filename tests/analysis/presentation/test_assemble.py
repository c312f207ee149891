import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy.special import expit

from analysis.report import SECTIONS, build_report
from tests.analysis.simulated import choices, high_pairs, labelled, low_pairs, study

AWKWARD_STUDIES = {
    "empty": (pd.DataFrame(), "no findings"),
    "all excluded": (choices("a>b", excluded=True), "no findings"),
    "one choice": (choices("a>b"), "uninformative"),
    "one annotator": (study(6, 1, 12)[0], "cannot be measured"),
    "always left": (study(8, 2, 8)[0].assign(left_chosen=True), "in 0 of 2 conditions"),
    "unconnected": (choices("a>b", "c<d"), "no overall leader"),
    "unbeaten": (choices(*["a>b"] * 40), "one text stands clear"),
    "only adaptive": (choices("a>b", pair_type="adaptive"), "provisional"),
    "crowd": (study(30, 35, 5)[0], "random halves"),
    "no gold": (choices("a>b", pair_type="high"), "no accuracy to report"),
    "only unchanged prompts": (
        choices("a>b", pair_type="high", gold="a", note="unchanged prompt"),
        "no accuracy to report",
    ),
    "one high pair": (high_pairs([[1, 0], [0, 0]]), "cannot tell"),
    "one low pair": (low_pairs([True]), "too few to test"),
    "two annotators, three pairs": (study(6, 2, 3)[0], "uninformative"),
    "no side bias": (low_pairs([True, False] * 3), "no clear bias"),
    "side bias": (low_pairs([True] * 12), "suggest a bias towards one side"),
    "unbeaten combination": (
        labelled(choices(*["Ax>By", "Ay>Bx", "Bx<Ax"] * 4)),
        "cannot tell the leaders apart",
    ),
    "unconnected techniques": (labelled(choices("Ax>By", "Cx>Dy")), "no combination can be named"),
    "techniques alone": (
        labelled(choices("Ax>Bx", "Bx>Ax", "Bx<Ax")).assign(left_style="", right_style=""),
        "A is in front, but not clearly above the average",
    ),
}
TEXT = "{http://www.w3.org/2000/svg}text"
DRAWN = ("no combination can be named",)
BLANK = b'<svg viewBox="0 0 1 1"/>'


@pytest.mark.parametrize(("frame", "finding"), AWKWARD_STUDIES.values(), ids=AWKWARD_STUDIES)
def test_awkward_studies_give_figures_or_a_reason(frame, finding, monkeypatch):
    if finding not in DRAWN:
        # Laying a figure out is slow. The others still get as far as placing every mark.
        monkeypatch.setattr(
            "matplotlib.figure.Figure.savefig", lambda _, file, **__: file.write(BLANK)
        )
    document = build_report(frame, SECTIONS).to_document({}, {})
    assert finding in " ".join(document.summary)
    assert sorted(section.key for section in document.sections) == sorted(SECTIONS)
    assert document.advice
    assert not re.search(r"\b(nan|inf|None)\b", repr(document).replace("figure=None", ""))
    for section in document.sections:
        for table in section.tables:
            assert {len(row) for row in table.rows} == {len(table.columns)}


def test_the_summary_is_computed_from_the_data(undrawn):
    report = build_report(study(15, 3, 30, sd=3)[0], ["consistency", "concordance"])
    scope, consistency, concordance = report.to_document({}, {}).summary
    rows = report.consistency
    assert "90 judgments by 3 annotators on 1 claim" in scope
    assert f"r = {rows['r'].mean():.2f}, against {rows['chance_r'].mean():.2f}" in consistency
    assert f"in {(rows['p'] < 0.05).sum()} of 3 conditions" in consistency
    assert f"W = {report.concordance['w'].item():.2f}, against 0.33" in concordance


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        ([[9, 1], [1, 9]], "90.0% of 20 judgments .* is above"),
        ([[1, 9], [9, 1]], "10.0% of 20 judgments .* is below"),
        ([[2, 0], [0, 2]], "100.0% of 4 judgments .* cannot tell"),
    ],
)
def test_validation_claims_no_more_than_the_exact_test_shows(table, verdict, undrawn):
    summary = build_report(high_pairs(table)).to_document({"k": "Reach"}, {}).summary
    assert re.match(f"Reach: .*{verdict}", summary[1])
    assert "clustered by pair" in summary[1]


@pytest.mark.parametrize(
    ("n_good", "scope", "kind"),
    [(2, "describes these 3 claims", "pair"), (12, "holds across claims", "clustered")],
)
def test_validation_quotes_the_interval_of_what_it_claims(n_good, scope, kind, undrawn):
    tables = [[[10, 0], [0, 10]]] * n_good + [[[4, 6], [6, 4]]]
    report = build_report(pd.concat(high_pairs(t, claim=str(i)) for i, t in enumerate(tables)))
    row, document = report.validation.iloc[0], report.to_document({}, {})
    assert row["p"] < 0.001
    assert scope in document.summary[1]
    assert f"{row[f'{kind}_low']:.1%} to {row[f'{kind}_high']:.1%}" in document.summary[1]
    assert "clustered by pair" in document.sections[0].figures[0].caption


def test_tables_use_the_kpis_names_and_order_and_each_claims_own_wording(undrawn):
    frame = pd.concat(choices("1>2", claim=c, kpi=k) for c in ("10", "2") for k in "abz")
    wording = {("2", "1"): "First <b>", ("10", "1"): "Second"}
    report = build_report(frame, ["rankings"])
    leaders, details = report.to_document({"z": "Zeal", "a": "Awe"}, wording).sections[0].tables
    assert [row[:4] for row in leaders.rows] == [
        (claim, kpi, "1", wording[claim, "1"])
        for claim in ("2", "10")
        for kpi in ("Zeal", "Awe", "b")
    ]
    assert not leaders.collapsed
    assert (details.collapsed, len(details.rows)) == (True, 12)


def test_the_opening_names_the_leader_its_odds_and_the_next_step():
    upsets = "Ax<Ay", "Bx>Ax", "By>Ax", "Bx>Ay", "Bx>By", "By<Ay"
    frame = pd.concat(
        labelled(
            choices(
                *["Ax>Ay", "Bx<Ax", "Ax>By", "Ay>Bx", "By>Bx", "Ay<By"] * 8, *upsets, claim=claim
            )
        )
        for claim in "123456"
    )
    report = build_report(frame, ["effects"])
    document = report.to_document({"k": "Reach"}, {}, {"A": "Analogy"}, {"x": "Dry"})
    (_, found), (_, sure), (heading, advice) = document.opening()
    assert "Reach: Analogy + Dry leads. For a typical annotator, a typical text" in found[1]
    assert f"{expit(report.effects['effect'].iloc[0]):.0%} of the time" in found[1]
    assert sure[0].startswith("The leading combination is clear")
    assert (heading, *advice) == (
        "What to do next",
        "Start refinement from the leading combination.",
    )

    cells = {
        text.text: text
        for text in ElementTree.fromstring(document.sections[0].figures[1].svg).iter(TEXT)
    }
    best, worst = (cells[f"{effect:.2f}"] for effect in report.effects["effect"].iloc[[0, -1]])
    # Ax lies in Analogy's row, and shares Dry's column with Bx, which lost everything.
    assert float(best.get("y")) == pytest.approx(float(cells["Analogy"].get("y")), abs=2)
    assert best.get("x") == worst.get("x")
    assert float(worst.get("y")) == pytest.approx(float(cells["B"].get("y")), abs=2)


def opening(report):
    return " ".join(report.to_document().summary)


def test_a_leader_that_may_be_far_ahead_is_not_called_close(undrawn):
    report = build_report(choices(*["a>b", "b<a"] * 7, *["a<b", "b>a"] * 3), ["strengths"])
    first = report.strengths.iloc[0]
    assert first["p_best"] < 0.95 < first["p_near_best"]
    assert first["high"] > 0.5
    assert "no other text is likely to beat it by much" in opening(report)


def test_a_leader_is_not_clear_while_its_interval_holds_zero(undrawn):
    results = [["Bx>Ax", "Ax<Bx"][i % 2] if i < 8 else ["Bx<Ax", "Ax>Bx"][i % 2] for i in range(30)]
    frame = labelled(choices(*results)).assign(claim=[str(i % 6) for i in range(30)])
    report = build_report(frame, ["effects"])
    assert report.effects.iloc[0]["p_best"] > 0.95
    assert "not clearly above" in opening(report)
    assert "is clear" not in opening(report)


def test_split_halves_stay_in_the_opening_where_w_covers_only_the_anchors(undrawn):
    own = study(40, 12, 15)[0]
    anchors = [f"{n}{'><'[n % 2]}{n + 5}" for n in range(5)]
    shared = [choices(*anchors, annotator=name) for name in own["annotator"].unique()]
    report = build_report(pd.concat([own, *shared]), ["concordance", "split_half"])
    assert report.concordance["w"].notna().all()
    assert "random halves" in opening(report)
