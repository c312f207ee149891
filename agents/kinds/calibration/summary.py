"""What is known today of a panel with a model, for whoever is about to refine with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agents.kinds.calibration.launch import KIND
from agents.kinds.judge.inputs import KINDS, JudgeInputs
from agents.kinds.judge.people import judged_studies
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.report import verdicts_and_warnings
from agents.kinds.judge.reporting import validity
from agents.kinds.judge.reporting.tables import Judged, Row
from agents.kinds.judge.stalling import pairs_in
from agents.models import ModelProfile, Panel, Run, TemplateVersion
from agents.roles.prompts import EVALUATOR
from agents.runs.next_steps import launch_url
from analysis.phrases import listed

MOST_STUDIES = 3


@dataclass(frozen=True)
class Line:
    kpi: str
    # Empty where the run has none that holds for the KPI.
    verdict: str
    label: str
    evidence: str


@dataclass(frozen=True)
class CalibrationSummary:
    panel: Panel
    profile: ModelProfile
    # A run for each study, with a line for each of the topic's KPIs. Empty: not calibrated.
    verdicts: list[tuple[Run, list[Line]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Empty while the topic has no judgments to calibrate on.
    launch_url: str = ""


def chosen_summary(chosen: Mapping[str, Any]) -> CalibrationSummary | None:
    """From the valid fields of a refinement's form. None until it has a panel and a model."""
    panel, profile = (
        chosen.get("panel"),
        chosen.get(f"model_{EVALUATOR.name}") or chosen.get("model"),
    )
    return summary_of(panel, profile) if panel and profile else None


def summary_of(panel: Panel, profile: ModelProfile) -> CalibrationSummary:
    topic = panel.topic
    done = topic.runs.filter(kind__in=KINDS, status=Run.Status.DONE)
    runs = [
        run
        for run in done.select_related("study")
        if (run.profile_id == profile.pk or validity.has_model(run, profile))
        and JudgeInputs.of(run).panel_id == panel.pk
        and _size(run)
    ]
    faults = {run: _fault(run, panel, profile) for run in runs}
    holding = _best_by_study([run for run in runs if not faults[run]])
    notes = [faults[run] for run in runs[:1] if faults[run]]
    if holding and TemplateVersion.objects.filter(name__in=list(EVALUATOR.templates)).exists():
        notes.append("The evaluator's prompt has been edited. Calibration does not test that edit.")
    if holding and panel.personas.filter(held_out=True).exists():
        notes.append("The personas held out for confirmation are not part of a calibration.")
    if len(holding) > MOST_STUDIES:
        notes.append(f"These are the latest {MOST_STUDIES} of {len(holding)} studies.")
    url = launch_url(KIND, topic=topic.slug, panel=panel.pk, model=profile.pk)
    verdicts = []
    for run in holding[:MOST_STUDIES]:
        rows, warnings = verdicts_and_warnings(run)
        verdicts.append((run, _lines(run, rows)))
        notes += [f"Run {run.pk}: {warning}" for warning in warnings]
    return CalibrationSummary(
        panel, profile, verdicts, notes, url if judged_studies(topic).exists() else ""
    )


def _size(run: Run) -> int:
    """The pairs that it can be tested on. A judge of a draft has none until people judge."""
    return len(pairs_in(run, JudgeInputs.of(run))) if run.kind == KIND else Judged(run).n_compared


def _fault(run: Run, panel: Panel, profile: ModelProfile) -> str:
    if reason := validity.why_not_real(run):
        return f"Run {run.pk} gave no real verdict: {reason}."
    if changes := validity.changes_since(run, panel, profile):
        return f"Run {run.pk} is out of date: {listed(changes)}."
    return ""


def _best_by_study(runs: list[Run]) -> list[Run]:
    """The largest and then the latest, so that a small lucky rerun cannot hide a failure."""

    def merit(run: Run) -> tuple[int, int, int]:
        return -len(validity.redefined_kpis(run)), _size(run), run.pk

    studies = dict.fromkeys(run.study_id for run in runs)
    return [max((run for run in runs if run.study_id == each), key=merit) for each in studies]


def _lines(run: Run, verdicts: list[Row]) -> list[Line]:
    rows, redefined = {row["kpi"]: row for row in verdicts}, validity.redefined_kpis(run)
    lines = []
    for kpi in run.topic.kpis.all():
        if kpi.slug in redefined:
            lines.append(Line(kpi.name, "", "not calibrated", "Its definition has changed since."))
        elif row := rows.get(kpi.slug):
            lines.append(Line(kpi.name, row["verdict"], say.verdict_label(row), say.in_brief(row)))
        else:
            lines.append(Line(kpi.name, "", "not calibrated", "The study did not ask it."))
    return lines
