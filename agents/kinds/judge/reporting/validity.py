"""A verdict belongs to a judge, a model and a KPI as they were. Whether it still holds for them."""

from collections.abc import Iterable

from agents.kinds.judge.inputs import JudgeInputs
from agents.kinds.judge.launch import guiding_readers, questions_of
from agents.kinds.judge.roles import templates_used
from agents.kinds.readers import quality_of
from agents.models import ModelProfile, Panel, Run
from agents.providers.registry import reply_settings
from agents.roles.materials import Reader
from agents.runs.snapshot.role_models import settings_in


def is_simulated(run: Run) -> bool:
    return run.study is not None and run.study.simulated


def has_edited_prompt(run: Run) -> bool:
    inputs = JudgeInputs.of(run)
    return any(inputs.template_versions.get(name) for name in templates_used(inputs))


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
    # A rubric stands for no evaluator, so its verdict holds for whatever it was told.
    if JudgeInputs.of(run).readers and has_edited_prompt(run):
        return "the judge's prompt was edited"
    return "" if run.status == Run.Status.DONE else "unfinished"


def has_model(run: Run, profile: ModelProfile) -> bool:
    return reply_settings(settings_in(run)) == reply_settings(profile.keyless_settings())


def has_personas(run: Run, panel: Panel) -> bool:
    return _as_told(JudgeInputs.of(run).readers) == _as_told(guiding_readers(panel))


def redefined_kpis(run: Run) -> list[str]:
    """Their slugs. A rubric was told the question too, which a draft can change."""
    inputs, current = JudgeInputs.of(run), [quality_of(kpi) for kpi in run.topic.kpis.all()]
    asked = questions_of(run.study) if run.study and inputs.questions else {}
    reworded = {slug for slug, told in inputs.questions.items() if asked.get(slug, told) != told}
    return [each.slug for each in inputs.qualities if each not in current or each.slug in reworded]


def changes_since(run: Run, panel: Panel | None, profile: ModelProfile | None) -> list[str]:
    """What sets this panel and model apart from those that the run tested."""
    changes = []
    if panel is None and JudgeInputs.of(run).readers:
        changes.append("the panel has been deleted")
    elif panel and not has_personas(run, panel):
        changes.append("the panel's personas have changed")
    told = JudgeInputs.of(run).evaluators_know_stance
    is_hostile = panel and panel.audience == Panel.Audience.HOSTILE
    if is_hostile and told != run.topic.evaluators_know_stance:
        changes.append("what evaluators are told of their stance has changed")
    if profile and not has_model(run, profile):
        changes.append(
            f"the model {profile.name} has another id, address, temperature or reasoning effort"
        )
    return changes


def _as_told(readers: Iterable[Reader]) -> list[tuple[str, list[str], list[str]]]:
    """No model sees a pseudonym or the panel's order."""
    return sorted((each.summary, each.own_posts, each.contrasting_posts) for each in readers)
