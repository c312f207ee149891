"""What can change after a study opens. It is kept as plain values, so an upgrade changes none."""

from typing import Any

from django.db import transaction

from annotation.allocation.material import APPROVED, design_pairs
from annotation.models import CounterNarrative, OpeningPlan, Study
from annotation.signals import opened

Facts = dict[str, Any]

# By field, what a reader calls it. A change of these is given with both values.
SIZES = {
    "annotator_count": "The planned number of people",
    "ratings_per_text": "The number of ratings of each text",
    "screen_out_after": "The number of failed checks that screens someone out",
    "reward": "The reward for finishing",
    "screen_out_reward": "The reward if screened out",
    "language": "The language",
}
# These are too long to quote.
WORDINGS = {
    "consent_text": "The consent text",
    "instructions": "The instructions",
    "background_questions": "The background questions",
    "debrief": "The debrief",
    "phrases": "The phrases on the pages",
    "written_by": "What people are told of who wrote the replies",
    "hides_source": "When people are told who wrote the replies",
}


def store_plan(study: Study) -> None:
    """Call it in the transaction that first opens the study."""
    OpeningPlan.objects.update_or_create(
        study=study, defaults={"facts": facts_of(study), "html": ""}
    )
    transaction.on_commit(lambda: opened.send(Study, study=study), robust=True)


def facts_of(study: Study) -> Facts:
    texts = CounterNarrative.objects.shown_in(study).filter(status=APPROVED)
    labels = texts.exclude(origin=CounterNarrative.Origin.CHECK).values_list(
        "pk", "condition", "technique", "style"
    )
    # An adaptive study replaces its pairs as planned, so its queues' length stands for them.
    adapts = study.allocation == Study.Allocation.ADAPTIVE
    # A rating study grows by its places alone. On Prolific they come and go with its entrants.
    grows = study.is_rating_study and study.enrolment != Study.Enrolment.PROLIFIC
    return {
        "sizes": {name: _plain(getattr(study, name)) for name in SIZES},
        "wordings": {name: getattr(study, name) for name in WORDINGS},
        "claim_kind": study.topic.claim_kind,
        "corrections": {str(pk): said for pk, said in study.claims.values_list("pk", "correction")},
        "texts": {str(pk): rest for pk, *rest in labels},
        "aims": dict(study.scales.values_list("slug", "aim")),
        "places": study.participants.filter(redone=False).count() if grows else None,
        "pairs": None if adapts else design_pairs(study).count(),
        "pairs_per_claim": study.pairs_per_claim if adapts else None,
    }


def _plain(value: object) -> str:
    if value in (None, ""):
        return "none"
    return value if isinstance(value, str) else f"{value:,.2f}".removesuffix(".00")
