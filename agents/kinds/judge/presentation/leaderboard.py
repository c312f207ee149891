"""The model's leaderboard beside people's, in words, figures and tables."""

from collections.abc import Sequence

from agents.kinds.cards import MOST_ROWS, card
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Names
from agents.runs.jobs import Report
from analysis.document import Answer, Figure, Section, Table
from analysis.phrases import MISSING, chance, count, number
from analysis.rendering import tabulating as t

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


def answer(report: Report, kpi: str, name: str) -> Answer:
    board = _board(report, "model", kpi)
    people = _board(report, "people", kpi)
    finding = _leader(board, f"The {say.judge_of(report)}", "ranks")
    if people:
        finding += f" {_leader(people, say.people_of(report).capitalize(), 'rank')}"
    return Answer(name, finding, correlation(report, kpi), _card(report, name, board, people))


def correlation(report: Report, kpi: str) -> str:
    """Empty until people have a leaderboard."""
    for row in t.where(report["rank_correlation"], kpi=kpi):
        n, people = row["n_conditions"], say.people_of(report)
        if row["spearman"] is None:
            why = "one of the two has them all level" if n > 2 else "that takes three conditions"
            return f"There is no rank correlation with {people}, since {why}."
        said = f"Rank correlation with {people}: {number(row['spearman'])}."
        if n < FEW_CONDITIONS:
            luck = "every" if row["p"] == 1 else f"{chance(row['p'])} of the"
            said += f" With only {n} conditions, a random order does as well {luck} time."
        return said
    return ""


def section(report: Report, names: Names) -> Section:
    judge, people = say.judge_of(report), say.people_of(report)
    names = {slug: name for slug, name in names.items() if _board(report, "model", slug)}
    whose = {"model": judge.capitalize()}
    tables = [_standings(f"The {judge}'s leaderboard", report, "model", "Model", names)]
    paragraphs = [say.ONE_VERDICT, METHOD]
    if report["people_leaderboard"]:
        whose["people"] = people.capitalize()
        tables = [_beside(report, names), *tables]
        tables.append(_standings(f"Leaderboard of {people}", report, "people", people, names))
        tables.append(_correlations(report, names))
        paragraphs.append(BESIDE)
    tables += [_head_to_head(report, names), _at_equal_length(report, names)]
    return Section(
        "model-leaderboard",
        f"The {judge}'s leaderboard",
        tuple(paragraphs),
        tuple(_figure(report, slug, name, whose) for slug, name in names.items()),
        tuple(table for table in tables if table.rows),
        tab="rankings",
    )


def _board(report: Report, whose: str, kpi: str) -> list[t.Row]:
    return t.where(report[f"{whose}_leaderboard"], kpi=kpi)


def _leader(board: Sequence[t.Row], who: str, ranks: str) -> str:
    linked = t.where(board, component=1)
    among = f" of the {len(linked)} that are linked" * (len(linked) < len(board))
    best, level = linked[0], t.where(linked, rank=1)
    if len(level) > 1:
        first = "them all level" if len(level) == len(linked) else f"{len(level)} equal first"
        return f"{who} {ranks} {first}{among}."
    sure = "clearly" if best["rank_high"] == 1 else "but not clearly"
    return f"{who} {ranks} {best['condition']} first{among}, {sure}."


def _card(
    report: Report, name: str, board: Sequence[t.Row], people: Sequence[t.Row]
) -> Figure | None:
    """Ranks stand in the labels, since a model's strengths are on a scale of their own."""
    theirs = {row["condition"]: row["rank"] for row in people}
    who = "annotators" if report["simulated"] else "people"

    def label(row: t.Row) -> str:
        rank = theirs.get(row["condition"])
        return f"{row['rank']}. {f'({who}: {rank}) ' if rank else ''}{row['condition']}"

    rows = {label(row): row for row in t.where(board, component=1)[:MOST_ROWS]}
    return card(
        name,
        rows,
        "strength",
        measure="Strength by a model's verdicts",
        caption="The conditions that the model ranks highest, with 95% intervals.",
        baseline=("Average", 0),
    )


def _figure(report: Report, kpi: str, name: str, whose: Names) -> Figure:
    from analysis.rendering.figures import Estimate, dot_plot

    order = [row["condition"] for row in t.where(_board(report, "model", kpi), component=1)]
    panels = {}
    for key, title in whose.items():
        rows = {row["condition"]: row for row in t.where(_board(report, key, kpi), component=1)}
        panels[title] = [
            Estimate(each, t.or_nan(row.get("strength")), 0, *_ends(row))
            for each in order[:MOST_PLOTTED]
            for row in [rows.get(each, {})]
        ]
    plot = dot_plot(panels, measure=f"Strength: {name}", rows="Condition", baseline="Average")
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


def _judged_by(who: str) -> t.Field:
    """A table is downloaded without its title."""
    return "Judged by", lambda row: who.capitalize(), False


def _groups(rows: Sequence[t.Row], title: str = "Group") -> list[t.Field]:
    return [t.whole(title, "component")] * any(row["component"] > 1 for row in rows)


def _beside(report: Report, names: Names) -> Table:
    theirs = {(row["kpi"], row["condition"]): row for row in report["people_leaderboard"]}
    people = say.people_of(report)

    def of_people(row: t.Row) -> t.Row:
        return theirs.get((row["kpi"], row["condition"]), {})

    return _table(
        "Side by side",
        report["model_leaderboard"],
        names,
        t.text("Condition", "condition"),
        *_groups(report["model_leaderboard"], "Model's group"),
        ("Rank by the model", _ranks, True),
        (f"Rank by {people}", lambda row: _ranks(of_people(row)), True),
        t.share("Win rate by the model", "win_rate"),
        (f"Win rate by {people}", lambda row: say.share(of_people(row).get("win_rate")), True),
        collapsed=False,
    )


def _standings(title: str, report: Report, whose: str, who: str, names: Names) -> Table:
    rows = report[f"{whose}_leaderboard"]
    return _table(
        title,
        rows,
        names,
        t.text("Condition", "condition"),
        *_groups(rows),
        ("Rank", _ranks, True),
        t.decimal("Strength", "strength", 2),
        t.interval(2),
        t.share("Win rate", "win_rate"),
        *(t.whole(key.capitalize(), key) for key in ("wins", "ties", "losses")),
        _judged_by(who),
        collapsed=bool(report["people_leaderboard"]),
    )


def _correlations(report: Report, names: Names) -> Table:
    return _table(
        "Rank correlation",
        report["rank_correlation"],
        names,
        t.whole("Conditions", "n_conditions"),
        t.decimal("Spearman", "spearman", 2),
        t.p_value("p", "p"),
        ("In the same order", lambda r: f"{r['same_order']} of {count(r['n_twos'], 'two')}", True),
    )


def _head_to_head(report: Report, names: Names) -> Table:
    return _table(
        "The model's head to head",
        [row for row in report["model_head_to_head"] if row["win_rate"] >= 0.5],
        names,
        t.text("Condition", "condition"),
        t.text("Against", "other"),
        *(t.whole(key.capitalize(), key) for key in ("wins", "ties", "losses")),
        t.share("Win rate", "win_rate"),
        ("95% interval", lambda row: say.span(row["low"], row["high"]), True),
        t.p_value("Adjusted p", "p_adjusted"),
        _judged_by("Model"),
    )


def _at_equal_length(report: Report, names: Names) -> Table:
    rows = report["model_leaderboard_at_equal_length"]
    return _table(
        "The model's leaderboard at equal length",
        rows,
        names,
        t.text("Condition", "condition"),
        *_groups(rows),
        ("Rank", _ranks, True),
        t.whole("Plain rank", "plain_rank"),
        t.decimal("Strength", "strength", 2),
        t.interval(2),
        t.decimal("Mean characters", "mean_length", 0),
        _judged_by("Model"),
    )
