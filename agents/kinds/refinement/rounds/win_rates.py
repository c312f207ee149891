"""How often people preferred each round's best prompts to those that it began with."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from agents.models import Run
from analysis.document import Document, Figure, Section
from analysis.phrases import MISSING, count, percent
from analysis.rendering import tabulating as t
from annotation.models import Assignment, Judgment, Pair, Study, Topic

Row = dict[str, Any]

COLUMNS = (
    "round",
    "run",
    "from_run",
    "study",
    "status",
    "kpi",
    "n",
    "wins",
    "win_rate",
    "low",
    "high",
    "n_claims",
    "clustered_low",
    "clustered_high",
    "rehearsal",
    "simulated",
    "generators",
    "changed",
)
METHOD = (
    "A win is a judgment of a mixed pair that chose the text from the round's best prompt over the "
    "one from the prompt that the round began with. So each round must beat the last, and 50% is "
    "no gain. Generators whose prompt did not change, and excluded annotators, are left out.",
    "Wilson's interval treats judgments as independent. The clustered one lets those of a claim "
    "depend on each other, and the figure shows it where there are two or more claims. Both "
    "describe these annotators only.",
)


def win_rates(topic: Topic) -> list[Row]:
    """A row for each by-source validation study and KPI. The figures are those of its report."""
    writers = topic.runs.filter(kind__in=(Run.Kind.REFINEMENT, Run.Kind.VALIDATION))
    writers = writers.exclude(study=None).order_by("pk")
    parents = dict(topic.runs.filter(kind=Run.Kind.REFINEMENT).values_list("pk", "parent"))
    tested = {
        study: pk if pk in parents else parent
        for study, pk, parent in writers.values_list("study", "pk", "parent")
    }
    studies, rows = Study.objects.in_bulk(tested), []
    wins = _wins_by_claim(list(tested))
    for study_id, kpi, generators, changed in _judged_designs(list(tested)):
        study, run = studies[study_id], tested[study_id]
        rows.append(
            {
                "round": _depth(run, parents),
                "run": run,
                "from_run": parents[run],
                "study": study.slug,
                "status": study.status,
                "kpi": kpi,
                "generators": generators,
                "changed": changed,
                **_rate(wins.get((study_id, kpi), [])),
                "rehearsal": int(study.rehearsal),
                "simulated": int(study.simulated),
            }
        )
    return sorted(rows, key=lambda row: (row["round"], row["run"], row["study"]))


def win_rate_document(topic: Topic, rows: list[Row]) -> Document:
    from analysis.rendering.figures import Estimate, dot_plot

    names = dict(topic.kpis.values_list("slug", "name"))
    panels: dict[str, list[Estimate]] = defaultdict(list)
    for row in rows:
        bounds = ("clustered_low", "clustered_high") if row["n_claims"] > 1 else ("low", "high")
        rate, low, high = (t.or_nan(row[key]) for key in ("win_rate", *bounds))
        estimate = Estimate(_label(row), rate, 0.5, low, high)
        panels[names[row["kpi"]]].append(estimate)
    plot = dot_plot(panels, measure="Win rate", rows="Round", limits=(0, 1), stacked=True)
    table = t.table(
        "Win rates",
        rows,
        ("Round", _label, False),
        t.text("Study", "study"),
        t.text("KPI", "kpi", names),
        ("Prompts changed", lambda row: f"{row['changed']} of {row['generators']}", True),
        t.whole("Judgments", "n"),
        t.share("Win rate", "win_rate"),
        ("Wilson 95%", lambda row: _span(row["low"], row["high"]), True),
        ("Clustered 95%", lambda row: _span(row["clustered_low"], row["clustered_high"]), True),
    )
    figure = Figure(plot, "The share of judgments that chose the round's best prompt.")
    section = Section("rounds", "Round by round", METHOD, (figure,), (table,))
    return Document(tuple(_sentences(rows)), tuple(_warnings(rows)), (section,))


def _judged_designs(study_ids: list[int]) -> list[tuple[int, str, int, int]]:
    """Rows of study, KPI, its generators, and how many of them changed their prompt."""
    counted = Assignment.objects.counted().filter(participant__study=OuterRef("pk"))
    judged = Study.objects.filter(Exists(counted), pk__in=study_ids)
    pairs = Pair.objects.filter(study__in=judged, pair_type=Pair.Type.HIGH).exclude(kpi=None)
    changed = Count("claim", distinct=True, filter=Q(gold__isnull=False))
    cells = pairs.values_list("study", "kpi__slug").order_by("kpi")
    return list(cells.annotate(generators=Count("claim", distinct=True), changed=changed))


def _wins_by_claim(study_ids: list[int]) -> dict[tuple[int, str], list[tuple[int, int]]]:
    """By study and KPI: each claim's wins, and its wins and losses together."""
    judgments = Judgment.objects.counted().filter(
        assignment__pair__study__in=study_ids, assignment__pair__pair_type=Pair.Type.HIGH
    )
    by = "assignment__pair__study", "kpi__slug", "assignment__pair__claim"
    found = defaultdict(list)
    for study, kpi, _, wins, losses in judgments.gold_wins_and_losses(*by).order_by("kpi"):
        found[study, kpi].append((wins, wins + losses))
    return found


def _rate(claims: list[tuple[int, int]]) -> Row:
    import numpy as np

    from analysis.inference.shares import against_half, clustered_interval

    if not claims:
        figures = "win_rate", "low", "high", "clustered_low", "clustered_high"
        return dict.fromkeys(figures) | {"n": 0, "wins": 0, "n_claims": 0}
    wins, sizes = np.array(claims).T
    share = against_half(np.arange(sizes.sum()) < wins.sum())
    clustered = clustered_interval(wins / sizes, np.arange(len(claims)), sizes)
    low, high = (None if math.isnan(end) else end for end in clustered)
    return {
        "n": int(sizes.sum()),
        "wins": int(wins.sum()),
        "win_rate": float(share.value),
        "low": float(share.low),
        "high": float(share.high),
        "n_claims": len(claims),
        "clustered_low": low,
        "clustered_high": high,
    }


def _depth(run: int | None, parents: Mapping[int, int | None]) -> int:
    return 0 if run is None else 1 + _depth(parents[run], parents)


def _label(row: Mapping[str, Any]) -> str:
    marks = "".join(f", {mark}" for mark in ("rehearsal", "simulated") if row[mark])
    return f"Round {row['round']} (run {row['run']}{marks})"


def _span(low: float | None, high: float | None) -> str:
    return MISSING if low is None or high is None else f"{percent(low)} to {percent(high)}"


def _sentences(rows: list[Row]) -> list[str]:
    sentences = []
    for study in dict.fromkeys(row["study"] for row in rows):
        own = t.where(rows, study=study)
        wins, n, changed, generators = (
            sum(row[key] for row in own) for key in ("wins", "n", "changed", "generators")
        )
        sentence = f"{_label(own[0])}: " + (
            f"the best prompts won {wins:,} of {count(n, 'judgment')} ({percent(wins / n)}), "
            "where chance is 50%."
            if n
            else "there is no win rate."
        )
        if changed < generators:
            sentence += f" {changed} of {count(generators, 'generator')} found a better prompt."
        sentences.append(sentence)
    return sentences


def _warnings(rows: list[Row]) -> list[str]:
    notes = {
        "A rehearsal's texts are placeholders, so its win rate is no result.": "rehearsal",
        "Simulated judgments were made by a program, and not by people.": "simulated",
    }
    warnings = [note for note, key in notes.items() if any(row[key] for row in rows)]
    if any(row["status"] != Study.Status.CLOSED for row in rows):
        warnings.append("A study that is not closed can still change its win rate.")
    return warnings
