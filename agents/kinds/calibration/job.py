"""Calibration as a kind of run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django import forms
from django.urls import reverse

from agents.kinds.calibration import comparing, document, launch, report, steps
from agents.kinds.calibration.judge import JUDGE
from agents.kinds.calibration.people import judged_studies
from agents.kinds.calibration.validity import is_simulated, why_not_real
from agents.models import Panel, Run
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Export, Job, NextStep, launch_url
from agents.runs.launch import Setup
from analysis.evaluation.calibration import terms
from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Study

ADD_RUN = "agents.add_run"


class CalibrationForm(LaunchForm):
    kind = launch.KIND
    permissions = ("annotation.view_study",)
    intro = (
        "Each persona scores pairs that people have judged, in both orders, and chooses between "
        "them. The report says for each KPI whether the panel, with this model, can be trusted. "
        "The model sees the claims and replies, and nothing about any annotator."
    )
    field_order = ["study", "panel", "model"]

    study = forms.ModelChoiceField(
        Study.objects.none(),
        empty_label=None,
        help_text="One in which annotators share pairs also shows how far they agree themselves.",
    )
    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    max_pairs = forms.IntegerField(
        initial=launch.DEFAULT_PAIRS,
        min_value=1,
        max_value=launch.MOST_PAIRS,
        label="Most pairs to judge",
        help_text=(
            "A sample drawn by the seed, shared pairs first. Each costs two calls a persona. A "
            f"verdict needs {terms.FEWEST_PAIRS} for each KPI, and often 200."
        ),
    )

    def prepare(self) -> dict[str, Any]:
        studies, panels = judged_studies(self.topic), self.topic.panels.all()
        if not studies.exists():
            raise InputError(
                f"Calibration needs a study that people have judged, and {self.topic} has none."
            )
        if not panels.exists():
            raise InputError(f"Calibration needs a panel of personas, and {self.topic} has none.")
        self.limit_choices(study=studies, panel=panels)
        return {}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        return launch.launch_calibration(data["study"], data["panel"], setup, data["max_pairs"])


def _clone(run: Run) -> dict[str, Any]:
    inputs = run.inputs
    return {"study": run.study_id, "panel": inputs["panel_id"], "max_pairs": inputs["max_pairs"]}


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    if comparing.rivals(run).exists():
        compare = NextStep("Compare side by side", reverse("admin:run_calibrations", args=[run.pk]))
    else:
        url = launch_url(launch.KIND, clone=run.pk)
        compare = NextStep("Try another panel or model", url, permissions=[ADD_RUN])
    if why_not_real(run):
        return [compare]
    chosen = {"panel": run.inputs["panel_id"], "model": run.profile_id}
    url = launch_url(Run.Kind.REFINEMENT, topic=run.topic.slug, **chosen)
    return [NextStep("Refine with this panel", url, permissions=[ADD_RUN]), compare]


def _export(
    label: str, columns: Sequence[str], rows: Callable[[Run], Iterable[report.Row]]
) -> Export:
    def labelled(run: Run) -> Iterable[report.Row]:
        simulated = {"simulated": int(is_simulated(run))}
        return (row | simulated for row in rows(run))

    return Export(label, [*columns, "simulated"], labelled)


def _verdicts(run: Run) -> list[report.Row]:
    rows = report.report(run)["verdicts"]
    return [row | {flag: int(row[flag]) for flag in ("real", "current")} for row in rows]


JOB = Job(
    steps.step,
    steps.progress,
    label="Calibration",
    roles=(JUDGE,),
    tests_its_model=True,
    estimate=launch.estimate,
    report=report.report,
    document=document.document,
    exports={
        "verdicts": _export("Verdicts", (*terms.VERDICT_COLUMNS, "real", "current"), _verdicts),
        "measures": _export(
            "Statistics", terms.MEASURE_COLUMNS, lambda run: report.report(run)["measures"]
        ),
        "by_score_gap": _export(
            "Score gaps", terms.GAP_COLUMNS, lambda run: report.report(run)["by_score_gap"]
        ),
        "pairs": _export("Pairs", report.PAIR_COLUMNS, report.pair_rows),
        "ratings": _export("Ratings", report.RATING_COLUMNS, report.rating_rows),
    },
    next_steps=_next_steps,
    form=CalibrationForm,
    clone=_clone,
    pages=[
        Page(
            "<int:pk>/calibrations/", comparing.side_by_side, "run_calibrations", "agents.view_run"
        )
    ],
)
