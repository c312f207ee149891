"""Where a judge's run leads, and how a study leads to it."""

from dataclasses import replace

from django.urls import reverse

from agents.kinds.judge.form import with_worded_pairs
from agents.kinds.judge.inputs import JUDGE_KIND
from agents.kinds.judge.presentation.comparing import rivals
from agents.kinds.judge.report import calibration_of
from agents.kinds.judge.reporting.experiment import has_systems, source_of
from agents.kinds.judge.reporting.tables import Judged, Row
from agents.kinds.judge.reporting.validity import why_not_real
from agents.models import Run
from agents.permissions import ADD_RUN, VIEW_RUN
from agents.runs.next_steps import NextStep, experiment_button, launch_url, study_button
from agents.runs.reports.kept import shown
from agents.runs.stages import latest_done
from analysis.evaluation.calibration import terms
from annotation.admin.actions import Action
from annotation.models import Study


def study_actions(study: Study) -> list[Action]:
    """The way to a model's verdicts comes first, once there are any."""
    runs = list(study.runs.filter(kind=JUDGE_KIND).defer("inputs", "results"))
    runs = [run for run in runs if run.status != Run.Status.CANCELLED]
    actions = []
    if runs:
        shown = runs[0] if runs[0].status in Run.ACTIVE else latest_done(runs) or runs[0]
        label = "A model's verdicts" + " (rehearsal)" * shown.is_rehearsal
        actions.append(Action(label, reverse("admin:run", args=[shown.pk]), [VIEW_RUN]))
    if with_worded_pairs(Study.objects.filter(pk=study.pk)).exists():
        url = launch_url(JUDGE_KIND, topic=study.topic.slug, study=study.pk)
        actions.append(Action("Have a model judge", url, [ADD_RUN]))
    return actions


def next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    if run.kind == JUDGE_KIND and has_systems(run):
        return [*_on_judging(run), experiment_button(run, source_of(run))]
    return _on_judging(run)


def _on_judging(run: Run) -> list[NextStep]:
    judged, again = Judged(run), launch_url(run.kind, clone=run.pk)
    other = "Try another panel or model" if judged.given.readers else "Try another model"
    others = [NextStep(other, again, permissions=[ADD_RUN])]
    # The worker's, where it is up to date, since these take as long as the report.
    report = kept.report if (kept := shown(run).kept()) else None
    if run.kind == JUDGE_KIND and not (report["pairs_compared"] if report else judged.n_compared):
        return [study_button(run.study_id), *others] if run.study_id else []
    if rivals(run).exists():
        side_by_side = reverse("admin:run_calibrations", args=[run.pk])
        others.insert(0, NextStep("Compare side by side", side_by_side))
    if run.kind == JUDGE_KIND and run.study_id:
        return [study_button(run.study_id), *others]
    if why_not_real(run):
        return others
    return _by_verdict(judged, (report or calibration_of(judged))["verdicts"], again, others)


def _by_verdict(
    judged: Judged, verdicts: list[Row], again: str, others: list[NextStep]
) -> list[NextStep]:
    run, inputs = judged.run, judged.given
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
