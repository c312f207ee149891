"""A researcher's decisions about annotators."""

import itertools
from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from analysis.phrases import count
from annotation.allocation import handover
from annotation.allocation.locks import locked
from annotation.allocation.material import approved_pairs
from annotation.allocation.places import set_up_places
from annotation.allocation.shares import fellow_holders
from annotation.batches.writing import insert
from annotation.errors import InputError, required_reason
from annotation.judging.scales import places as scale_places
from annotation.models import Participant, RetiredLink, Study
from annotation.models.counting import counted_annotator
from annotation.models.scales.words import words_of
from annotation.models.studies import new_token
from annotation.models.topics import KEY_LENGTH
from annotation.studies.life_cycle import require_draft

PLACE = ("pk", "pseudonym", "token")


def exclude(participant: Participant, reason: str) -> None:
    """Leave their judgments out of reports. Nothing is deleted, and they are not told."""
    if participant.study.is_pool and participant.consented_at is None:
        raise InputError("Nobody has taken this place yet.")
    _update(participant, excluded=True, exclusion_reason=required_reason(reason))


def exclusion_note(study: Study) -> str:
    """What an exclusion does, where that is not simply to leave someone out."""
    if not study.is_experiment:
        return ""
    return "The report now gives both results: of everyone as assigned, and without the excluded."


def inclusion_warning(participant: Participant) -> str:
    """What to know before `include`, or "" if it only undoes the exclusion."""
    # On scales, a further person's answers double nobody's.
    if participant.counts or participant.withdrawn_at or participant.study.uses_scales:
        return ""
    judged = participant.assignments.filter(
        pair__in=approved_pairs(participant.study), done=True, skipped=False
    )
    if not participant.redone:
        # On Prolific a share is given again with no handover.
        fellows = fellow_holders(participant).filter(counted_annotator())
        judged = judged.filter(pair__in=fellows.values("assignments__pair"))
    if not (pairs := judged.count()):
        return ""
    return (
        f"Annotator {participant} judged {count(pairs, 'pair')} that someone else was also given. "
        "Counting both doubles those pairs in the report, beyond what the design intends."
    )


def include(participant: Participant) -> None:
    _update(participant, excluded=False, exclusion_reason="")


def replace(participant: Participant) -> Participant:
    """End their part, and return the place that takes it on."""
    if participant.study.uses_scales:
        return scale_places.replace(participant)
    return handover.replace(participant)


def revoke_link(participant: Participant) -> None:
    """On scales, the dead link still gives them the debrief."""
    participant.study.retired_links.create(token=participant.token, participant=participant)
    _update(participant, token=new_token(), revoked_at=timezone.now())


def renew_link(participant: Participant) -> None:
    """The old link stops working, and a new one leads to the same place."""
    _retire(participant.study, participant.token)
    _update(participant, token=new_token(), revoked_at=None)


def set_join_link(study: Study, working: bool) -> None:
    """Revoke the study's link, with or without a new one. Those who have enrolled keep theirs."""
    if not study.is_pool:
        raise InputError("This study is by invitation, so it has no link of its own.")
    _retire(study, study.join_token)
    study.join_token = new_token() if working else ""
    study.save(update_fields=["join_token"])


def invite_again(study: Study, people: Sequence[Participant]) -> None:
    """Give a draft's first places to annotators of earlier studies, under their full pseudonyms."""
    prefetch_related_objects(people, "study")
    _invite_again(study, people)


@transaction.atomic
def _invite_again(study: Study, people: Sequence[Participant]) -> None:
    study = locked(study)
    require_draft(study)
    if study.is_pool:
        raise InputError(f"Only a study by invitation can choose its {words_of(study).person}s.")
    gone = set(study.participants.exclude(withdrawn_at=None).values_list("pseudonym", flat=True))
    for person in people:
        if person.withdrawn_at or person.full_pseudonym in gone or person.study_id == study.pk:
            raise InputError(f"{person.full_pseudonym} has withdrawn, or is in this study already.")
        if person.study.simulated:
            raise InputError(f"{person.full_pseudonym} is simulated, and not a person to invite.")
        if len(person.full_pseudonym) > KEY_LENGTH:
            raise InputError(f"{person.full_pseudonym} is over {KEY_LENGTH} characters long.")
    set_up_places(study)
    places = list(study.participants.filter(withdrawn_at=None).values_list(*PLACE, named=True))
    invited = {place.pseudonym for place in places}
    wanted = dict.fromkeys(person.full_pseudonym for person in people)
    names = [name for name in wanted if name not in invited]
    free = [place for place in places if "/" not in place.pseudonym]
    if len(names) > len(free):
        raise InputError(
            f"The study has {len(free)} of {len(places)} places free, too few for {len(names)} "
            f"more. Raise its number of {words_of(study).person}s first."
        )
    # A link that was handed out for the place must not lead to somebody else's name.
    given = list(zip(free, names, strict=False))
    insert(RetiredLink, ("study", "token"), [(study.pk, place.token) for place, _ in given])
    with connection.cursor() as cursor:
        sql = f"UPDATE {Participant._meta.db_table} SET pseudonym = %s, token = %s WHERE id = %s"
        cursor.executemany(sql, [(name, new_token(), place.pk) for place, name in given])


@transaction.atomic
def uninvite(participant: Participant) -> None:
    """Make a draft's place a numbered one again."""
    study = locked(participant.study)
    require_draft(study)
    taken = set(study.participants.exclude(pk=participant.pk).values_list("pseudonym", flat=True))
    number = next(name for name in map(str, itertools.count(1)) if name not in taken)
    _retire(study, participant.token)
    _update(participant, pseudonym=number, token=new_token())


def _retire(study: Study, token: str) -> None:
    if token:
        study.retired_links.create(token=token)


def _update(participant: Participant, **fields: object) -> None:
    for name, value in fields.items():
        setattr(participant, name, value)
    participant.save(update_fields=fields)
