"""Saving the draft of an experiment or a rating study. It has places, and no queues."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import count
from typing import Any, TypeVar

from django.db import IntegrityError, transaction
from django.db.models import Model

from analysis.conventions import CONTROL
from analysis.experiments.planning import POWER, people_needed, power
from annotation.allocation.locks import current, locked
from annotation.allocation.places import set_up_places
from annotation.batches.writing import in_batches, insert
from annotation.defaults import default_consent
from annotation.errors import InputError, validate
from annotation.models import (
    Claim,
    CounterNarrative,
    EarlierResult,
    Item,
    Response,
    Scale,
    Stimulus,
    Study,
    Topic,
)
from annotation.models.studies import MAX_ANNOTATORS
from annotation.studies.life_cycle import label_drawn, require_draft, unused_seed, unused_slug
from annotation.studies.life_cycle.scale_rules import (
    Arms,
    arms_of,
    earlier_of,
    kept_stimuli,
    require_experiment,
    require_ratings,
    require_scales,
    thawed_scales,
)
from annotation.studies.scales.power import Power, power_with
from annotation.tables.text import tidy

EXPERIMENT_STEM, RATINGS_STEM = "Experiment", "Ratings"
USUAL_PARTICIPANTS, USUAL_CLAIMS_EACH, USUAL_RATINGS = 300, 3, 3

Earlier = Mapping[str, Sequence[EarlierResult]]
Row = TypeVar("Row", bound=Model)


def new_experiment(topic: Topic, **fields: Any) -> Study:
    """Unsaved. It needs too many people to invite one by one, so it has one link for all."""
    usual = {
        "kind": Study.Kind.EXPERIMENT,
        "compares": Study.Compares.BELIEF,
        "annotator_count": USUAL_PARTICIPANTS,
        "claims_per_annotator": USUAL_CLAIMS_EACH,
        "enrolment": Study.Enrolment.OPEN,
    }
    return _new(topic, EXPERIMENT_STEM, usual | fields)


def new_rating_study(topic: Topic, **fields: Any) -> Study:
    usual = {
        "kind": Study.Kind.RATINGS,
        "compares": Study.Compares.RATINGS,
        "annotator_count": USUAL_RATINGS,
        "ratings_per_text": min(USUAL_RATINGS, fields.get("annotator_count", USUAL_RATINGS)),
    }
    return _new(topic, RATINGS_STEM, usual | fields)


def save_experiment(
    study: Study,
    claims: Iterable[Claim],
    arms: Arms,
    scales: Sequence[Scale],
    earlier: Earlier | None = None,
) -> None:
    """Save a new experiment or a draft. It adds the control, and passes over other claims' texts.

    A text may still await review: the experiment then cannot open until it is approved.
    """
    study.kind, study.compares = Study.Kind.EXPERIMENT, Study.Compares.BELIEF
    _require_savable(study, scales)
    claims = list(dict.fromkeys(claims))
    arms = {name: _usable(study, claims, texts) for name, texts in arms.items()}
    require_experiment(study, claims, arms, len(scales))
    if study.claims_per_annotator:
        study.claims_per_annotator = min(study.claims_per_annotator, len(claims))
    require_plan(study, scales[0])
    _store(study, claims, {CONTROL: [], **arms}, scales, earlier or {})


def save_rating_study(
    study: Study,
    claims: Iterable[Claim],
    texts: Iterable[CounterNarrative],
    scales: Sequence[Scale],
) -> None:
    """The same for a rating study. A claim that has none of the texts is left out."""
    study.kind, study.compares = Study.Kind.RATINGS, Study.Compares.RATINGS
    _require_savable(study, scales)
    claims = list(claims)
    texts = _usable(study, claims, texts)
    require_ratings(study, len(texts), len(scales))
    answered = {text.claim_id for text in texts}
    _store(study, [claim for claim in claims if claim.pk in answered], {"": texts}, scales, {})


def save_again(draft: Study) -> None:
    """With its own fields changed, and its claims, texts and scales as they are."""
    claims, scales = draft.claims.all(), thawed_scales(draft)
    if current(draft).compares != draft.compares:
        raise InputError(f"To change the question of “{draft.name}”, edit its design in the admin.")
    if draft.is_experiment:
        arms = arms_of(draft)
        save_experiment(draft, claims, arms, scales, earlier_of(draft, arms))
    else:
        save_rating_study(draft, claims, texts_of(draft), scales)


def copy_design(original: Study, draft: Study) -> None:
    """In the transaction that saves the copy. Opening says if the design no longer holds."""
    arms = {CONTROL: [], **arms_of(original)} if draft.is_experiment else {"": texts_of(original)}
    _write(draft, arms, thawed_scales(original), earlier_of(original, arms))


def reopen_design(study: Study) -> None:
    """In the transaction that takes it back to draft. Nobody keeps what chance gave them."""
    for model in (Item, Response):
        model.objects.filter(participant__study=study).delete()
    study.allotments.all().delete()
    Scale.objects.bulk_update(thawed_scales(study), ["wording", "labels"])


def consent_for(compares: str, text: str) -> str:
    """The default of another kind would describe a task that nobody is given."""
    is_default = tidy(text) in map(default_consent, Study.Compares.values)
    return default_consent(compares) if is_default else text


def texts_of(study: Study) -> list[CounterNarrative]:
    return [stimulus.text for stimulus in kept_stimuli(study).select_related("text__claim")]


def planned_power(study: Study, claims: int, arms: int, first: Scale) -> Power:
    return power_with(study, claims, arms, first.lowest or 0, first.highest or 0)


def enough_participants(study: Study, claims: int, arms: int, first: Scale) -> int:
    """For 80% power, or as many as a study can have. `arms` leaves out the control."""
    plan = planned_power(study, claims, arms, first)
    if power(plan.effect, MAX_ANNOTATORS, plan.assumed) < POWER:
        return MAX_ANNOTATORS
    return min(people_needed(plan.effect, plan.assumed), MAX_ANNOTATORS)


def _new(topic: Topic, stem: str, fields: dict[str, Any]) -> Study:
    taken = set(topic.studies.values_list("name", flat=True))
    earlier = topic.studies.filter(kind=fields["kind"]).count()
    names = (f"{stem} {number}" for number in count(earlier + 1))
    name = fields.get("name") or next(name for name in names if name not in taken)
    usual = {
        "slug": unused_slug(name),
        "seed": unused_seed(),
        "consent_text": default_consent(fields["compares"]),
    }
    return Study(topic=topic, **usual | fields | {"name": name})


def _require_savable(study: Study, scales: Sequence[Scale]) -> None:
    if study.pk:
        require_draft(current(study))
    study.consent_text = consent_for(study.compares, study.consent_text)
    validate(study)
    require_scales(study, scales)


def _usable(
    study: Study, claims: Sequence[Claim], texts: Iterable[CounterNarrative]
) -> list[CounterNarrative]:
    if stray := [claim for claim in claims if claim.topic_id != study.topic_id]:
        raise InputError(f"Claim {stray[0].key} is not of the topic {study.topic}.")
    chosen = {claim.pk for claim in claims}
    texts = [text for text in dict.fromkeys(texts) if text.claim_id in chosen]
    for text in texts:
        if not text.text or text.status == text.Status.REJECTED or text.origin == text.Origin.CHECK:
            raise InputError(
                f"{text} of claim {text.claim.key} is rejected, or is no worded reply. "
                "Leave it out."
            )
    return texts


def require_plan(study: Study, first: Scale) -> None:
    length = (first.highest or 0) - (first.lowest or 0)
    if (study.planned_effect or 0) > length or (study.planned_sd or 0) > length / 2:
        raise InputError(
            f"“{first}” goes from {first.lowest} to {first.highest}, so the effect to detect can "
            f"be at most {length}, and the standard deviation at most {length / 2:g}. "
            "Change them, or leave them empty."
        )


def _store(
    study: Study, claims: Sequence[Claim], arms: Arms, scales: Sequence[Scale], earlier: Earlier
) -> None:
    stored_as = study.pk
    try:
        with transaction.atomic():
            if study.pk:
                require_draft(locked(study))
            study.save()
            study.claims.set(claims)
            _write(study, arms, scales, earlier)
    except IntegrityError as error:
        study.pk = stored_as
        raise InputError(
            "A claim or text was deleted meanwhile, or the short name was taken. Save again."
        ) from error


def _write(study: Study, arms: Arms, scales: Sequence[Scale], earlier: Earlier) -> None:
    """A rating study's texts are under the name ""."""
    for old in (study.stimuli, study.arms, study.scales):
        old.all().delete()
    Scale.objects.bulk_create(_fresh(scale, study=study) for scale in scales)
    for name, texts in arms.items():
        arm = study.arms.create(name=name) if name else None
        rows = [(study.pk, arm and arm.pk, text.pk) for text in texts]
        in_batches(rows, partial(insert, Stimulus, ("study", "arm", "text")), None)
        EarlierResult.objects.bulk_create(_fresh(one, arm=arm) for one in earlier.get(name, ()))
    set_up_places(study)
    label_drawn(study)


def _fresh(row: Row, **fields: Any) -> Row:
    row = copy(row)
    row.pk, row._state.adding = None, True
    for name, value in fields.items():
        setattr(row, name, value)
    return row
