"""The pairs that a validation made, and the lengths of their texts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from agents.checks.methods import checks_in_words
from agents.kinds.refinement.follow_up.by_source import tested_generators
from agents.kinds.refinement.follow_up.claims import coverage_warnings
from agents.kinds.refinement.follow_up.methods import by_source_methods
from agents.kinds.refinement.follow_up.pairs import counts_table, pair_counts
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.refinement.follow_up.warnings import unchanged_warnings, writer_warnings
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Document, Figure, Section
from analysis.phrases import count
from analysis.words import count_words
from annotation.models import Pair


def report(run: Run) -> Report:
    tested = tested_generators(run)
    warnings = coverage_warnings(run) + writer_warnings(run)
    warnings += unchanged_warnings(tested, "Their pairs are made, and left out of accuracy.")
    study = run.study.slug if run.study else None
    return {
        "from_run": run.parent_id,
        "study": study,
        "covered_claims": list(dict.fromkeys(each.claim.key for each in tested)),
        "pairs": pair_counts(run),
        "warnings": warnings,
    }


def document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import boxes

    if not (rows := report["pairs"]):
        return Document((), (), ())
    names = kpi_names(parent_of(run))
    sources = {"initial": "First prompt", "refined": "Best prompt"}
    lengths: dict[str, dict[str, list[int]]] = defaultdict(
        lambda: {s: [] for s in sources.values()}
    )
    paired = run.generations.filter(prompt__generator__in=tested_generators(run))
    texts = paired.order_by("prompt__generator__number")
    fields = "prompt__generator__brief__target", "text__condition", "text__text"
    for kpi, condition, text in texts.values_list(*fields):
        if condition in sources:
            lengths[names[kpi]][sources[condition]].append(count_words(text))
    figure = Figure(
        boxes(lengths, measure="Words"),
        "Each text's length. Where the prompts differ in it, annotators may be choosing length.",
    )
    section = Section("pairs", "Pairs", (), (figure,), (counts_table(rows, names),))
    return Document((_summary(run, rows),), (), (section,))


def methods(run: Run, report: Report) -> Iterator[str]:
    yield from by_source_methods(run)
    yield from checks_in_words(run, {each.claim_id for each in tested_generators(run)})


def _summary(run: Run, rows: list[dict[str, Any]]) -> str:
    total = sum(row["high"] + row["low"] for row in rows)
    # Where the best prompt was the first, a high-difference pair has one prompt and no gold.
    mixed = Pair.objects.filter(study__runs=run, pair_type=Pair.Type.HIGH, gold__isnull=False)
    across, so_far = mixed.count(), " so far" * (run.status in Run.RESUMABLE)
    return (
        f"The study has {count(total, 'pair')}{so_far}: {across:,} of the first prompt against the "
        f"best, and {total - across:,} from one prompt. Its own report gives the annotators' "
        "results."
    )
