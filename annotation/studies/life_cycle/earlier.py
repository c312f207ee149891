"""Keeping an arm's earlier results honest, once the arm holds fewer texts than they cover."""

from django.db.models import Value
from django.db.models.functions import Concat

from annotation.models import CounterNarrative, EarlierResult, Study

DROPPED = ". It also covers texts that were rejected before people saw them"


def note_dropped(draft: Study) -> None:
    """Call it while the arms still hold the texts that the review rejected."""
    rejected = draft.stimuli.filter(text__status=CounterNarrative.Status.REJECTED)
    results = EarlierResult.objects.filter(arm__in=rejected.values("arm"))
    results.exclude(source__endswith=DROPPED).update(source=Concat("source", Value(DROPPED)))
