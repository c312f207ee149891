"""The effects section: which technique and style work."""

from itertools import repeat

import numpy as np
import pandas as pd
from scipy import special

from analysis.document import Figure, Section, Table
from analysis.inference.resampling import FOLDS
from analysis.phrases import chance, count, listed, number, three_places
from analysis.ranking.effects.leaders import SURE
from analysis.ranking.effects.tables import effects
from analysis.ranking.winners import effects_winners
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.rendering.heat_map import heat_map
from analysis.sections.parts import (
    BEING_BEST,
    COMBINATION,
    KPI,
    Labels,
    Written,
    component_field,
    empty_section,
    low_and_high,
)
from analysis.sections.spec import SectionSpec

_TITLE = "Which technique and style work"
_DRAWN = 6
_LEADERS_LISTED = 3
_PARAGRAPHS = (
    "The effects model takes a text's strength as the sum of its technique, its style, their "
    "interaction and a term of its own, and allows for a habit of choosing one side. An effect is "
    "in log odds against the average combination: 0.4 wins about 60 choices in 100, and 1 about "
    "73. Effects are pulled towards 0 as far as the data leave them in doubt, which guards against "
    "a lucky winner.",
    "The intervals treat judgments as independent, and describe these annotators and claims.",
)
_ESTIMATE = (
    t.decimal("Effect (chance 0)", "effect", 2),
    *low_and_high(),
    *BEING_BEST,
    t.whole("Texts", "n_texts"),
    t.whole("Judgments", "n_pairs"),
)
_MODELS = {"effects": "Effects model", "bradley_terry": "Plain Bradley-Terry"}
_METHODS = (
    "We modelled each choice as logistic in the difference of the texts' strengths plus a "
    "position term. A strength was the sum of terms for the text and, where they varied, "
    "its technique, its style and their interaction, each with a zero-mean normal prior "
    "of estimated scale; 95% intervals and probabilities of being best come from a normal "
    "approximation to the posterior."
)


def write(
    rows: pd.DataFrame,
    mains: pd.DataFrame,
    scales: pd.DataFrame,
    prediction: pd.DataFrame,
    labels: Labels,
) -> Written:
    if rows.empty:
        return empty_section(
            "effects", _TITLE, "This needs judged texts that differ in technique or style."
        )
    rows = labels.with_combinations(rows)
    panels = dict(labels.panels(rows))
    limit = rows["effect"].abs().max()
    figures = [_leaders(panels)]
    figures += [_grid(title, own, mains, labels, limit) for title, own in panels.items()]
    leading = rows.groupby(["kpi", "component"], sort=False).head(_LEADERS_LISTED)
    fields = KPI, *component_field(rows), COMBINATION, *_ESTIMATE
    tables = [
        t.frame_table("Leading combinations", leading, *fields),
        t.frame_table("All combinations", rows, *fields, collapsed=True),
        *_details(mains, scales, prediction, labels),
    ]
    section = Section("effects", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables))
    findings = tuple(_finding(title, own) for title, own in panels.items())
    winners = effects_winners(rows)
    return Written(section, findings, _certainty(rows, winners), _advice(winners, len(panels)))


def _finding(title: str, rows: pd.DataFrame) -> str:
    if rows["component"].max() > 1:
        return (
            f"{title}: no combination can be named, because the techniques or styles fall into "
            "groups that were never compared."
        )
    first = rows.iloc[0]
    if first["low"] <= 0:
        return (
            f"{title}: {first['combination']} is in front, but not clearly above the average "
            f"combination (effect {number(first['effect'])}, 95% interval {number(first['low'])} "
            f"to {number(first['high'])})."
        )
    share, low, high = map(chance, special.expit(first[["effect", "low", "high"]].astype(float)))
    return (
        f"{title}: {first['combination']} leads. A typical text of that kind beats an average one "
        f"{share} of the time (95% interval {low} to {high}; chance is 50%)."
    )


def _certainty(rows: pd.DataFrame, winners: pd.DataFrame) -> tuple[str, ...]:
    clear, open_ = [], []
    for _, winner in winners.iterrows():
        p_best = np.sort(rows.loc[rows["kpi"] == winner["kpi"], "p_best"])[::-1]
        odds = f"{chance(winner['p_best'])} for {winner['kpi_name']}"
        # Of two combinations, one reaches that probability before its interval leaves 0.
        if winner["p_best"] >= SURE and winner["low"] > 0:
            clear.append(f"{odds} (chance is 1 in {len(p_best)})")
        else:
            running = max(2, int(np.searchsorted(p_best.cumsum(), SURE)) + 1)
            open_.append(
                f"{odds} ({running} of {len(p_best)} combinations are still in the running)"
            )
    openings = (
        ("The leading combination is clear: its probability of being best is", clear),
        (
            "The data cannot tell the leaders apart. The first is best with probability",
            open_,
        ),
    )
    return tuple(f"{opening} {listed(odds)}." for opening, odds in openings if odds)


def _advice(winners: pd.DataFrame, n_kpis: int) -> tuple[str, ...]:
    advice = []
    if not (good := winners[winners["low"] > 0]).empty:
        which = "" if len(good) == n_kpis else f" for {listed(list(good['kpi_name']))}"
        advice.append(
            f"Start refinement from the leading combination{which or 's' * (n_kpis > 1)}."
        )
        if (good["p_best"] < SURE).any():
            advice.append(
                "Before calling one the best, judge more pairs among the leaders, as adaptive "
                "allocation for the best few does."
            )
    if len(good) < len(winners):
        unclear = listed(list(winners.loc[winners["low"] <= 0, "kpi_name"]))
        advice.append(f"Collect more judgments before choosing a combination for {unclear}.")
    if unlinked := n_kpis - len(winners):
        advice.append(
            f"For {count(unlinked, 'KPI')}, add pairs that compare the separate groups of "
            "techniques and styles."
        )
    return (" ".join(advice),)


def _leaders(panels: dict[str, pd.DataFrame]) -> Figure:
    estimates = {}
    for title, rows in panels.items():
        top = rows[rows["component"] == 1].head(_DRAWN)
        marks = top["combination"], top["effect"], repeat(0.0), top["low"], top["high"]
        estimates[title] = list(map(Estimate, *marks))
    svg = dot_plot(
        estimates, measure="Effect", rows="Combination", baseline="Average", stacked=True
    )
    caption = f"The leading combinations, up to {_DRAWN}, with 95% intervals."
    if any(rows["component"].max() > 1 for rows in panels.values()):
        caption += " Only the largest group that can be compared is drawn."
    return Figure(svg, caption)


def _grid(
    title: str, rows: pd.DataFrame, mains: pd.DataFrame, labels: Labels, limit: float
) -> Figure:
    own = mains[mains["kpi"] == rows["kpi"].iloc[0]]
    linked = rows["component"].max() == 1
    grid = rows[rows["component"] == 1].pivot(index="technique", columns="style", values="effect")
    for factor in ("technique", "style"):
        place = {key: i for i, key in enumerate(own.loc[own["factor"] == factor, "level"])}
        keys = sorted(grid.index, key=lambda key: place.get(key, 0))
        grid = grid.loc[keys].set_axis([labels.level(factor, key) for key in keys]).T
    caption = f"{title}: the effect of each technique (rows) and style (columns), the best first. "
    caption += "The leader is outlined." if linked else "Only the largest linked group is drawn."
    if grid.isna().any(axis=None):
        caption += " Grey cells have no judged text."
    return Figure(heat_map(grid, title=title, measure="Effect", limit=limit, mark=linked), caption)


def _details(
    mains: pd.DataFrame, scales: pd.DataFrame, prediction: pd.DataFrame, labels: Labels
) -> list[Table]:
    mains = labels.arranged(mains)
    mains["name"] = list(map(labels.level, mains["factor"], mains["level"]))
    names = t.text("Factor", "factor"), *component_field(mains), t.text("Name", "name")
    spread = t.text("Term", "term"), t.decimal("SD", "sd", 2)
    tables = [
        t.frame_table(
            "Techniques and styles on their own", mains, KPI, *names, *_ESTIMATE, collapsed=True
        ),
        t.frame_table(
            "How much each term varies", labels.arranged(scales), KPI, *spread, collapsed=True
        ),
    ]
    if not prediction.empty:
        tables.append(
            t.frame_table(
                f"Prediction of unseen choices ({FOLDS}-fold; lower is better)",
                labels.arranged(prediction.assign(model=prediction["model"].map(_MODELS))),
                KPI,
                t.text("Model", "model"),
                t.decimal("Log loss", "log_loss", 3),
                *low_and_high(three_places),
                t.decimal("Chance", "chance_log_loss", 3),
            )
        )
    return tables


SECTION = SectionSpec(
    "effects",
    compute=lambda study: effects(study.fits(), seed=study.settings.seed),
    write=lambda report, labels: write(
        report.tables["effects"],
        report.tables["main_effects"],
        report.tables["effect_scales"],
        report.tables["prediction"],
        labels,
    ),
    other_tables=("main_effects", "effect_scales", "prediction"),
    suits=lambda study: max(study.extent.techniques, study.extent.styles) > 1,
    slow=True,
    order=10,
    progress="Estimating the effects of technique and style",
    # The texts' strengths come from the same model.
    methods={"effects": _METHODS, "strengths": _METHODS},
)
