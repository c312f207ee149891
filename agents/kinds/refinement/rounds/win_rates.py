"""How often people preferred each round's best prompts to those that it began with."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from agents.models import Run
from analysis.conventions import VERDICT_KEYS
from analysis.document import Document, Figure, Section
from analysis.phrases import MISSING, count, percent
from analysis.rendering import tabulating as t
from annotation.models import Assignment, Judgment, Pair, Study, Topic

Row = dict[str, Any]
# For each pair, or each annotator: its id, the claim's, wins, losses and ties.
Tallies = list[tuple[int, ...]]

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
    *VERDICT_KEYS,
)
_FIGURES = (
    "win_rate",
    "low",
    "high",
    "pair_low",
    "pair_high",
    "pair_p",
    "clustered_low",
    "clustered_high",
    "claim_p",
    "annotator_p",
)
METHOD = (
    "A win is a judgment of a mixed pair that chose the text from the round's best prompt over the "
    "one from the prompt that the round began with. So each round must beat the last, and 50% is "
    "no gain. Generators whose prompt did not change, and excluded annotators, are left out.",
    "The verdicts are those of each study's report: an exact test over pairs. The interval by pair "
    "describes these claims, and the one by claim is for claims in general. Wilson's treats "
    "judgments as independent, and is too narrow. All describe these annotators only.",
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
    pairs = _tallies(list(tested), "assignment__pair")
    people = _tallies(list(tested), "assignment__participant")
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
                **_rate(pairs[study_id, kpi], people[study_id, kpi]),
                "rehearsal": int(study.rehearsal),
                "simulated": int(study.simulated),
            }
        )
    return sorted(rows, key=lambda row: (row["round"], row["run"], row["study"]))


def file_columns(rows: list[Row]) -> tuple[str, ...]:
    return (*COLUMNS, "ties") if _has_ties(rows) else COLUMNS


def win_rate_document(topic: Topic, rows: list[Row]) -> Document:
    from analysis.rendering.figures import Estimate, dot_plot

    names = dict(topic.kpis.values_list("slug", "name"))
    panels: dict[str, list[Estimate]] = defaultdict(list)
    for row in rows:
        rate, low, high = (t.or_nan(row[key]) for key in ("win_rate", "pair_low", "pair_high"))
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
        *([t.whole("Ties", "ties")] if _has_ties(rows) else []),
        t.share("Win rate", "win_rate"),
        ("95% by pair", lambda row: _span(row["pair_low"], row["pair_high"]), True),
        ("95% by claim", lambda row: _span(row["clustered_low"], row["clustered_high"]), True),
        ("Wilson 95%", lambda row: _span(row["low"], row["high"]), True),
    )
    figure = Figure(plot, "The share that chose the round's best prompt, with intervals by pair.")
    verdicts = tuple(_verdict(row, names[row["kpi"]]) for row in rows if row["n"])
    method = (*METHOD, "A tie counts as half a win.") if _has_ties(rows) else METHOD
    section = Section("rounds", "Round by round", method, (figure,), (table,), verdicts)
    return Document(tuple(_sentences(rows)), tuple(_warnings(rows)), (section,))


def _judged_designs(study_ids: list[int]) -> list[tuple[int, str, int, int]]:
    """Rows of study, KPI, its generators, and how many of them changed their prompt."""
    counted = Assignment.objects.counted().filter(participant__study=OuterRef("pk"))
    judged = Study.objects.filter(Exists(counted), pk__in=study_ids)
    pairs = Pair.objects.filter(study__in=judged, pair_type=Pair.Type.HIGH).exclude(kpi=None)
    changed = Count("claim", distinct=True, filter=Q(gold__isnull=False))
    cells = pairs.values_list("study", "kpi__slug").order_by("kpi")
    return list(cells.annotate(generators=Count("claim", distinct=True), changed=changed))


def _tallies(study_ids: list[int], unit: str) -> dict[tuple[int, str], Tallies]:
    """By study and KPI."""
    judgments = Judgment.objects.counted().filter(
        assignment__pair__study__in=study_ids, assignment__pair__pair_type=Pair.Type.HIGH
    )
    by = "assignment__pair__study", "kpi__slug", unit, "assignment__pair__claim"
    found = defaultdict(list)
    for study, kpi, *tally in judgments.gold_wins_losses_and_ties(*by).order_by("kpi"):
        found[study, kpi].append(tuple(tally))
    return found


def _rate(by_pair: Tallies, by_annotator: Tallies) -> Row:
    import numpy as np

    from analysis.inference.shares import against_half
    from analysis.inference.verdicts import UNDECIDED, by_unit, verdict_of
    from analysis.judgments import TIE

    if not by_pair:
        counts = dict.fromkeys(("n", "wins", "ties", "n_claims", "n_pairs", "n_annotators"), 0)
        return dict.fromkeys(_FIGURES) | counts | {"verdict": UNDECIDED}

    def judgments(tallies: Tallies) -> np.ndarray:
        """Three rows: each judgment's unit, its claim, and the best prompt's share of its win."""
        outcomes = [(unit, claim, won) for unit, claim, *_ in tallies for won in (1, 0, TIE)]
        return np.repeat(outcomes, np.array(tallies)[:, 2:].ravel(), axis=0).T

    annotator, _, won = judgments(by_annotator)
    people = by_unit(won, annotator)
    pair, claim, won = judgments(by_pair)
    pairs, claims, share = by_unit(won, pair), by_unit(won, claim), against_half(won)
    figures = (*share[:3], *pairs[1:], *claims[1:], people.p)
    return {
        "n": len(won),
        "wins": int((won == 1).sum()),
        "ties": int((won == TIE).sum()),
        "n_claims": claims.n_units,
        "n_pairs": pairs.n_units,
        "n_annotators": people.n_units,
        "verdict": verdict_of(share.value, pairs.p),
        **{k: None if np.isnan(v) else float(v) for k, v in zip(_FIGURES, figures, strict=True)},
    }


def _has_ties(rows: list[Row]) -> bool:
    return any(row["ties"] for row in rows)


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
        wins, ties, n, changed, generators = (
            sum(row[key] for row in own) for key in ("wins", "ties", "n", "changed", "generators")
        )
        tied, halves = (f" and tied {ties:,}", ", with a tie as half") if ties else ("", "")
        sentence = f"{_label(own[0])}: " + (
            f"the best prompts won {wins:,}{tied} of {count(n, 'judgment')} "
            f"({percent((wins + ties / 2) / n)}{halves}), where chance is 50%."
            if n
            else "there is no win rate."
        )
        if changed < generators:
            sentence += f" The prompt changed in {changed} of {count(generators, 'generator')}."
        sentences.append(sentence)
    return sentences


def _verdict(row: Row, kpi: str) -> str:
    from analysis.inference.verdicts import UNDECIDED, scope_sentence, verdict_sentence

    sentences = [
        f"{_label(row)}, {kpi}: the win rate is {percent(row['win_rate'])}.",
        verdict_sentence(row["verdict"], row["n_pairs"]),
    ]
    if row["verdict"] != UNDECIDED:
        reach = (row[key] for key in ("n_claims", "claim_p", "n_annotators", "annotator_p"))
        sentences.append(scope_sentence(*reach))
    return " ".join(sentences)


def _differ_in_claims(slugs: set[str]) -> bool:
    pairs = Pair.objects.filter(study__slug__in=slugs, pair_type=Pair.Type.HIGH).exclude(kpi=None)
    studies = pairs.order_by().values("claim").annotate(studies=Count("study", distinct=True))
    return studies.filter(studies__lt=len(slugs)).exists()


def _warnings(rows: list[Row]) -> list[str]:
    notes = {
        "A rehearsal's texts are placeholders, so its win rate is no result.": "rehearsal",
        "Simulated judgments were made by a program, and not by people.": "simulated",
    }
    warnings = [note for note, key in notes.items() if any(row[key] for row in rows)]
    if any(row["status"] != Study.Status.CLOSED for row in rows):
        warnings.append("A study that is not closed can still change its win rate.")
    if _differ_in_claims({row["study"] for row in rows}):
        warnings.append(
            "These studies are not all on the same claims, so a difference between their win "
            "rates may come from the claims."
        )
    return warnings
