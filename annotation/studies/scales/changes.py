"""People joining and texts leaving an experiment or a rating study that has opened."""

from collections.abc import Iterator

from django.db import transaction

from annotation.allocation.locks import lock_opened
from annotation.allocation.places import open_places
from annotation.allocation.scales.queues import dealable_claims
from annotation.batches.writing import MANY_ROWS
from annotation.errors import InputError
from annotation.limits import Limit
from annotation.models import TAKING_PART, CounterNarrative, Item, Participant, Study
from annotation.models.scales.words import words_of
from annotation.models.studies import MAX_ANNOTATORS

# They are written in one transaction.
AT_A_TIME = Limit(1, MANY_ROWS)


@transaction.atomic
def add_people(study: Study, more: int, seen: int | None = None) -> None:
    """Open so many places. `seen` is how many the researcher took the study to have.

    A rating study keeps its `annotator_count`, by which its texts were dealt into shares. Each
    newcomer gets the share that fewest have.
    """
    study = lock_opened(study)
    if not study.uses_scales:
        raise InputError(f"The study “{study.name}” compares pairs. Use add_pairs to enlarge it.")
    people, places = f"{words_of(study).person}s", study.participants.count()
    if study.simulated:
        raise InputError(f"The study “{study.name}” is simulated, so it takes no real {people}.")
    if seen not in (None, places):
        raise InputError(
            f"Places have been added since this page was opened, and there are now {places:,}. "
            "Press the button again if you want more still."
        )
    most = min(
        int(AT_A_TIME.high), MAX_ANNOTATORS - study.participants.filter(redone=False).count()
    )
    if most < 1:
        raise InputError(f"A study can have up to {MAX_ANNOTATORS:,} {people}. Work on a copy.")
    if not 1 <= more <= most:
        raise InputError(f"New {people} must number from 1 to {most:,}.")
    if not dealable_claims(study).exists():
        raise InputError(f"Too many texts of “{study.name}” are withdrawn for anyone to take part.")
    open_places(study, more)
    if study.is_experiment:
        study.annotator_count += more
        study.save(update_fields=["annotator_count"])


def pages_waiting(text: CounterNarrative) -> int:
    """Those that its withdrawal cancels. Each is passed over when its turn comes."""
    showing = (Item.Kind.READING, Item.Kind.RATING)
    at_work = Participant.objects.filter(TAKING_PART)
    waiting = Item.objects.filter(text=text, kind__in=showing, done=False, participant__in=at_work)
    return waiting.count()


def claims_lost(text: CounterNarrative) -> Iterator[str]:
    """What to know of each experiment, once this text has been withdrawn."""
    running = (Study.Status.OPEN, Study.Status.PAUSED)
    for stimulus in text.stimuli.filter(study__status__in=running).select_related("study", "arm"):
        study, left = stimulus.study, dealable_claims(stimulus.study)
        if not left.exists():
            yield f"The study “{study.name}” now has nothing to show a newcomer. Close it."
        elif stimulus.arm and not left.filter(pk=text.claim_id).exists():
            yield (
                f"In the study “{study.name}”, the arm “{stimulus.arm}” has no other text for "
                f"claim {text.claim.key}. From now on nobody gets that claim, in any arm."
            )
