"""The panel that was built, and the posts that each persona rests on."""

from collections.abc import Iterator
from typing import Any

from agents.kinds.personas.inputs import BuildingInputs, BuildingResults
from agents.kinds.personas.launch import built_panel
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER, POSTS_GAP
from analysis.document import Document, Figure, Section
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t

POST_KINDS = ("held_out_posts", "summarised_posts", "own_posts", "contrasting_posts")


def post_counts(run: Run) -> list[dict[str, Any]]:
    missing = BuildingResults.of(run).unsummarised
    return [
        {"persona": own.pseudonym, **{kind: len(getattr(own, kind)) for kind in POST_KINDS}}
        for own in BuildingInputs.of(run).material
        if own.pseudonym not in missing
    ]


def summaries(run: Run) -> Iterator[dict[str, Any]]:
    if panel := built_panel(run):
        for persona in panel.personas.all():
            yield {"persona": persona.pseudonym, "summary": persona.summary}
    for pseudonym, summary in BuildingResults.of(run).kept_summaries.items():
        yield {"persona": pseudonym, "summary": summary}


def report(run: Run) -> Report:
    panel, warnings = built_panel(run), list(BuildingInputs.of(run).warnings)
    results = BuildingResults.of(run)
    if kept := len(results.kept_summaries):
        warnings.append(
            f"No panel was built. The summaries of {count(kept, 'author')} were paid for, and are "
            "in the download Summaries."
        )
    # Where the run has stalls, every report names them.
    if (missing := results.unsummarised) and not run.stalls.exists():
        warnings.append(f"Left out, for want of a usable summary: {some_of(missing)}.")
    if panel is None and run.status == Run.Status.DONE:
        warnings.append("The panel has since been deleted.")
    found = {"panel": panel and panel.name, "audience": BuildingInputs.of(run).audience}
    return found | {"personas": post_counts(run), "warnings": warnings}


def document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import bars

    rows = report["personas"]
    summary: tuple[str, ...] = ()
    if report["panel"]:
        summary = (
            f'The panel "{report["panel"]}" was built with {count(len(rows), "persona")}. They '
            "rest on real people's posts: read each summary, and remove what identifies anyone.",
        )
    method = _sampling(BuildingInputs.of(run))
    read = {row["persona"]: row["summarised_posts"] for row in rows}
    rests = "rests" if run.status == Run.Status.DONE else "is to rest"
    figure = Figure(bars(read, measure="Posts"), f"How many posts each summary {rests} on.")
    titles = ("Held out", "Summarised", "Own, shown", "Contrasting, shown")
    table = t.table("Posts", rows, t.text("Persona", "persona"), *map(t.whole, titles, POST_KINDS))
    return Document(summary, (), (Section("personas", "Personas", (method,), (figure,), (table,)),))


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs = BuildingInputs.of(run)
    sizes, chosen = inputs.sizes, len(inputs.material)
    yield (
        f"Following {PAPER}, we built personas from the pseudonymised posts of the {chosen:,} most "
        f"active authors who had {count(sizes.held_out + sizes.own, 'usable post')} or more. None "
        "was invented. We dropped reposts, repeats, posts by several authors or none, and very "
        "short posts."
    )
    yield _sampling(inputs)
    yield (
        f"A model summarised each author from up to {count(sizes.summarised, 'post')}. Each "
        f"persona held that summary, {sizes.own:,} of the author's posts, and up to "
        f"{sizes.contrasting:,} by the other authors."
    )
    if missing := chosen - len(report["personas"]):
        yield f"We left out {count(missing, 'author')} with no usable summary."
    yield POSTS_GAP


def _sampling(inputs: BuildingInputs) -> str:
    if not (held_out := inputs.sizes.held_out):
        return "Posts were sampled at random, and none was held out for a test of fidelity."
    return (
        f"We first held out {count(held_out, 'post')} of each author, for a test of fidelity. "
        "Posts that quote or nearly copy any of those were then dropped, for every persona. The "
        "rest were sampled at random."
    )
