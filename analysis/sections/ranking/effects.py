"""The effects section: which technique and style work."""

from itertools import repeat

import pandas as pd

from analysis.document import Answer, Figure, Section, Table
from analysis.phrases import chance, count, listed, number
from analysis.ranking.effects.leaders import SURE
from analysis.ranking.effects.tables import combination_effects
from analysis.ranking.scope import scope_of_effects
from analysis.ranking.winners import contested, effects_winners
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.rendering.heat_map import heat_map
from analysis.results import Result
from analysis.sections.data import StudyData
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
from analysis.sections.ranking.leaders import (
    card_figure,
    dominance,
    in_front,
    in_the_running,
    is_level,
    level,
    model_methods,
    whom,
    win_rate,
)
from analysis.sections.ranking.prediction import SECTION as PREDICTION
from analysis.sections.ranking.prediction import loss_table
from analysis.sections.spec import SectionSpec

_TITLE = "Which technique and style work"
_DRAWN = 6
_LEADERS_LISTED = 3
_PARAGRAPHS = (
    "The effects model takes a text's strength as the sum of its technique, its style, their "
    "interaction and a term of its own. An effect is in log odds against the average combination: "
    "0.4 wins about 60 choices in 100, and 1 about 73. Effects are pulled towards 0 as far as the "
    "data leave them in doubt, which guards against a lucky winner.",
    "Each annotator has a taste of their own, and a technique or style can suit one claim better "
    "than another. An effect is that for a typical annotator and claim, and its interval allows "
    "for having asked only a few. It says nothing of people or claims unlike these.",
)
_ESTIMATE = (
    t.decimal("Effect (chance 0)", "effect", 2),
    *low_and_high(),
    *BEING_BEST,
    t.whole("Texts", "n_texts"),
    t.whole("Judgments", "n_pairs"),
)
_TERMS = {
    "technique": "Techniques",
    "style": "Styles",
    "interaction": "Their interaction",
    "text": "Texts' own terms",
    "claim_technique": "A technique from claim to claim",
    "claim_style": "A style from claim to claim",
    "annotator_technique": "Annotators' tastes for techniques",
    "annotator_style": "Annotators' tastes for styles",
    "annotator_side": "Annotators' habits of side",
    "annotator_text": "Annotators' likings for single texts",
}


def compute(study: StudyData) -> Result:
    found = combination_effects(study.fits(), seed=study.settings.seed)
    scope = scope_of_effects(study.judgments, study.fits())
    return Result({**found.tables, "effects_scope": scope}, found.warnings)


def write(
    rows: pd.DataFrame,
    mains: pd.DataFrame,
    scales: pd.DataFrame,
    prediction: pd.DataFrame | None,
    labels: Labels,
    scope: pd.DataFrame | None = None,
) -> Written:
    """A report passes no `prediction`, which has a section of its own there."""
    if rows.empty:
        return empty_section(
            "effects", _TITLE, "This needs judged texts that differ in technique or style."
        )
    rows = labels.with_combinations(rows)
    rows["contested"] = contested(rows, scope)
    panels = dict(labels.panels(rows))
    limit = rows["effect"].abs().max()
    figures = [_leaders(panels)]
    figures += [_grid(title, own, mains, labels, limit) for title, own in panels.items()]
    leading = rows.groupby(["kpi", "component"], sort=False).head(_LEADERS_LISTED)
    fields = KPI, *component_field(rows), COMBINATION, *_ESTIMATE
    tables = [
        t.frame_table("Leading combinations", leading, *fields),
        t.frame_table("All combinations", rows, *fields, collapsed=True),
        *_details(mains, scales, labels),
    ]
    if prediction is not None and not prediction.empty:
        tables.append(loss_table(prediction, labels))
    section = Section("effects", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables))

    scopes = {} if scope is None else {row["kpi"]: row for _, row in scope.iterrows()}
    winners = effects_winners(rows)
    answers = {
        (kpi := own["kpi"].iloc[0]): _answer(title, own, scopes.get(kpi), labels)
        for title, own in panels.items()
    }
    findings = tuple(
        " ".join([_finding(title, own), *answers[kpi].cautions])
        for kpi, (title, own) in zip(answers, panels.items(), strict=True)
    )
    certainty = (*_certainty(rows, winners), *_described(panels, scopes))
    return Written(section, findings, certainty, _advice(winners, len(panels)), answers)


def _answer(title: str, rows: pd.DataFrame, scope: pd.Series | None, labels: Labels) -> Answer:
    if rows["component"].max() > 1:
        certainty = "Some techniques or styles were never compared, even indirectly."
        return Answer(title, "No combination can be named.", certainty)
    first = rows.iloc[0]
    if is_level(first["effect"]):
        return Answer(title, "No clear winner.", level("combination"))
    odds = f"best with probability {chance(first['p_best'])}"
    if first["contested"] or first["low"] <= 0:
        decides = scope is not None and scope["decides"]
        finding = "No clear winner."
        certainty = in_front(first["combination"], first["low"], decides=decides)
    else:
        finding = (
            f"{first['combination']} leads, beating an average reply {win_rate(first, 'effect')}."
        )
        running = f"{in_the_running(rows['p_best'])} of {len(rows)} could be best"
        certainty = f"Clear: {odds}." if first["p_best"] >= SURE else f"Not settled: {running}."
    figure = card_figure(title, list(rows["combination"]), rows, "effect")
    if scope is None:
        return Answer(title, finding, certainty, figure)
    certainty += f" {whom(scope['n_annotators'], scope['n_claims'])}"
    return Answer(title, finding, certainty, figure, cautions=_dominance(scope, labels))


def _dominance(scope: pd.Series, labels: Labels) -> tuple[str, ...]:
    if not scope["dominant"]:
        return ()
    theirs, others = (
        labels.combination(scope[f"{whose}_technique"], scope[f"{whose}_style"])
        for whose in ("their", "others")
    )
    if theirs == others:
        return (f"{dominance(scope)}. The others put the same combination first.",)
    return (f"{dominance(scope)} and puts {theirs} first. The others put {others} first.",)


def _finding(title: str, rows: pd.DataFrame) -> str:
    if rows["component"].max() > 1:
        return (
            f"{title}: no combination can be named, because the techniques or styles fall into "
            "groups that were never compared."
        )
    first = rows.iloc[0]
    if first["contested"] or is_level(first["effect"]):
        return f"{title}: there is no clear winner."
    if first["low"] <= 0:
        return (
            f"{title}: {first['combination']} is in front, but not clearly above the average "
            f"combination (effect {number(first['effect'])}, 95% interval {number(first['low'])} "
            f"to {number(first['high'])})."
        )
    return (
        f"{title}: {first['combination']} leads. For a typical annotator, a typical text of that "
        f"kind beats an average one {win_rate(first, 'effect')}."
    )


def _certainty(rows: pd.DataFrame, winners: pd.DataFrame) -> tuple[str, ...]:
    clear, open_ = [], []
    for _, winner in winners[~winners["contested"]].iterrows():
        if is_level(winner["effect"]):
            continue
        p_best = rows.loc[rows["kpi"] == winner["kpi"], "p_best"]
        odds = f"{chance(winner['p_best'])} for {winner['kpi_name']}"
        # Of two combinations, one reaches that probability before its interval leaves 0.
        if winner["p_best"] >= SURE and winner["low"] > 0:
            clear.append(f"{odds} (chance is 1 in {len(p_best)})")
        else:
            running = in_the_running(p_best)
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


def _described(panels: dict[str, pd.DataFrame], scopes: dict[str, pd.Series]) -> list[str]:
    """Whom the findings describe: once, or for each KPI where that differs."""
    found = {title: scopes[own["kpi"].iloc[0]] for title, own in panels.items()} if scopes else {}
    said = {title: whom(row["n_annotators"], row["n_claims"]) for title, row in found.items()}
    if len(distinct := set(said.values())) < 2:
        return list(distinct)
    return [f"{title}: {sentence}" for title, sentence in said.items()]


def _advice(winners: pd.DataFrame, n_kpis: int) -> tuple[str, ...]:
    advice, above = [], (winners["low"] > 0) & ~winners["contested"]
    if not (good := winners[above]).empty:
        which = "" if len(good) == n_kpis else f" for {listed(list(good['kpi_name']))}"
        advice.append(
            f"Start refinement from the leading combination{which or 's' * (n_kpis > 1)}."
        )
        if (good["p_best"] < SURE).any():
            advice.append("Before calling one the best, have more annotators judge the leaders.")
    if len(good) < len(winners):
        unclear = listed(list(winners.loc[~above, "kpi_name"]))
        advice.append(f"Ask more annotators before choosing a combination for {unclear}.")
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


def _details(mains: pd.DataFrame, scales: pd.DataFrame, labels: Labels) -> list[Table]:
    mains = labels.arranged(mains)
    mains["name"] = list(map(labels.level, mains["factor"], mains["level"]))
    names = t.text("Factor", "factor"), *component_field(mains), t.text("Name", "name")
    spread = t.text("Term", "term"), t.decimal("SD", "sd", 2)
    scales = scales.assign(term=[_TERMS.get(term, term) for term in scales["term"]])
    return [
        t.frame_table(
            "Techniques and styles on their own", mains, KPI, *names, *_ESTIMATE, collapsed=True
        ),
        t.frame_table(
            "How much each term varies", labels.arranged(scales), KPI, *spread, collapsed=True
        ),
    ]


SECTION = SectionSpec(
    "effects",
    compute,
    write=lambda report, labels: write(
        report.tables["effects"],
        report.tables["main_effects"],
        report.tables["effect_scales"],
        None,
        labels,
        report.tables.get("effects_scope"),
    ),
    other_tables=("main_effects", "effect_scales", "effects_scope"),
    suits=PREDICTION.suits,
    brings=(PREDICTION.key,),
    order=10,
    progress="Estimating the effects of technique and style",
    methods={"effects": model_methods},
)
