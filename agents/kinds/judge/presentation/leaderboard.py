"""The model's leaderboard beside people's, in words, figures and tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Names
from agents.runs.jobs import Report
from analysis.document import Answer, Figure, Section, Table
from analysis.phrases import MISSING, chance, number
from analysis.rendering import tabulating as t
from annotation.models import Study

if TYPE_CHECKING:
    import pandas as pd

    from analysis.sections.parts import Labels
    from analysis.sections.systems.board import Board

MOST_PLOTTED = 30
# With fewer conditions, a random order often correlates highly.
FEW_CONDITIONS = 8
METHOD = (
    "Strengths are Bradley-Terry log odds that average 0, fitted as for people, with 95% intervals "
    "clustered by claim. A model can be surer than people without being right, so compare the "
    "order and not the size of the strengths."
)
BESIDE = (
    "People's leaderboard is that of the study's own report, from all its judgments. The rank "
    "correlation is Spearman's, between the two orders as estimated. It has no interval, and "
    "conditions that are level can change places by chance."
)


def answers(report: Report, names: Names) -> dict[str, Answer]:
    """By KPI, for those that have a leaderboard."""
    found = {}
    for kpi, board in _boards(report, names).items():
        said = _leaders(report, kpi), correlation(report, kpi)
        found[kpi] = Answer(names[kpi], *said, _card(report, board), (), board.cautions)
    return found


def correlation(report: Report, kpi: str) -> str:
    """Empty until people have a leaderboard."""
    for row in t.where(report["rank_correlation"], kpi=kpi):
        n, people = row["n_conditions"], say.people_of(report)
        if row["spearman"] is None:
            why = "one of the two has them all level" if n > 2 else "that takes three to rank"
            return f"There is no rank correlation with {people}, since {why}."
        said = f"Rank correlation with {people}: {number(row['spearman'])}."
        if n < FEW_CONDITIONS:
            luck = "every" if row["p"] == 1 else f"{chance(row['p'])} of the"
            said += f" With only {n} {_noun(report)}s, a random order does as well {luck} time."
        return said
    return ""


def section(report: Report, names: Names) -> Section:
    from analysis.sections.systems import drawn
    from analysis.sections.systems.head_to_head import pairs_table

    judge, people, boards = say.judge_of(report), say.people_of(report), _boards(report, names)
    names, labels = {slug: names[slug] for slug in boards}, _labels(names, "a model")
    model, whose = _frames(report, "model"), {"model": f"By the {judge}"}
    own = drawn.standings_table(model["leaderboard"], labels, _noun(report))
    tables = [replace(own, title=f"The {judge}'s leaderboard")]
    paragraphs = [say.ONE_VERDICT, METHOD]
    if report["people_leaderboard"]:
        whose["people"] = f"By {people}"
        rows = _frames(report, "people")["leaderboard"]
        theirs = drawn.standings_table(rows, _labels(names, people), _noun(report))
        tables.append(replace(theirs, title=f"The leaderboard of {people}"))
        tables = [replace(table, collapsed=True) for table in tables]
        tables = [_beside(report, names), _correlations(report, names), *tables]
        paragraphs.append(BESIDE)
    paragraphs += [f"{board.title}. {board.on_length}" for board in boards.values()]
    at_equal_length = drawn.length_table(
        model["leaderboard_at_equal_length"], labels, _noun(report)
    )
    met = pairs_table(model["head_to_head"], labels, _noun(report))
    tables += [replace(table, collapsed=True) for table in (met, at_equal_length)]
    return Section(
        "model-leaderboard",
        f"The {judge}'s leaderboard",
        tuple(paragraphs),
        tuple(_figure(report, slug, name, whose) for slug, name in names.items()),
        tuple(table for table in tables if table.rows),
        tuple(f"{names[kpi]}: {_leaders(report, kpi)}" for kpi in boards),
        tab="rankings",
    )


def _noun(report: Report) -> str:
    return "system" if report["compares"] == Study.Compares.SYSTEMS else "condition"


def _rows(report: Report, whose: str, kpi: str) -> list[t.Row]:
    return t.where(report[f"{whose}_leaderboard"], kpi=kpi)


def _leaders(report: Report, kpi: str) -> str:
    judge, people = say.judge_of(report), say.people_of(report)
    ours = _leader(_rows(report, "model", kpi))
    if not (theirs := _rows(report, "people", kpi)):
        return f"The {judge} ranks {ours}."
    if _leader(theirs) == ours:
        return f"The {judge} and {people} both rank {ours}."
    return f"The {judge} ranks {ours}. {people.capitalize()} rank {_leader(theirs)}."


def _leader(board: Sequence[t.Row]) -> str:
    linked = t.where(board, component=1)
    among = f" of the {len(linked)} that are linked" * (len(linked) < len(board))
    best, level = linked[0], t.where(linked, rank=1)
    if len(level) > 1:
        first = "them all level" if len(level) == len(linked) else f"{len(level)} equal first"
        return first + among
    # One claim's texts cannot speak for their conditions.
    if best["rank_high"] == 1 and best["n_claims"] > 1:
        return f"{best['condition']} first{among}, with a clear lead"
    return f"{best['condition']} first{among}, with no clear lead"


def _frames(report: Report, whose: str) -> "dict[str, pd.DataFrame]":
    """The tables of `leaderboard` again, for what draws people's."""
    import pandas as pd

    from analysis.ranking.systems.leaderboard import COLUMNS

    def frame(key: str) -> pd.DataFrame:
        rows = report.get(f"{whose}_{key}", [])
        filled = [{name: t.or_nan(value) for name, value in row.items()} for row in rows]
        return pd.DataFrame(filled, columns=COLUMNS[key])

    return {key: frame(key) for key in COLUMNS}


def _labels(names: Names, who: str) -> "Labels":
    """A table is downloaded without its title, so each row says who judged."""
    from analysis.sections.parts import Labels

    return Labels({slug: f"{name}, by {who}" for slug, name in names.items()}, {})


def _boards(report: Report, names: Names) -> "dict[str, Board]":
    from analysis.sections.systems.board import boards

    found = boards(_frames(report, "model"), _labels(names, "a model"), _noun(report))
    return {board.kpi: board for board in found}


def _card(report: Report, board: "Board") -> Figure | None:
    from analysis.sections.systems import drawn

    theirs = {row["condition"]: row["rank"] for row in _rows(report, "people", board.kpi)}
    who = "annotators" if report["simulated"] else "people"
    labels = [
        f"Model #{rank}{f', {who} #{theirs[name]}' if name in theirs else ''}: {name}"
        for name, rank in zip(board.rows["condition"], board.rows["rank"], strict=True)
    ]
    return drawn.card(replace(board, rows=board.rows.assign(condition=labels)))


def _figure(report: Report, kpi: str, name: str, whose: Names) -> Figure:
    from analysis.rendering.figures import Estimate, dot_plot

    order = [row["condition"] for row in t.where(_rows(report, "model", kpi), component=1)]
    panels = {}
    for key, title in whose.items():
        rows = {row["condition"]: row for row in t.where(_rows(report, key, kpi), component=1)}
        panels[title] = [
            Estimate(each, t.or_nan(row.get("strength")), 0, *_ends(row))
            for each in order[:MOST_PLOTTED]
            for row in [rows.get(each, {})]
        ]
    measure = f"Strength: {name}"
    plot = dot_plot(panels, measure=measure, rows="Condition", baseline="Average", stacked=True)
    shown = f"The first {MOST_PLOTTED} conditions" if len(order) > MOST_PLOTTED else "Conditions"
    return Figure(plot, f"{name}: {shown.lower()}, in the model's order.")


def _ends(row: t.Row) -> tuple[float, float]:
    return t.or_nan(row.get("low")), t.or_nan(row.get("high"))


def _ranks(row: t.Row) -> str:
    if not row:
        return MISSING
    low, high = row["rank_low"], row["rank_high"]
    return str(row["rank"]) if low == high else f"{row['rank']} ({low} to {high})"


def _table(
    title: str, rows: Sequence[t.Row], names: Names, *fields: t.Field, collapsed: bool = True
) -> Table:
    rows = [row for slug in names for row in t.where(rows, kpi=slug)]
    return t.table(title, rows, t.text("KPI", "kpi", names), *fields, collapsed=collapsed)


def _beside(report: Report, names: Names) -> Table:
    theirs = {(row["kpi"], row["condition"]): row for row in report["people_leaderboard"]}
    rows, people = [], say.people_of(report)
    for row in report["model_leaderboard"]:
        beside = theirs.get((row["kpi"], row["condition"]), {})
        rows.append(row | {"people": beside, "people_win_rate": beside.get("win_rate")})
    return _table(
        "Side by side",
        rows,
        names,
        t.text("Condition", "condition"),
        *[t.whole("Model's group", "component")] * any(row["component"] > 1 for row in rows),
        ("Rank by the model", _ranks, True),
        (f"Rank by {people}", lambda row: _ranks(row["people"]), True),
        t.share("Win rate by the model", "win_rate"),
        t.share(f"Win rate by {people}", "people_win_rate"),
        collapsed=False,
    )


def _correlations(report: Report, names: Names) -> Table:
    return _table(
        "Rank correlation",
        report["rank_correlation"],
        names,
        t.whole("Conditions", "n_conditions"),
        t.decimal("Spearman, model with people", "spearman", 2),
        t.p_value("p", "p"),
        t.whole("Pairings of conditions", "n_twos"),
        t.whole("In the same order", "same_order"),
    )
