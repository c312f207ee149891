"""The one answer to "has the data changed?", for reports, refits and the results library."""

import hashlib

from django.db.models import Exists, OuterRef, Q

from annotation.models import (
    Claim,
    CounterNarrative,
    Pair,
    Participant,
    Question,
    Scale,
    Stimulus,
    Study,
)


def data_version(*studies: Study) -> str:
    """Changes with these studies' answers, with who counts, and with how the texts are labelled.

    It is read from the rows, so no writer has to remember to raise it. It reads no judgment, so
    it is quick at any size: every answer and undo moves its annotator's `active_at`.
    """
    ids = [study.pk for study in studies]
    pairs = Pair.objects.filter(study__in=ids)
    text = OuterRef("pk")
    shown = Q(Exists(pairs.filter(first=text))) | Q(Exists(pairs.filter(second=text)))
    if on_scales := [study.pk for study in studies if study.uses_scales]:
        shown |= Q(Exists(Stimulus.objects.filter(study__in=on_scales, text=text)))
    claims = Claim.objects.filter(topic__in={study.topic_id for study in studies})
    texts = CounterNarrative.objects.filter(shown, claim__in=claims).annotate(blank=Q(text=""))
    tables = [
        Study.objects.filter(pk__in=ids).values_list("created_at", "slug", "kind", "simulated"),
        Participant.objects.filter(study__in=ids).values_list(
            "pk", "pseudonym", "consented_at", "active_at", "excluded", "withdrawn_at"
        ),
        Question.objects.filter(study__in=ids).values_list(
            "pk", "kpi__slug", "kpi__name", "wording"
        ),
        texts.values_list(
            "pk",
            "claim__key",
            "key",
            "technique__key",
            "style__key",
            "condition",
            "origin",
            "status",
            "drafted_for",
            "blank",
        ),
    ]
    if on_scales:
        tables.append(Scale.objects.filter(study__in=on_scales).values_list())
    return digest([list(rows.order_by("pk")) for rows in tables])


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
