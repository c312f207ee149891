"""The one way to start a run, whatever its kind."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Model

from agents.models import ModelProfile, RoleModel, Run
from agents.roles.prompts import LANGUAGE_TEMPLATES
from agents.runs.cost.budget import Budget, check_budget
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from agents.runs.snapshot.language import language_for
from agents.runs.snapshot.prompt_choices import Choices, under_the_same_rules
from agents.runs.snapshot.role_models import simplest_choice, snapshot
from agents.runs.snapshot.templates import current_templates
from annotation.errors import InputError, validate
from annotation.models import Study, Topic

# A launch saves them in one transaction, which annotators' saves wait for.
MOST_ROWS = 25_000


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
    # False leaves the run unsaved, with no id, so that it is worked out with no lock held.
    saves: bool = True


def launch(
    kind: str,
    topic: Topic,
    setup: Setup,
    inputs: Inputs | Mapping[str, Any],
    *,
    parent: Run | None = None,
    study: Study | None = None,
) -> Run:
    """`plan` and `queue`, for a kind that starts with no rows of its own."""
    return queue(plan(kind, topic, setup, inputs, parent=parent, study=study), setup)


def plan(
    kind: str,
    topic: Topic,
    setup: Setup,
    inputs: Inputs | Mapping[str, Any],
    *,
    parent: Run | None = None,
    study: Study | None = None,
) -> Run:
    """An unsaved run, with a copy of its roles' prompts. A kind may add to `run.unsaved.rows`.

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
    run = Run(
        **snapshot(profile),
        version=settings.CNSTUDY_VERSION,
        budget_dollars=setup.budget.dollars,
        budget_calls=setup.budget.calls,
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
    run.unsaved.rows += [
        RoleModel(run=run, role=role, **snapshot(own))
        for role, own in role_profiles.items()
        if own != profile
    ]
    check_budget(run, setup.budget)
    validate(run)
    return run


def queue(run: Run, setup: Setup) -> Run:
    """Save a planned run, unless `setup` says not to. `control.nudge` then starts it."""
    if (rows := len(run.unsaved.rows)) > MOST_ROWS:
        raise InputError(
            f"A run starts with at most {MOST_ROWS:,} texts, prompts and comments, and this has "
            f"{rows:,}. Choose fewer claims or texts, and start a second run for the rest."
        )
    return save(run) if setup.saves else run


def save(run: Run) -> Run:
    tables: dict[type[Model], list[Model]] = {}
    with saving():
        for step in run.unsaved.first:
            step()
        run.save()
        for row in run.unsaved.rows:
            tables.setdefault(type(row), []).append(row)
        for model, rows in tables.items():
            model._default_manager.bulk_create(rows)
    del run.unsaved
    return run


@contextmanager
def saving() -> Iterator[None]:
    """A transaction for a run that was planned outside it. Its keys are checked at the commit."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise InputError(
            "Something that this run uses was changed or deleted just now, so it was not started. "
            "Check your choices, and start it again."
        ) from error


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
