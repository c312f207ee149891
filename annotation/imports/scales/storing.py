"""Checked answers to the rows of a closed study."""

from functools import cache
from typing import Any

from django.db import connection

from annotation.defaults import default_consent
from annotation.imports.catalog import any_rehearsal
from annotation.imports.plans import Plan, Stage
from annotation.imports.scales.reading import AnswerReader
from annotation.models import Allotment, Arm, Participant, Rating, Response, Stimulus, Study

_TIMING = ("seconds", "submitted_at")


def add_study(plan: Plan[Any], reader: AnswerReader, slug: str, name: str) -> Study:
    material, people = reader.material, reader.people.found.values()
    reader.catalog.add_to_plan()
    reader.add_kpis()
    study = Study(
        topic=plan.topic,
        slug=slug,
        name=name,
        kind=Study.Kind.IMPORTED,
        compares=reader.compares,
        status=Study.Status.CLOSED,
        consent_text=default_consent(reader.compares),
        annotator_count=len(people),
        rehearsal=reader.rehearsal or any_rehearsal(material.texts.values()),
        simulated=reader.simulated,
        covariates=reader.covariates.names,
        asks_before=any(answer.before is not None for answer in reader.answers),
    )
    plan.add_study(study)
    for scale in reader.scales.found.values():
        scale.study = study
    arms = {name: Arm(study=study, name=name) for name in reader.arms}
    participants = {person.name: person.participant(study) for person in people}
    for rows in (
        list(reader.scales.found.values()),
        list(arms.values()),
        [Study.claims.through(study=study, claim=claim) for claim in material.claims.values()],
        [
            Stimulus(study=study, text=text, arm=arms.get(material.conditions[key]))
            for key, text in material.texts.items()
        ],
        list(participants.values()),
    ):
        plan.add(rows, under="study")

    def allot(stage: Stage) -> None:
        ids = {arm.name: arm.pk for arm in arms.values()}
        rows = [
            (study.pk, participants[person.name].pk, number, ids.get(person.arm or ""))
            for number, person in enumerate(people)
        ]
        stage.insert(Allotment, ["study", "participant", "number", "arm"], rows)

    plan.write(len(people), allot)
    write = _write_responses if study.is_experiment else _write_ratings
    plan.write(len(reader.answers), lambda stage: write(stage, reader, participants))
    return study


def _write_responses(stage: Stage, reader: AnswerReader, people: dict[str, Participant]) -> None:
    claims, texts, scales = reader.material.claims, reader.material.texts, reader.scales.found
    stamp = cache(connection.ops.adapt_datetimefield_value)
    as_json: Any = Response._meta.get_field("covariates")
    stage.insert(
        Response,
        ["participant", "claim", "text", "scale", "before", "after", "covariates", *_TIMING],
        [
            (
                people[person].pk,
                claims[claim].pk,
                texts[claim, text].pk if text else None,
                scales[scale].pk,
                before,
                after,
                as_json.get_db_prep_save(covariates, connection),
                seconds,
                stamp(at),
            )
            for person, claim, text, scale, before, after, covariates, seconds, at in reader.answers
        ],
    )


def _write_ratings(stage: Stage, reader: AnswerReader, people: dict[str, Participant]) -> None:
    texts, scales = reader.material.texts, reader.scales.found
    stamp = cache(connection.ops.adapt_datetimefield_value)
    stage.insert(
        Rating,
        ["participant", "text", "scale", "value", *_TIMING],
        [
            (people[who].pk, texts[claim, text or ""].pk, scales[scale].pk, value, took, stamp(at))
            for who, claim, text, scale, _, value, _, took, at in reader.answers
        ],
    )
