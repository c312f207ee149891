"""What the validation section says of its rows, which have their KPI's name."""

from collections.abc import Iterator

import pandas as pd

from analysis.conventions import FEWEST_UNITS, SIGNIFICANCE
from analysis.document import Answer, Figure
from analysis.inference.verdicts import (
    ABOVE,
    BELOW,
    UNDECIDED,
    scope_sentence,
    verdict_sentence,
)
from analysis.phrases import count, counted_share, listed, percent, these
from analysis.rendering.figures import Estimate, dot_plot

NO_ACCURACY = "No judged pair has a text expected to win, so there is no accuracy to report."
_HEADLINES = {
    ABOVE: "texts expected to win did win",
    BELOW: "texts expected to win lost",
}
_UNITS = ("claim", "annotator")


def accuracy_findings(scored: pd.DataFrame) -> list[str]:
    """Where a KPI has two rows, each names its type of pair."""
    if scored.empty:
        return [NO_ACCURACY]
    named = scored["kpi_name"] + ", " + scored["pair_type"].replace("high", "high-difference")
    names = (named + " pairs").where(scored["kpi"].duplicated(keep=False), scored["kpi_name"])
    rows = scored.assign(kpi_name=names).iterrows()
    return [accuracy_finding(row) for _, row in rows]


def accuracy_finding(row: pd.Series) -> str:
    low, high, unit = _quoted_interval(row)
    return (
        f"{row['kpi_name']}: the text expected to win was chosen in {percent(row['accuracy'])} of "
        f"{count(row['n'], 'judgment')}"
        + (f" (95% interval {low:.1%} to {high:.1%}, clustered by {unit})" if pd.notna(low) else "")
        + f".{_ties(row)} {_certainty(row)}"
    )


def answer(row: pd.Series, by_annotator: pd.DataFrame) -> Answer:
    if not row["n"]:
        return Answer(row["kpi_name"], NO_ACCURACY)
    finding = (
        f"{_headline(row)}: they were chosen in {counted_share(row['accuracy'])} of "
        f"{count(row['n'], 'judgment')}.{_ties(row)}"
    )
    if row["ties"] == row["n"]:
        finding = f"{_headline(row)}: every judgment was a tie."
    own = (by_annotator["kpi"] == row["kpi"]) & (by_annotator["pair_type"] == row["pair_type"])
    cautions = tuple(_cautions(row, by_annotator.loc[own, "accuracy"]))
    return Answer(row["kpi_name"], finding, _certainty(row), _figure(row), cautions=cautions)


def side_findings(low: pd.DataFrame) -> list[str]:
    too_few, biased = low["n_pairs"] < FEWEST_UNITS, low["verdict"] != UNDECIDED
    verdicts = {
        f"suggest a bias towards one side (p < {SIGNIFICANCE})": biased,
        "show no clear bias towards one side": ~biased & ~too_few,
        "are too few to test for a bias towards one side": too_few,
    }
    return [
        f"Low-difference pairs {verdict}: {', '.join(low.loc[applies, 'kpi_name'])}."
        for verdict, applies in verdicts.items()
        if applies.any()
    ]


def advice(scored: pd.DataFrame) -> tuple[str, ...]:
    gain, loss = scored["verdict"] == ABOVE, scored["verdict"] == BELOW
    claims, people = (gain & ~(scored[f"{unit}_p"] < SIGNIFICANCE) for unit in _UNITS)
    too_few = scored["n_pairs"] < FEWEST_UNITS
    unclear = ~gain & ~loss & ~too_few
    again = ", and another round of refinement may widen the gap" if scored["refined"].all() else ""
    steps = {
        "Quote the accuracy for {} with its interval, and say whose judgments it describes.": gain,
        "Claim no gain for {} beyond the claims and the annotators of this study.": claims & people,
        "Claim no gain for {} beyond the claims that were tested.": claims & ~people,
        "Claim no gain for {} beyond the annotators who were asked.": people & ~claims,
        "Claim no gain for {}: these annotators preferred the other texts.": loss,
        "Claim no gain for {} yet. Have more pairs judged, as by adding claims.": too_few,
        "Claim no gain for {}. More claims would narrow the interval{again}.": unclear,
    }
    return tuple(
        step.format(listed(list(scored.loc[applies, "kpi_name"])), again=again)
        for step, applies in steps.items()
        if applies.any()
    )


def trust(by_annotator: pd.DataFrame) -> str:
    if by_annotator.empty:
        return ""
    margins = ((2 * by_annotator["accuracy"] - 1) * by_annotator["n"]).round()
    margins = margins.groupby(by_annotator["annotator"]).sum()
    if len(margins) == 1:
        return "One annotator judged these pairs, so agreement cannot be checked."
    return (
        f"{(margins > 0).sum():,} of {count(len(margins), 'annotator')} mostly chose the texts "
        "expected to win."
    )


def _ties(row: pd.Series) -> str:
    return f" That includes {count(row['ties'], 'tie')}, each as half." if row["ties"] else ""


def _headline(row: pd.Series) -> str:
    """Its limits come first, so that it cannot be quoted as a general result."""
    if row["verdict"] == UNDECIDED:
        return "No clear result for the texts expected to win"
    given = [
        these(row[f"n_{unit}s"], unit) for unit in _UNITS if not row[f"{unit}_p"] < SIGNIFICANCE
    ]
    start = f"For {listed(given)}, the" if given else "The"
    return f"{start} {_HEADLINES[row['verdict']]}"


def _quoted_interval(row: pd.Series) -> tuple[float, float, str]:
    """That of the widest statement that is made."""
    if row["verdict"] != UNDECIDED and row["claim_p"] < SIGNIFICANCE:
        return row["clustered_low"], row["clustered_high"], "claim"
    return row["pair_low"], row["pair_high"], "pair"


def _certainty(row: pd.Series) -> str:
    verdict = verdict_sentence(row["verdict"], row["n_pairs"])
    if row["verdict"] == UNDECIDED:
        return verdict
    scope = scope_sentence(row["n_claims"], row["claim_p"], row["n_annotators"], row["annotator_p"])
    return f"{verdict} {scope}"


def _cautions(row: pd.Series, accuracies: pd.Series) -> Iterator[str]:
    if row["verdict"] == UNDECIDED:
        return
    if pd.isna(row["kappa"]):
        yield "The expected winner was always on one side, so this may be a habit of side."
    leanings = (accuracies - 0.5) * (row["accuracy"] - 0.5)
    if (against := (leanings < 0).sum()) >= (leanings > 0).sum():
        yield f"{against:,} of {count(len(accuracies), 'annotator')} mostly chose the other way."


def _figure(row: pd.Series) -> Figure:
    intervals = {"This claim": ("pair_low", "pair_high")}
    if row["n_claims"] > 1:
        intervals = {
            "These claims": ("pair_low", "pair_high"),
            "Claims in general": ("clustered_low", "clustered_high"),
        }
    estimates = [
        Estimate(name, row["accuracy"], 0.5, row[low], row[high])
        for name, (low, high) in intervals.items()
    ]
    svg = dot_plot(
        {row["kpi_name"]: estimates},
        measure="Share choosing the expected winner",
        rows="Scope",
        limits=(0, 1),
        compact=True,
    )
    return Figure(svg, "With 95% intervals, beside chance.")
