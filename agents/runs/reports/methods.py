"""A run's methods paragraph: its kind's own sentences, inside those that every kind shares."""

from collections.abc import Iterator

from agents.models import Run
from agents.providers.base import ModelSettings
from agents.roles.crew import ATTEMPTS
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS, Report
from agents.runs.reports.left_out import left_out_methods
from agents.runs.snapshot.language import reading_methods
from agents.runs.snapshot.lengths import length_methods
from agents.runs.snapshot.prompt_choices import choices_methods
from agents.runs.snapshot.role_models import models_by_role
from analysis.phrases import count, listed
from analysis.presentation.methods import ETHICS_GAP
from analysis.words import characters_a_word
from annotation.languages.tags import name_of, script_of

PAPER = "Kronfeld et al. (2026)"
POSTS_GAP = (
    "[Participants whose posts were used: say who they were, how and when the posts were "
    "collected, and whether they consented or were paid.]"
)


def run_methods(run: Run, report: Report) -> str:
    sentences = [
        *_opening(run, report),
        *JOBS[run.kind].methods(run, report),
        *left_out_methods(run, report),
        *choices_methods(run),
        *_language(run),
        *reading_methods(run),
        *_models(run, report),
        *length_methods(run),
        f"We used cnstudy {report['version']}, with seed {report['seed']}.",
        ETHICS_GAP,
    ]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def _opening(run: Run, report: Report) -> Iterator[str]:
    if report["rehearsal"]:
        yield "REHEARSAL: this describes a dry run, and is not a result."
    if run.trial_of:
        yield "[This describes a small trial, and not the full run.]"
    if run.status != Run.Status.DONE:
        yield f"[The run is {run.status}: this describes its plan, which it has not completed.]"


def _language(run: Run) -> Iterator[str]:
    if not (language := Inputs.of(run).topic_language):
        return
    name = name_of(language)
    if any(role.writes for role in JOBS[run.kind].roles_after(run.parent_id)):
        yield f"The model was told to write in {name}."
    else:
        yield f"The topic's language was {name}."
    if ratio := characters_a_word(script_of(language)):
        yield f"In lengths and limits, {ratio} characters counted as one word."


def _models(run: Run, report: Report) -> Iterator[str]:
    """Of the roles that were called. A checker with no sources never is."""
    called = {row["role"] for row in report["usage_by_role"]}
    labels = {role.name: role.label.lower() for role in JOBS[run.kind].roles}
    roles: dict[str, list[str]] = {}
    for role, model in models_by_role(run).items():
        if role in called:
            roles.setdefault(_described(model.settings), []).append(labels[role])
    for name, played in roles.items():
        yield f"The model in the role{'s' * (len(played) > 1)} of {listed(played)} was {name}."
    for change in report["model_changes"]:
        yield (
            f"After {count(change['after_calls'], 'call')}, the "
            f"{labels.get(change['role'], change['role'])} was changed from {change['from']} to "
            f"{change['to']}."
        )
    asked = {model["model"] for model in report["role_models"].values()}
    if set(report["reported_models"]) - asked:
        yield f"The responses named their model as {listed(report['reported_models'])}."
    # A run that writes with its parent's prompts keeps no version of those.
    versions = Inputs.of(run.parent or run).template_versions | report["template_versions"]
    if edited := [name for name, n in versions.items() if n and name.partition(".")[0] in called]:
        yield f"[We edited these of cnstudy's prompts: {listed(edited)}. Say how.]"
    if calls := report["usage"]["calls"]:
        began = f"{run.created_at.day} {run.created_at:%B %Y}"
        yield f"The run began on {began}, and made {count(calls, 'model call')}."
    if invalid := report["usage"]["invalid"]:
        yield (
            f"We discarded {count(invalid, 'invalid response')}. After {ATTEMPTS} in a row, a "
            "request went unanswered, or waited for the run to be resumed."
        )


def _described(settings: ModelSettings) -> str:
    temperature, effort, rejected = "default temperature", "", settings.rejected.split()
    if settings.temperature is not None and "temperature" not in rejected:
        temperature = f"temperature {settings.temperature:g}"
    if settings.reasoning_effort and "reasoning_effort" not in rejected:
        effort = f", reasoning effort {settings.reasoning_effort}"
    return f"{settings.model_id} ({settings.provider}, {temperature}{effort})"
