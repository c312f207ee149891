"""A verdict belongs to a panel, a model and a KPI as they were. Whether it still holds for them."""

from collections.abc import Iterable
from dataclasses import asdict

from agents.kinds.calibration.inputs import CalibrationInputs
from agents.kinds.calibration.launch import guiding_readers
from agents.kinds.readers import quality_of
from agents.models import ModelProfile, Panel, Run
from agents.roles.materials import Reader
from agents.runs.inputs import Inputs

# Replies can differ with any of these. Two hosts can serve different weights under one id.
MODEL_SETTINGS = ("provider", "model_id", "base_url", "temperature")


def is_simulated(run: Run) -> bool:
    return run.study is not None and run.study.simulated


def has_edited_prompt(run: Run) -> bool:
    return any(Inputs.of(run).template_versions.values())


def why_not_real(run: Run) -> str:
    """Why its verdicts say nothing of any panel and model, or an empty string."""
    if run.is_rehearsal:
        return "rehearsal"
    if run.study is None:
        return "its study has been deleted"
    if is_simulated(run):
        return "simulated judgments"
    if run.model_changes:
        return "the model changed midway"
    if has_edited_prompt(run):
        return "the judge's prompt was edited"
    return "" if run.status == Run.Status.DONE else "unfinished"


def has_model(run: Run, profile: ModelProfile) -> bool:
    current = asdict(profile.settings())
    return all(run.model_settings[name] == current[name] for name in MODEL_SETTINGS)


def has_personas(run: Run, panel: Panel) -> bool:
    return _as_told(CalibrationInputs.of(run).readers) == _as_told(guiding_readers(panel))


def redefined_kpis(run: Run) -> list[str]:
    """Their slugs."""
    current = [quality_of(kpi) for kpi in run.topic.kpis.all()]
    return [
        quality.slug for quality in CalibrationInputs.of(run).qualities if quality not in current
    ]


def changes_since(run: Run, panel: Panel | None, profile: ModelProfile | None) -> list[str]:
    """What sets this panel and model apart from those that the run tested."""
    changes = []
    if panel is None:
        changes.append("the panel has been deleted")
    elif not has_personas(run, panel):
        changes.append("the panel's personas have changed")
    if profile and not has_model(run, profile):
        changes.append(f"the model {profile.name} has another id, address or temperature")
    return changes


def _as_told(readers: Iterable[Reader]) -> list[tuple[str, list[str], list[str]]]:
    """No model sees a pseudonym or the panel's order."""
    return sorted((each.summary, each.own_posts, each.contrasting_posts) for each in readers)
