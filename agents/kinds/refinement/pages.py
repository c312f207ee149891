"""One generator's page: its curve, its iterations, and how its prompt changed."""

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
from agents.loop.gate import Findings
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
    context = _iterations(request, run, generator, after=0)
    if request.user.has_perm(SENSITIVE) and context["iterations"]:
        context |= _comparison(request, generator)
    if request.user.has_perm(SENSITIVE) and generator.testimony:
        context["human_feedback"] = [load_human_feedback(generator)]
    title = f"Claim {generator.claim.key}, {context['target']}"
    return show(request, "admin/pages/generator.html", title, run, **context)


def new_iterations(request: HttpRequest, run: Run, number: int, after: int) -> HttpResponse:
    """Only those that are new, so that what the reader has unfolded stays as it is."""
    context = _iterations(request, run, _generator(run, number), after)
    if context["is_live"] and not context["iterations"]:
        return HttpResponse(status=204)
    return render(request, "admin/pages/generator_iterations.html", context | {"is_update": True})


def _iterations(request: HttpRequest, run: Run, generator: Generator, after: int) -> dict[str, Any]:
    from analysis.rendering.figures import score_curves

    names = {kpi.slug: kpi.name for kpi in RefinementInputs.of(run).qualities}
    target, means = names[generator.brief["target"]], target_means(generator)
    marker = Marker.of(run)
    later = (each for each in generator.iterations.all() if each.number > after)
    rows = [_row(run, marker, each, names) for each in later]
    best = best_iteration(generator)
    stall = run.stalls.filter(item=generator.call_name).first()
    is_refining = generator.stage == Generator.Stage.REFINING and stall is None
    return {
        "run": run,
        "generator": generator,
        "target": target,
        "iterations": rows,
        "latest": len(means),
        "best": best and best.number,
        "curve": score_curves({target: [means]}) if rows else "",
        "is_live": run.status in Run.RESUMABLE and is_refining,
        "stall": stall,
        "sensitive": request.user.has_perm(SENSITIVE),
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
