"""A study's places, and the first allocation to them."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from django.db.models import Max

from annotation.allocation.auxiliary import drop_unused_notices, practice_pairs
from annotation.allocation.bulk.clearing import clear
from annotation.allocation.dealing import deal, dealt_pairs, require_dealable
from annotation.allocation.drawing import draw, require_drawable
from annotation.allocation.queues import Queues, ordered, store
from annotation.batches import writing
from annotation.batches.writing import in_batches, insert
from annotation.models import Claim, Participant, RetiredLink, Study
from annotation.models.studies import new_token
from annotation.naming import unused_keys
from annotation.worker.tasks import TaskLease

PLACES = "Setting up places"


def queues_if_few(draft: Study, claims: Sequence[Claim] = ()) -> Queues | None:
    """None where they are too many for one transaction. It checks the design either way."""
    if draft.draws_pairs:
        load = require_drawable(draft, claims or draft.claims.all())
    else:
        load = require_dealable(draft, dealt_pairs(draft))
    return first_queues(draft, claims) if load.assignments <= writing.MANY_ROWS else None


def first_queues(draft: Study, claims: Sequence[Claim] = ()) -> Queues:
    """It writes nothing, and can take a minute. Give the `claims` if they are not saved yet."""
    shares = draw(draft, claims or draft.claims.all()) if draft.draws_pairs else deal(draft)
    withdrawn = draft.participants.exclude(withdrawn_at=None).count() if draft.pk else 0
    queues = ordered(draft, shares, draft.annotator_count + withdrawn, {})
    for pair in practice_pairs(draft, shares):
        queues.add_pair(pair)
    return queues


def allocate(draft: Study, queues: Queues, lease: TaskLease | None = None) -> None:
    """Replace its assignments: with a lease in batches, else in the caller's transaction."""
    clear(draft, lease)
    places = set_up_places(draft, lease)
    drop_unused_notices(draft)
    store(draft, queues, places, lease)


def set_up_places(study: Study, lease: TaskLease | None = None) -> list[int]:
    """Give a draft its places. Those already there stay, since their links may be handed out."""
    if study.is_pool:
        # A stranger would otherwise take the place, and name, of someone invited again.
        invited = study.participants.filter(pseudonym__contains="/", withdrawn_at=None)
        retire_places(study, list(invited.values_list("pk", flat=True)), lease)
    # In a study that went back to draft, whoever withdrew is a record and holds no place.
    places = list(study.participants.filter(withdrawn_at=None).values_list("pk", flat=True))
    # Each is dealt a share of its own, also one that a handover once opened.
    study.participants.exclude(share_of=None).update(share_of=None)
    retire_places(study, places[study.annotator_count :], lease)
    added = open_places(study, study.annotator_count - len(places), lease)
    return places[: study.annotator_count] + added


def retire_places(study: Study, places: Sequence[int], lease: TaskLease | None = None) -> None:
    """Their links then say that they have ended."""

    def retire(some: Sequence[int]) -> None:
        going = Participant.objects.filter(pk__in=some)
        tokens = going.values_list("token", flat=True)
        insert(RetiredLink, ("study", "token"), [(study.pk, token) for token in tokens])
        going.only("pk").delete()

    in_batches(places, retire, lease, PLACES)


def open_places(study: Study, count: int, lease: TaskLease | None = None) -> list[int]:
    """The ids of so many new ones."""
    if count <= 0:
        return []
    last = study.participants.aggregate(last=Max("pk"))["last"] or 0
    numbers = unused_keys(study.participants.values_list("pseudonym", flat=True))
    rows = [(study.pk, number, new_token()) for number in islice(numbers, count)]
    in_batches(rows, partial(insert, Participant, ("study", "pseudonym", "token")), lease, PLACES)
    return list(study.participants.filter(pk__gt=last).values_list("pk", flat=True))


def add_places(study: Study, count: int, share_of: int | None = None) -> list[Participant]:
    places = Participant.objects.filter(pk__in=open_places(study, count))
    if share_of:
        places.update(share_of=share_of)
    return list(places)
