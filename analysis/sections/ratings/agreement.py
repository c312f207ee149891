"""The section on how far annotators' ratings agree."""

import math

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count, listed, number
from analysis.ratings.agreement import rating_agreement
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import KPI, Labels, Written, low_and_high
from analysis.sections.spec import SectionSpec

_TITLE = "Agreement"
# Krippendorff's least for drawing even tentative conclusions from one annotator's ratings.
_TENTATIVE = 0.667
_PARAGRAPHS = (
    "Krippendorff's ordinal alpha and the intraclass correlation (ICC) are 1 if annotators give "
    "each text the same rating, and 0 if they agree no more than chance. Both count it against "
    "them if one is more generous throughout. Consistency is the ICC without that. Only texts "
    "with two or more ratings enter, and the intervals are for other texts with these annotators. "
    "Where those are few, other people could agree much more or less.",
    "Those figures are for one rating. The ICC of means is for a text's raw mean over the usual "
    "number of ratings. Where people's views differ, agreement can be low while the means of "
    "conditions are still precise: their intervals allow for it.",
)


def write(report: ReportData, labels: Labels) -> Written:
    panels = {title: rows.iloc[0] for title, rows in labels.panels(report.tables[SECTION.key])}
    known = {title: row for title, row in panels.items() if not math.isnan(row["alpha"])}
    if not known:
        why = "too few texts were rated twice"
        if any(row["n_texts"] > 1 for row in panels.values()):
            why = "all ratings of shared texts are the same"
        trust = f"Agreement is not known: {why}."
        return Written(Section(SECTION.key, _TITLE, (trust,), empty=True), trust=trust)
    fields = (
        *(KPI, t.decimal("Alpha", "alpha", 2), *_interval("Alpha", "alpha_")),
        *(t.decimal("ICC", "icc", 2), *_interval("ICC", "icc_")),
        *(
            t.decimal("Consistency", "icc_consistency", 2),
            t.decimal("ICC of means", "icc_of_means", 2),
        ),
        *(t.decimal("Ratings a text", "ratings_per_text"), t.whole("Texts", "n_texts")),
    )
    section = Section(
        SECTION.key,
        _TITLE,
        _PARAGRAPHS,
        (_figure(known),),
        (
            t.frame_table(
                "Agreement of ratings", labels.arranged(report.tables[SECTION.key]), *fields
            ),
        ),
        tuple(f"{title}: {_finding(row)}" for title, row in known.items()),
    )
    low = [title for title, row in known.items() if row["icc_of_means"] < _TENTATIVE]
    advice = f"For {listed(low)}, collect more ratings of each text before ranking single texts."
    return Written(section, advice=(advice,) * bool(low), trust=_trust(known))


def _interval(name: str, prefix: str) -> list[t.KeyField]:
    return [
        t.KeyField(f"{name} {f.title}", f.source, f.as_text) for f in low_and_high(prefix=prefix)
    ]


def _finding(row: pd.Series) -> str:
    low, high = number(row["alpha_low"]), number(row["alpha_high"])
    interval = "" if math.isnan(row["alpha_low"]) else f" (95% interval {low} to {high})"
    return (
        f"Alpha is {number(row['alpha'])}{interval} and the ICC {number(row['icc'])}, on "
        f"{count(row['n_texts'], 'text')} with several ratings."
    )


def _trust(known: dict[str, pd.Series]) -> str:
    alphas = sorted(row["alpha"] for row in known.values())
    least, most = number(alphas[0]), number(alphas[-1])
    figures = f"alpha {least}" if least == most else f"alpha {least} to {most}, by KPI"
    if all(math.isnan(row["alpha_low"]) for row in known.values()):
        if alphas[0] == 1:
            return f"Annotators gave the same rating wherever they shared a text ({figures})."
        return f"The shared texts are too few or too alike to judge agreement ({figures})."
    # An annotator who is generous throughout lowers alpha, so that it errs on the safe side.
    sure = [title for title, row in known.items() if row["alpha_low"] > 0 or row["alpha"] == 1]
    if not sure:
        return f"Annotators do not clearly agree beyond chance ({figures})."
    where = f" on {listed(sure)} only" * (len(sure) < len(known))
    return f"Annotators agree beyond chance{where} ({figures})."


def _figure(known: dict[str, pd.Series]) -> Figure:
    panels = {
        name: [
            Estimate(title, row[key], 0, row[f"{key}_low"], row[f"{key}_high"])
            for title, row in known.items()
        ]
        for name, key in (("Ordinal alpha", "alpha"), ("ICC", "icc"))
    }
    lowest = pd.Series([(e.value, e.low) for each in panels.values() for e in each]).explode().min()
    svg = dot_plot(panels, measure="Agreement", rows="KPI", limits=(min(0, lowest), 1))
    return Figure(svg, "Agreement of single ratings. Bars are 95% intervals.")


def _methods(report: ReportData) -> str:
    return (
        "On texts with several ratings, we measured agreement by Krippendorff's ordinal alpha and "
        "by the intraclass correlation for absolute agreement of single ratings, ICC(2,1), from "
        "variance components by Henderson's method I. Their intervals came from a jackknife over "
        "texts."
    ) * bool(report.tables[SECTION.key]["alpha"].notna().any())


SECTION = SectionSpec(
    "rating_agreement",
    lambda study: rating_agreement(study.rows),
    write,
    tab="reliability",
    order=70,
    progress="Measuring agreement",
    noun="agreement",
    methods={"rating_agreement": _methods},
)
