"""Experiments and rating studies whose rows are written directly, with simulated answers."""

import random
from itertools import cycle

from django.utils import timezone

from annotation.defaults import belief_scale, default_consent, reply_scale
from annotation.judging.consent import publish_consent
from annotation.models import Allotment, CounterNarrative, Rating, Response, Study
from tests.factories import make_topic


def topic_with_conditions(slug="moon", claims=2, conditions=("facts", "humour"), texts=2):
    """Each claim has `texts` replies of each condition."""
    topic = make_topic(slug, claims, texts * len(conditions))
    replies = CounterNarrative.objects.filter(claim__topic=topic)
    for text, condition in zip(replies, cycle(conditions)):
        replies.filter(pk=text.pk).update(condition=condition)
    return topic


def bare_experiment(topic, slug="trial", opened=True, **fields):
    """A control, an arm for each condition, and free places."""
    fields = {"annotator_count": 6, "claims_per_annotator": 1} | fields
    study = _study(topic, slug, "experiment", "belief", [belief_scale()], fields)
    arms = {"control": study.arms.create(name="control")}
    for text in CounterNarrative.objects.filter(claim__topic=topic):
        if text.condition not in arms:
            arms[text.condition] = study.arms.create(name=text.condition)
        study.stimuli.create(text=text, arm=arms[text.condition])
    return _opened(study) if opened else study


def bare_rating_study(topic, slug="rated", opened=True, **fields):
    fields = {"annotator_count": 4, "ratings_per_text": 2} | fields
    study = _study(topic, slug, "ratings", "ratings", map(reply_scale, topic.kpis.all()), fields)
    for text in CounterNarrative.objects.filter(claim__topic=topic):
        study.stimuli.create(text=text)
    return _opened(study) if opened else study


def add_responses(study, effects=None, seed=0):
    """Every place answers for one claim. `effects` are in points, by arm."""
    chance, now = random.Random(seed), timezone.now()
    claims, scales = list(study.claims.all()), list(study.scales.all())
    for number, (person, arm) in enumerate(zip(_agreed(study), cycle(study.arms.all()))):
        Allotment.objects.create(study=study, participant=person, number=number, arm=arm)
        claim = chance.choice(claims)
        shown = [one.text for one in arm.stimuli.filter(text__claim=claim)]
        text = chance.choice(shown) if shown else None
        for scale in scales:
            before = chance.randint(35, 75)
            after = round(before + (effects or {}).get(arm.name, 0) + chance.gauss(0, 4))
            Response.objects.create(
                participant=person,
                claim=claim,
                text=text,
                scale=scale,
                before=before,
                after=after,
                seconds=20,
                submitted_at=now,
            )
    return study


def add_ratings(study, seed=0):
    """Every place rates every text."""
    chance, now = random.Random(seed), timezone.now()
    for number, person in enumerate(_agreed(study)):
        Allotment.objects.create(study=study, participant=person, number=number)
        Rating.objects.bulk_create(
            Rating(
                participant=person,
                text_id=stimulus.text_id,
                scale=scale,
                seconds=9,
                submitted_at=now,
                value=1 + stimulus.text_id % 3 + chance.randint(0, 2),
            )
            for stimulus in study.stimuli.all()
            for scale in study.scales.all()
        )
    return study


def _study(topic, slug, kind, compares, scales, fields):
    study = Study.objects.create(
        topic=topic,
        slug=slug,
        name=slug.title(),
        kind=kind,
        compares=compares,
        consent_text=default_consent(compares),
        **fields,
    )
    study.claims.set(topic.claims.all())
    for scale in scales:
        scale.study = study
        scale.save()
    for number in range(1, study.annotator_count + 1):
        study.participants.create(pseudonym=str(number))
    return study


def _opened(study):
    study.status, study.opened_at = Study.Status.OPEN, timezone.now()
    study.resumed_at = study.opened_at
    study.save()
    publish_consent(study)
    return study


def _agreed(study):
    now = timezone.now()
    study.participants.update(consented_at=now, active_at=now, briefed=True, has_finished=True)
    return study.participants.all()
