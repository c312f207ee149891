"""What a study is made of: its fields, claims, texts, pairs and questions."""

import re
import secrets
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from annotation.allocation import pilot_texts
from annotation.allocation.material import design_pairs, replies
from annotation.allocation.systems.lineup import contested_claims, lineup, pairs_of
from annotation.models import (
    Claim,
    CounterNarrative,
    Kpi,
    Pair,
    Question,
    Study,
    Topic,
)
from annotation.models.studies.scale_faults import OF_EXPERIMENTS, OF_RATINGS, foreign_fields
from annotation.models.texts import TextQuerySet
from annotation.naming import first_unused, short_form

# What opening a study fixes.
DESIGN = [
    "compares",
    "conditions",
    "ties",
    "annotator_count",
    "pairs_per_claim",
    "claims_per_annotator",
    "allocation",
    "judges_per_pair",
    "anchor_pairs",
    "adaptive_aim",
    "best_few",
    "fixed_percent",
    "seed",
    "enrolment",
    "practice_pairs",
    "check_pairs",
    "check_text",
    "repeat_pairs",
]
# The same, of an experiment or a rating study.
SCALE_DESIGN = OF_EXPERIMENTS + OF_RATINGS
# What a researcher may still change once a study has opened.
SETTINGS = [
    "name",
    "consent_text",
    "instructions",
    "background_questions",
    "debrief",
    "language",
    "written_by",
    "hides_source",
    "lease_minutes",
    "completion_code",
    "screen_out_code",
    "reward",
    "screen_out_reward",
    "screen_out_after",
    "min_seconds",
]
# These may change too, through `Study.set_phrases`.
PHRASES = ["phrases", "phrases_language"]


def design_fields(study: Study) -> list[str]:
    """Those that its kind has."""
    foreign = foreign_fields(study)
    return [name for name in DESIGN + SCALE_DESIGN if name not in foreign]


def claims_with_texts(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(pk__in=pilot_texts().values("claim"))


def default_claims(study: Study) -> list[Claim]:
    if study.kind == Study.Kind.SYSTEMS:
        return contested_claims(study.topic, study.conditions)
    return list(claims_with_texts(study.topic))


def unused_slug(name: str, renamed: Study | None = None) -> str:
    # Of a name in another script, only the numbers are kept.
    stem = (short_form(name) or "-".join(["study", *re.findall("[0-9]+", name)]))[:90]
    others = Study.objects.filter(slug__startswith=stem)
    if renamed and renamed.pk:
        others = others.exclude(pk=renamed.pk)
    return first_unused(stem, set(others.values_list("slug", flat=True)))


def unused_seed() -> int:
    """For a study that must not repeat an earlier one's pairs, order and sides."""
    taken = set(Study.objects.values_list("seed", flat=True))
    while (seed := secrets.randbelow(1_000_000) + 1) in taken:
        pass
    return seed


def asked_kpis(study: Study) -> list[Kpi]:
    return [question.kpi for question in study.questions.select_related("kpi")]


def paired_texts(study: Study) -> TextQuerySet:
    """Or, where the study has no pairs, those that it shows alone."""
    return CounterNarrative.objects.shown_in(study)


def is_rehearsal(study: Study) -> bool:
    """The texts count too, so that the label does not hang on whoever built the study."""
    placeholder = CounterNarrative.Origin.REHEARSAL
    return study.rehearsal or paired_texts(study).filter(origin=placeholder).exists()


def label_drawn(draft: Study) -> None:
    """Call it after drawing: a draft is a rehearsal only by the texts that it has now."""
    draft.rehearsal = False
    draft.rehearsal = is_rehearsal(draft)
    draft.save(update_fields=["rehearsal"])


def needs_drawing(draft: Study) -> bool:
    """A draft keeps the allocation that was previewed, unless a text of it cannot be shown.

    Systems must all meet, so their pairs are also drawn again for a new or relabelled text.
    """
    if draft.kind == Study.Kind.SYSTEMS:
        due = pairs_of(draft, lineup(draft, draft.claims.all()))
        made = set(design_pairs(draft).values_list("first", "second"))
        return not made or made != {(pair.first_id, pair.second_id) for pair in due}
    paired = paired_texts(draft) & replies()
    return not draft.pairs.exists() or paired.exclude(pk__in=pilot_texts()).exists()


def pairs_to_deal(study: Study) -> QuerySet[Pair]:
    """A draft's ready-made pairs, if every text that awaits review is approved."""
    rejected = CounterNarrative.Status.REJECTED
    return design_pairs(study).exclude(Q(first__status=rejected) | Q(second__status=rejected))


def copy_questions(study: Study, kpis: Sequence[Kpi]) -> None:
    study.questions.all().delete()
    shown = study.phrasebook.as_shown
    Question.objects.bulk_create(
        Question(study=study, kpi=kpi, wording=shown(kpi.question)) for kpi in kpis
    )
