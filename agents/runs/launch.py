"""The one way to start a run, whatever its kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from agents.models import ModelProfile, Run
from agents.roles.prompts import LANGUAGE_TEMPLATES
from agents.runs.control import create_run
from agents.runs.cost.budget import Budget, set_budget
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from agents.runs.snapshot.language import language_for
from agents.runs.snapshot.prompt_choices import Choices, under_the_same_rules
from agents.runs.snapshot.role_models import simplest_choice, snapshot
from agents.runs.snapshot.templates import current_templates
from annotation.errors import InputError
from annotation.models import Study, Topic


@dataclass(frozen=True)
class Setup:
    """The choices that every launch form and command shares."""

    profile: ModelProfile | None = None
    # By role. The other roles use `profile`.
    role_profiles: Mapping[str, ModelProfile] = field(default_factory=dict)
    budget: Budget = field(default_factory=Budget)
    seed: int = 0
    user_id: int | None = None
    # It is launched in the admin, by someone who can be asked before any work is left out.
    asks_first: bool = False


@transaction.atomic
def launch(
    kind: str,
    topic: Topic,
    setup: Setup,
    inputs: Inputs | Mapping[str, Any],
    *,
    parent: Run | None = None,
    study: Study | None = None,
) -> Run:
    """Save a queued run, with a copy of its roles' prompts. `control.nudge` then starts it.

    Any `templates` in the inputs stand in place of the current ones, as where a run must write with
    the prompts of its parent.
    """
    roles = JOBS[kind].roles_after(parent)
    _check_models([role.name for role in roles], setup)
    profile, role_profiles = simplest_choice(roles, setup.profile, setup.role_profiles)
    stored = inputs.model_dump(mode="json") if isinstance(inputs, Inputs) else inputs
    templates, versions = current_templates(roles)
    choices = Choices.of(topic, parent, stored.get("panel_id"))
    templates = choices.written_into(templates, roles)
    for name, text in Inputs.model_validate(stored).templates.items():
        if text != templates.get(name):
            templates[name] = text
            versions.pop(name, None)
    templates = under_the_same_rules(templates, roles)
    if language := language_for(topic, parent):
        templates = LANGUAGE_TEMPLATES | templates
    run = create_run(
        profile,
        kind=kind,
        topic=topic,
        parent=parent,
        study=study,
        seed=setup.seed,
        created_by_id=setup.user_id,
        inputs={
            **stored,
            "templates": templates,
            "template_versions": versions,
            "topic_language": language,
            "counts_characters": True,
            "asks_first": setup.asks_first,
            "allow_hashtags": choices.hashtags,
            "evaluators_know_stance": choices.stance,
        },
    )
    for role, own in role_profiles.items():
        if own != profile:
            run.role_models.create(role=role, **snapshot(own))
    set_budget(run, setup.budget)
    return run


def _check_models(roles: list[str], setup: Setup) -> None:
    if bool(roles) != bool(setup.profile):
        raise InputError(f"This kind of run {'needs a' if roles else 'calls no'} model.")
    for role, profile in setup.role_profiles.items():
        if setup.profile is None or role not in roles:
            raise InputError(f"This run has no role {role!r}. Choose from: {', '.join(roles)}.")
        if profile.is_rehearsal != setup.profile.is_rehearsal:
            raise InputError(
                "The rehearsal model cannot share a run with a real one: its placeholders would "
                "spoil the replies that are paid for."
            )
