"""The pairs that a validation made, and the lengths of their texts."""

from collections import defaultdict

from agents.kinds.refinement.follow_up.generators import generators_of
from agents.kinds.refinement.follow_up.pairs import counts_table, pair_counts
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.refinement.follow_up.warnings import unchanged_warnings, writer_warnings
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Document, Figure, Section
from analysis.phrases import count


def report(run: Run) -> Report:
    warnings = writer_warnings(run) + unchanged_warnings(
        generators_of(parent_of(run)), "Their pairs are made, and left out of accuracy."
    )
    study = run.study.slug if run.study else None
    return {
        "from_run": run.parent_id,
        "study": study,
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
    texts = run.generations.order_by("prompt__generator__number")
    fields = "prompt__generator__brief__target", "text__condition", "text__text"
    for kpi, condition, text in texts.values_list(*fields):
        if condition in sources:
            lengths[names[kpi]][sources[condition]].append(len(text.split()))
    figure = Figure(
        boxes(lengths, measure="Words"),
        "Each text's length. Where the prompts differ in it, annotators may be choosing length.",
    )
    high, low = (sum(row[kind] for row in rows) for kind in ("high", "low"))
    summary = (
        f"The study has {count(high + low, 'pair')}: {high:,} of the first prompt against the "
        f"best, and {low:,} from one prompt. Its own report gives the annotators' results."
    )
    section = Section("pairs", "Pairs", (), (figure,), (counts_table(rows, names),))
    return Document((summary,), (), (section,))
