"""The section on leaving each annotator out."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count, listed, number, three_places, yes_no
from analysis.ranking.influence import RANDOM_DROPS, REFIT_SHARE, influence
from analysis.rendering import tabulating as t
from analysis.rendering.figures import MAX_LABELLED_ROWS, Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Leaving each annotator out"
_PARAGRAPHS = (
    "The effects model is fitted again without each annotator, and compared with the full fit. Rho "
    "is Spearman's correlation: for texts, the mean over claims, in each claim's largest linked "
    f"group. Losing any judgments moves the results, so chance is the mean of {RANDOM_DROPS} fits "
    f"without as many random judgments. For an annotator with under {REFIT_SHARE:.0%} of the "
    "judgments, one step from the full fit stands in for the refit.",
)
_WHO = (
    ANNOTATOR,
    KPI,
    t.whole("Judgments", "n"),
    t.decimal("Rho", "rho", 3),
    t.decimal("Rho by chance", "chance_rho", 3),
)


def write(rows: pd.DataFrame, on_effects: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("influence", _TITLE, "This needs at least two annotators.")
    tables = [
        t.frame_table(
            "The rankings of texts without each annotator",
            labels.arranged(rows, "annotator"),
            *_WHO,
            t.whole("Claims", "n_claims"),
            t.whole("With a new leader", "new_leaders"),
            t.decimal("By chance", "chance_new_leaders", 2),
        )
    ]
    findings, figures = [], []
    if not (known := labels.arranged(rows.dropna(subset=["rho", "chance_rho"]))).empty:
        most = known.iloc[int(known["rho"].argmin())]
        findings.append(
            f"The rankings of texts move most without annotator {most['annotator']}, on "
            f"{most['kpi_name']}: they correlate at {three_places(most['rho'])} with the full "
            f"ones, against {three_places(most['chance_rho'])} for losing as many random judgments."
        )
        figures.append(_figure(known, labels))
    if not on_effects.empty:
        findings.append(_winner_finding(labels.arranged(on_effects)))
        tables.append(
            t.frame_table(
                "The combinations without each annotator",
                labels.with_combinations(on_effects, "annotator"),
                *_WHO,
                t.decimal("Largest shift", "largest_shift", 2),
                t.decimal("Shift by chance", "chance_largest_shift", 2),
                t.text("Leader", "combination"),
                t.KeyField("Changed", "new_winner", yes_no),
                t.share("Changes by chance", "chance_new_winner"),
            )
        )
    return Written(
        Section("influence", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables), tuple(findings))
    )


def _winner_finding(rows: pd.DataFrame) -> str:
    changes = [
        f"{int(own['new_winner'].sum())} of {count(len(own), 'annotator')} for "
        f"{own['kpi_name'].iloc[0]} (chance {number(own['chance_new_winner'].sum(), 1)})"
        for _, own in rows.groupby("kpi", sort=False)
    ]
    return f"The leading combination changes on leaving out {listed(changes)}."


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {
        title: list(map(Estimate, own["annotator"], 1 - own["rho"], 1 - own["chance_rho"]))
        for title, own in labels.panels(rows)
    }
    caption = "How far the rankings of texts move without each annotator, beside chance."
    if max(map(len, panels.values())) > MAX_LABELLED_ROWS:
        caption += " Annotators are sorted by that movement and named in the table."
    largest = max(1 - rows[["rho", "chance_rho"]].to_numpy().min(), 0.001)
    svg = dot_plot(panels, measure="1 - rho", rows="Annotator", limits=(0, largest))
    return Figure(svg, caption)


def _write(report: ReportData, labels: Labels) -> Written:
    on_effects = report.tables["influence_on_effects"]
    shown = on_effects if report.about_techniques else on_effects.head(0)
    return write(report.tables["influence"], shown, labels)


SECTION = SectionSpec(
    "influence",
    compute=lambda study: influence(study.judgments, study.fits(), seed=study.settings.seed),
    write=_write,
    other_tables=("influence_on_effects",),
    suits=lambda study: study.judgments["annotator"].nunique() > 1,
    slow=True,
    tab="reliability",
    order=110,
    progress=_TITLE,
    methods={"influence": "We checked how the results move when each annotator is left out."},
)
