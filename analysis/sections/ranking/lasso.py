"""The section on the paper's LASSO."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.inference.resampling import FOLDS
from analysis.phrases import count, counted_share, listed
from analysis.ranking.lasso import STABLE, lasso
from analysis.ranking.winners import lasso_winners
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import COMBINATION, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "The paper's LASSO"
_DRAWN = 5
_FIELDS = (
    KPI,
    COMBINATION,
    t.decimal("Coefficient", "coefficient", 3),
    t.share("Stability", "stability"),
    t.share("Chance", "chance_stability"),
    t.whole("Pairs on the left", "n_pairs"),
    t.whole("Pairs on either side", "n_pairs_either_side"),
)


def write(rows: pd.DataFrame, models: pd.DataFrame, labels: Labels, bootstraps: int) -> Written:
    if rows.empty:
        reason = "This needs two techniques crossed with two styles, and enough judgments."
        return empty_section("lasso", _TITLE, reason)
    rows = labels.with_combinations(rows)
    comparable = rows[rows["kpi"].isin(models.loc[models["linked"], "kpi"])]
    winners = lasso_winners(comparable)
    paragraphs = (
        "Kronfeld et al. (2026) regress the choice of the left text on separate left and right "
        f"terms, with an L1 penalty set by {FOLDS}-fold cross-validation, and name the largest "
        "positive left interaction the winner. It is given so that results compare.",
        "An interaction is only what a combination adds to its technique and style, so the winner "
        "need not be a strong combination. It also depends on the sides shown, and on the "
        "reference technique and style, which cannot win.",
        f"Stability is the share of {count(bootstraps, 'bootstrap sample')} of the pairs in which "
        f"a combination wins. Under {STABLE:.0%} is called unstable.",
    )
    models = labels.arranged(models)
    references = models["reference_technique"], models["reference_style"]
    tables = (
        *([t.frame_table("Winners", winners, *_FIELDS)] if len(winners) else []),
        t.frame_table("All left interactions", rows, *_FIELDS, collapsed=True),
        t.frame_table(
            "The fitted regressions",
            models.assign(reference=list(map(labels.combination, *references))),
            KPI,
            t.whole("Judgments", "n"),
            t.whole("Columns", "n_columns"),
            t.whole("Kept", "n_selected"),
            t.decimal("Penalty", "penalty", 4),
            t.decimal("Held-out log loss", "log_loss", 3),
            t.decimal("Chance", "chance_log_loss", 3),
            t.text("Reference", "reference"),
            collapsed=True,
        ),
    )
    figures = (_figure(comparable, labels),) if len(winners) else ()
    findings = [_finding(winner) for _, winner in winners.iterrows()]
    without = models[~models["kpi"].isin(winners["kpi"])]
    for linked, own in without.groupby("linked"):
        reason = "" if linked else ": some techniques or styles were never compared with the others"
        findings.append(f"The LASSO names no winner for {listed(list(own['kpi_name']))}{reason}.")
    section = Section("lasso", _TITLE, paragraphs, figures, tables, tuple(findings))
    return Written(section, certainty=_certainty(winners) or tuple(findings))


def _finding(winner: pd.Series) -> str:
    return (
        f"{winner['kpi_name']}: the winner is {winner['combination']}, which stood on the left in "
        f"{count(winner['n_pairs'], 'pair')}. It is {'un' * (winner['stability'] < STABLE)}stable, "
        f"coming first in {counted_share(winner['stability'])} of bootstrap samples."
    )


def _certainty(winners: pd.DataFrame) -> tuple[str, ...]:
    sentences = []
    for verdict, rows in winners.groupby(winners["stability"] < STABLE):
        shares = [
            f"{counted_share(row['stability'])} for {row['kpi_name']} ({row['combination']}, on "
            f"{count(row['n_pairs'], 'pair')})"
            for _, row in rows.iterrows()
        ]
        subject = "winners are" if len(rows) > 1 else "winner is"
        sentences.append(
            f"By the paper's LASSO, the {subject} {'un' * bool(verdict)}stable. The share of "
            f"bootstrap samples won is {listed(shares)}."
        )
    return tuple(sentences)


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {}
    for title, own in labels.panels(rows[rows["coefficient"] > 0]):
        top = own.head(_DRAWN)
        marks = top["combination"], top["stability"], top["chance_stability"]
        panels[title] = list(map(Estimate, *marks))
    measure = "Share of bootstrap samples won"
    svg = dot_plot(panels, measure=measure, rows="Combination", limits=(0, 1), stacked=True)
    return Figure(svg, "The largest positive left interactions, in order, and how often each wins.")


def _methods(report: ReportData) -> str:
    return (
        "Following Kronfeld et al. (2026), we fitted an L1-penalised logistic regression on left "
        "and right technique, style and interaction terms, with the penalty set by "
        f"{FOLDS}-fold cross-validation, and measured its winner's stability over "
        f"{count(report.settings.bootstraps, 'bootstrap sample')}."
    ) + " It left out the ties." * bool(report.extent.ties)


SECTION = SectionSpec(
    "lasso",
    compute=lambda study: lasso(
        study.judgments, seed=study.settings.seed, bootstraps=study.settings.bootstraps
    ),
    write=lambda report, labels: write(
        report.tables["lasso"], report.tables["lasso_model"], labels, report.settings.bootstraps
    ),
    other_tables=("lasso_model",),
    suits=lambda study: (
        study.about_techniques and min(study.extent.techniques, study.extent.styles) > 1
    ),
    slow=True,
    tab="paper",
    order=20,
    progress="Fitting the paper's LASSO to bootstrap samples",
    methods={"lasso": _methods},
)
