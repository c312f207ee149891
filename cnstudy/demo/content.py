"""The sample content of `cnstudy demo`. Running it again keeps all that is there."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from agents.material.topic_loading import load_topic
from agents.models import ModelProfile
from agents.providers.registry import PROVIDERS
from annotation.errors import InputError, validate
from annotation.models import Participant, Study, Topic
from annotation.studies.life_cycle import claims_with_texts, open_study, save_design
from cnstudy.demo.experiment import add_simulated_experiment
from cnstudy.demo.samples import (
    SYSTEMS_TOPIC,
    add_simulated_comparison,
    add_simulated_study,
    queue_rehearsal,
    use_full_grid,
)
from cnstudy.models import User

TOPIC = "everyday-myths"
NAME = "demo"
ACCOUNT_MARK = "Demo account"


@dataclass(frozen=True)
class Demo:
    username: str
    password: str
    # None once the study has no open place left.
    annotator: Participant | None
    # The profiles whose keys are in the environment.
    models: Sequence[str] = ()


@transaction.atomic
def prepare_demo(samples: bool = True) -> Demo:
    password = _reset_account()
    models = _offer_models()
    topic = Topic.objects.filter(slug=TOPIC).first()
    if topic is None:
        topic = load_topic(TOPIC)
        # Only then: a topic that was there may hold real work.
        if samples:
            _add_samples(topic)
    study = Study.objects.filter(slug=NAME).first() or _open_study(topic)
    annotator = study.participants.filter(
        study__status=Study.Status.OPEN, withdrawn_at=None, assignments__done=False
    ).first()
    return Demo(NAME, password, annotator, models)


def _add_samples(topic: Topic) -> None:
    use_full_grid(topic)
    add_simulated_study(topic)
    if not Topic.objects.filter(slug=SYSTEMS_TOPIC).exists():
        add_simulated_experiment(add_simulated_comparison())
    # By provider, since a profile that is merely called rehearsal could cost money.
    if profile := ModelProfile.objects.filter(provider="rehearsal").first():
        queue_rehearsal(topic, profile)


def _offer_models() -> list[str]:
    """A profile for the dry run, and one for each key in the environment. None is called."""
    keyed = [
        name
        for name, spec in PROVIDERS.items()
        if spec.default_key_env and os.environ.get(spec.default_key_env, "").strip()
    ]
    for name in ("rehearsal", *keyed):
        if not ModelProfile.objects.filter(name=name).exists():
            profile = ModelProfile(name=name, provider=name)
            validate(profile)
            profile.save()
    return keyed


def _reset_account() -> str:
    """Only a hash is stored, so each start needs a new password to print."""
    user, _ = User.objects.get_or_create(
        username=NAME, defaults={"first_name": ACCOUNT_MARK, "is_staff": True, "is_superuser": True}
    )
    if user.first_name != ACCOUNT_MARK:
        raise InputError(
            f"An account called {NAME} exists, and the demo did not make it. "
            "Use `cnstudy serve`, or set CNSTUDY_DATA_DIR to another folder."
        )
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    return password


def _open_study(topic: Topic) -> Study:
    study = Study(topic=topic, slug=NAME, name="Demo study", annotator_count=2, pairs_per_claim=6)
    study.written_by = Study.Writers.AI
    save_design(study, list(claims_with_texts(topic)), list(topic.kpis.all()))
    open_study(study)
    return study
