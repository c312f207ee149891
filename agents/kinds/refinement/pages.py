"""One generator's page: its curve and iterations or its tree, and how its prompt changed."""

from collections import defaultdict
from operator import itemgetter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.checks.gates import is_dry
from agents.checks.marks import Marker
from agents.diffs import marked_changes
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import (
    best_iteration,
    findings_of,
    first_and_best,
    iterations_with_prompts,
    load_human_feedback,
    target_means,
)
from agents.kinds.refinement.tree import Row, line_to
from agents.loop.gate import Findings
from agents.loop.race.schedule import CLEAN_TEXTS, TEXTS_A_FAILURE
from agents.models import Generator, Iteration, Run
from agents.permissions import SENSITIVE, VIEW_RUN
from analysis.words import count_words
from annotation.admin.pages import Page, show


def _generator(run: Run, number: int) -> Generator:
    return get_object_or_404(
        run.generators.prefetch_related(iterations_with_prompts()), number=number
    )


def generator_page(request: HttpRequest, run: Run, number: int) -> HttpResponse:
    generator = _generator(run, number)
    context = _search(request, run, generator, after=0)
    if request.user.has_perm(SENSITIVE) and context["latest"]:
        context |= _comparison(request, generator)
    if request.user.has_perm(SENSITIVE) and generator.testimony:
        context["human_feedback"] = [load_human_feedback(generator)]
    title = f"Claim {generator.claim.key}, {context['target']}"
    return show(request, "admin/pages/generator.html", title, run, **context)


def new_iterations(request: HttpRequest, run: Run, number: int, after: int) -> HttpResponse:
    """What the reader has unfolded stays as it is."""
    context = _search(request, run, _generator(run, number), after)
    if context["is_live"] and context["latest"] <= after:
        return HttpResponse(status=204)
    return render(request, context["listing"], context | {"is_update": True})


def _search(request: HttpRequest, run: Run, generator: Generator, after: int) -> dict[str, Any]:
    inputs = RefinementInputs.of(run)
    names = {kpi.slug: kpi.name for kpi in inputs.qualities}
    stall = run.stalls.filter(item=generator.call_name).first()
    is_refining = generator.stage == Generator.Stage.REFINING and stall is None
    context = {
        "run": run,
        "generator": generator,
        "target": names[generator.brief["target"]],
        "latest": len(generator.iterations.all()),
        "is_live": run.status in Run.RESUMABLE and is_refining,
        "stall": stall,
        "sensitive": request.user.has_perm(SENSITIVE),
    }
    if not inputs.rules.is_race:
        return context | _iterations(run, generator, names, after)
    # A poll that finds nothing new draws nothing.
    is_known = context["is_live"] and context["latest"] == after
    return context | _tree(run, generator, names, [] if is_known else generator.tree)


def _iterations(run: Run, generator: Generator, names: dict[str, str], after: int) -> Row:
    """Only those that are new."""
    from analysis.rendering.figures import score_curves

    marker, best = Marker.of(run), best_iteration(generator)
    later = (each for each in generator.iterations.all() if each.number > after)
    rows = [_row(run, marker, each, names) for each in later]
    curves = {names[generator.brief["target"]]: [target_means(generator)]}
    return {
        "picture": "admin/pages/generator_curve.html",
        "listing": "admin/pages/generator_iterations.html",
        "iterations": rows,
        "best": best and best.number,
        "curve": score_curves(curves) if rows else "",
    }


def _tree(run: Run, generator: Generator, names: dict[str, str], rows: list[Row]) -> Row:
    """All of it, since a new rating moves every estimate."""
    from analysis.rendering.run_figures import prompt_tree

    templates = {
        "picture": "admin/pages/generator_tree.html",
        "listing": "admin/pages/generator_prompts.html",
    }
    if not rows:
        return templates
    marker, texts = Marker.of(run), defaultdict(list)
    for each in generator.iterations.all():
        texts[each.prompt.number].append(_row(run, marker, each, names))
    guidance = dict(generator.prompts.values_list("number", "guidance"))
    for row in rows:
        own = guidance[row["number"]]
        row["changes"] = marked_changes(guidance.get(row["parent"], own), own)
        row["iterations"] = texts[row["number"]]
    line = line_to(generator.best_prompt or 1, rows)
    ends = itemgetter("mean", "low", "high")
    points = [(row["parent"], *ends(row["estimate"])) for row in rows]
    failing = [row["number"] for row in rows if row["failed"] and not row["can_win"]]
    return templates | {
        "tree": prompt_tree(names[generator.brief["target"]], points, line, failing),
        "best": rows[line[-1] - 1],
        "failing": failing,
        "doubts": any(heat["doubts"] for heat in generator.heats),
        "needed": any(row["failed"] for row in rows) and (CLEAN_TEXTS, TEXTS_A_FAILURE),
        "groups": [
            ("From the first prompt to the best", [rows[number - 1] for number in line]),
            ("The other prompts", [row for row in rows if row["number"] not in line]),
        ],
    }


def _row(run: Run, marker: Marker, iteration: Iteration, names: dict[str, str]) -> dict[str, Any]:
    feedback, rewrite = iteration.feedback or {}, iteration.rewrite
    words = count_words(iteration.text)
    found = findings_of(iteration)
    findings = found or Findings(words, iteration.generator.brief["max_words"])
    return {
        "row": iteration,
        "marks": marker.marks(iteration.text, findings, is_dry(run)),
        "blocked": bool(found and found.failures()),
        "kpis": [
            (name, iteration.scores[slug], feedback.get(slug)) for slug, name in names.items()
        ],
        "changes": rewrite and marked_changes(iteration.prompt.guidance, rewrite),
    }


def _comparison(request: HttpRequest, generator: Generator) -> dict[str, Any]:
    """Any two versions of the guidance: by default the first, and the best so far."""
    prompts = {str(prompt.number): prompt for prompt in generator.prompts.all()}
    first, best = first_and_best(generator)
    old = prompts.get(request.GET.get("old", ""), first)
    new = prompts.get(request.GET.get("new", ""), best)
    return {
        "prompts": prompts.values(),
        "best_prompt": best,
        "compared": {"old": old, "new": new},
        "changes": marked_changes(old.guidance, new.guidance),
    }


PAGES = [
    Page("<int:pk>/generators/<int:number>/", generator_page, "run_generator", VIEW_RUN),
    Page(
        "<int:pk>/generators/<int:number>/after/<int:after>/",
        new_iterations,
        "run_generator_news",
        VIEW_RUN,
    ),
]
