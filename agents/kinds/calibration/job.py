"""Calibration as a kind of run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from django.urls import reverse

from agents.kinds.calibration import launch, report, steps
from agents.kinds.calibration.form import CalibrationForm, cloned_values
from agents.kinds.calibration.inputs import CalibrationInputs
from agents.kinds.calibration.presentation import comparing, document
from agents.kinds.calibration.presentation.methods import methods
from agents.kinds.calibration.roles import JUDGE
from agents.kinds.calibration.validity import is_simulated, why_not_real
from agents.models import Run
from agents.permissions import ADD_RUN, VIEW_RUN, VIEW_STUDY
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, launch_button, launch_url
from agents.runs.stages import Stage, StageSpec, TopicContents
from analysis.evaluation.calibration import terms
from annotation.admin.pages import Page


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    again = launch_url(launch.KIND, clone=run.pk)
    others = [NextStep("Try another panel or model", again, permissions=[ADD_RUN])]
    if comparing.rivals(run).exists():
        side_by_side = reverse("admin:run_calibrations", args=[run.pk])
        others.insert(0, NextStep("Compare side by side", side_by_side))
    if why_not_real(run):
        return others
    inputs, verdicts = CalibrationInputs.of(run), report.report(run)["verdicts"]
    chosen = {"panel": inputs.panel_id, "model": run.profile_id}
    url = launch_url(Run.Kind.REFINEMENT, topic=run.topic.slug, **chosen)
    refine = NextStep("Refine with this panel", url, permissions=[ADD_RUN])
    found = {row["verdict"] if row["current"] else "out of date" for row in verdicts}
    if found == {terms.TRUSTED}:
        return [refine, *others]
    if "out of date" in found:
        others.insert(0, NextStep("Calibrate again", again, permissions=[ADD_RUN]))
    elif terms.NOT_TRUSTED not in found:
        if len(inputs.pairs) == inputs.pairs_available:
            note = "The study has no more pairs to settle this, so validate whatever you refine."
            return [replace(refine, note=note), *others]
        others.insert(0, NextStep("Calibrate on more pairs", again, permissions=[ADD_RUN]))
    return [*others, refine]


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


def _stage(contents: TopicContents) -> Stage:
    about = "A panel judges the pairs that people judged, to show whether it can be trusted."
    stage = Stage("Calibration", about, runs=contents.runs_of(launch.KIND), optional=True)
    return stage.needs(
        "a panel, and a study with judgments",
        bool(contents.panels) and any(study.answered for study in contents.studies),
        launch_button("Calibrate a panel", launch.KIND, VIEW_STUDY, topic=contents.topic.slug),
    )


JOB = Job(
    steps.step,
    steps.progress,
    label="Calibration",
    inputs=CalibrationInputs,
    roles=(JUDGE,),
    tests_its_model=True,
    without_study="is emptied: the ratings that you paid for will have no people's judgments to "
    "be compared with, even if the study is made again.",
    estimate=launch.estimate,
    report=report.report,
    document=document.document,
    findings=document.findings,
    methods=methods,
    exports={
        "verdicts": _export(
            "Verdicts", (*terms.VERDICT_COLUMNS, "real", "current", *terms.REACH_COLUMNS), _verdicts
        ),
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
    stages=(StageSpec(60, _stage),),
    form=CalibrationForm,
    clone=cloned_values,
    pages=[Page("<int:pk>/calibrations/", comparing.side_by_side, "run_calibrations", VIEW_RUN)],
)
