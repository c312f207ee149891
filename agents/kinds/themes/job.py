"""The analysis by theme as a kind of run. It calls no model."""

from collections.abc import Callable, Iterator
from typing import Any

from django import forms

from agents.kinds.refinement.follow_up.generators import (
    generators_of,
    offer,
    parent_of,
    require_refinement,
    score_warnings,
)
from agents.kinds.refinement.records import target_means
from agents.kinds.themes.document import document
from agents.models import Run
from agents.roles.crew import Crew
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Export, Job, NextStep, Report
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from annotation.errors import InputError

KIND = "themes"
# As in `analysis.evaluation.themes`, which a form must not load: it brings pandas.
TOP_SCORES, WINDOW = 5, 3
SCORE_COLUMNS = ("kpi", "theme", "claim", "iteration", "score")


def launch_analysis(
    parent: Run | None, setup: Setup, top: int = TOP_SCORES, window: int = WINDOW
) -> Run:
    """Claims are grouped by the themes that they have now, which the run keeps."""
    parent = require_refinement(parent, "An analysis by theme")
    if min(top, window) < 1:
        raise InputError("The number of top scores and the window must each be at least 1.")
    generators = generators_of(parent)
    curves = [
        {
            "kpi": each.brief["target"],
            "theme": each.claim.theme.key if each.claim.theme else "",
            "claim": each.claim.key,
            "scores": target_means(each),
        }
        for each in generators
    ]
    themes = {theme.key: theme.name for each in generators if (theme := each.claim.theme)}
    inputs = {"top": top, "window": window, "themes": themes, "curves": curves}
    return launch(KIND, parent.topic, setup, inputs, parent=parent)


class AnalysisForm(LaunchForm):
    kind = KIND
    needs_parent = True
    intro = (
        "Compares the themes of a refinement's claims on their score curves, peaks and gains. "
        "It calls no model. To regroup the claims, change their themes under Claims first."
    )

    top = forms.IntegerField(
        initial=TOP_SCORES,
        min_value=1,
        label="Top scores",
        help_text="How many of a claim's best iterations make its peak.",
    )
    window = forms.IntegerField(
        initial=WINDOW,
        min_value=1,
        help_text="A delta compares this many iterations up to the best with as many at the start.",
    )

    def prepare(self) -> dict[str, Any]:
        require_refinement(self.parent, "An analysis by theme")
        return {}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        return launch_analysis(self.parent, setup, data["top"], data["window"])


def _scores(run: Run) -> Iterator[dict[str, Any]]:
    for curve in run.inputs["curves"]:
        for iteration, score in enumerate(curve["scores"], start=1):
            yield curve | {"iteration": iteration, "score": score}


def _step(run: Run, crew: Crew, lease: Lease) -> bool:
    import pandas as pd

    from analysis.evaluation.themes import by_theme
    from analysis.results import as_json

    scores = pd.DataFrame(_scores(run), columns=SCORE_COLUMNS)
    found = by_theme(scores, top=run.inputs["top"], window=run.inputs["window"], seed=run.seed)
    with lease.fenced():
        Run.objects.filter(pk=run.pk).update(results=as_json(found))
    return False


def _results(run: Run) -> dict[str, Any]:
    return Run.objects.values_list("results", flat=True).get(pk=run.pk)


def _report(run: Run) -> Report:
    settings = {name: run.inputs[name] for name in ("top", "window", "themes")}
    found = _results(run)
    warnings = [*score_warnings(parent_of(run)), *found.get("warnings", [])]
    return {"from_run": run.parent_id, **settings, **found, "warnings": warnings}


def _rows(key: str) -> Callable[[Run], list[dict[str, Any]]]:
    return lambda run: _results(run).get(key, [])


def _claims(run: Run) -> Iterator[dict[str, Any]]:
    for peak, delta in zip(_rows("peaks")(run), _rows("deltas")(run), strict=True):
        yield peak | delta


def _next_steps(run: Run) -> list[NextStep]:
    return offer(
        parent_of(run),
        Run.Kind.VALIDATION,
        "Draft a validation study",
        "annotation.add_study",
        note="These are agents' scores. Next, ask people.",
    )


_CLAIM_COLUMNS = ("kpi", "theme", "claim", "iterations", "best_iteration", "peak", "delta")
JOB = Job(
    _step,
    lambda run: (int(bool(_results(run))), 1),
    label="Analysis by theme",
    report=_report,
    document=document,
    exports={
        "scores": Export("Scores", SCORE_COLUMNS, _scores),
        "curves": Export(
            "Curves", ("kpi", "theme", "iteration", "n", "mean", "sd"), _rows("curves")
        ),
        "claims": Export("Peaks and deltas", (*_CLAIM_COLUMNS, "chance_delta"), _claims),
        "tests": Export(
            "Tests", ("kpi", "measure", "n_themes", "n", "h", "p"), _rows("theme_tests")
        ),
        "pairs": Export(
            "Dunn's tests",
            ("kpi", "measure", "theme", "other_theme", "p_holm"),
            _rows("theme_pairs"),
        ),
    },
    next_steps=_next_steps,
    offers=lambda run: offer(run, KIND, "Analyse by theme"),
    form=AnalysisForm,
    clone=lambda run: {"top": run.inputs["top"], "window": run.inputs["window"]},
)
