"""Judgments, assignments and texts as rows. The importers read these back unchanged."""

from collections.abc import Generator, Iterator
from datetime import UTC
from typing import Any

from django.db.models import QuerySet

from annotation.allocation.locks import current, require_allocated
from annotation.allocation.material import replies
from annotation.models import Assignment, CounterNarrative, Judgment, Study, Topic
from annotation.models.counting import LEFT_CHOSEN
from annotation.studies.life_cycle import is_rehearsal, paired_texts
from annotation.tables.text import tidy

Row = dict[str, Any]

CHUNK_SIZE = 2000

JUDGMENT_COLUMNS = [
    "annotator",
    "claim",
    "left",
    "right",
    "kpi",
    "left_chosen",
    "chosen",
    "left_technique",
    "left_style",
    "right_technique",
    "right_style",
    "left_condition",
    "right_condition",
    "pair_type",
    "gold",
    "note",
    "excluded",
    "seconds",
    "submitted_at",
    "rehearsal",
    "left_origin",
    "right_origin",
    "kpi_name",
    "question",
    "claim_text",
    "left_text",
    "right_text",
    "simulated",
]
ASSIGNMENT_COLUMNS = [
    "annotator",
    "claim",
    "left",
    "right",
    "kpis",
    "position",
    "pair_type",
    "done",
    "rehearsal",
    "skipped",
    "simulated",
]
TEXT_COLUMNS = [
    "claim",
    "id",
    "text",
    "technique",
    "style",
    "condition",
    "status",
    "origin",
    "rehearsal",
    "claim_text",
    "technique_name",
    "style_name",
]


def judgment_rows(study: Study) -> Generator[Row]:
    """One row a choice, by annotator and then in the order that they were made."""
    texts = {text.pk: _text_row(text) for text in _with_labels(paired_texts(study))}
    rehearsal = int(is_rehearsal(study))
    kpis = {kpi.pk: kpi for kpi in study.topic.kpis.all()}
    questions = {asked.kpi_id: tidy(asked.wording) for asked in study.questions.all()}
    judgments = (
        Judgment.objects.filter(
            assignment__participant__study=study, assignment__participant__withdrawn_at=None
        )
        .with_preference()
        .order_by("assignment__participant_id", "pk")
        .values_list(
            "assignment__participant__pseudonym",
            "assignment__participant__excluded",
            "assignment__left_id",
            "assignment__right_id",
            "assignment__pair__pair_type",
            "assignment__pair__gold_id",
            "assignment__pair__note",
            "kpi_id",
            "preference",
            "chosen_id",
            "seconds",
            "submitted_at",
        )
    )
    for values in judgments.iterator(CHUNK_SIZE):
        annotator, excluded, left_id, right_id, pair_type, gold_id, note = values[:7]
        kpi_id, preference, chosen_id, seconds, submitted_at = values[7:]
        left, right, kpi = texts[left_id], texts[right_id], kpis[kpi_id]
        yield {
            "annotator": annotator,
            "claim": left["claim"],
            "left": left["id"],
            "right": right["id"],
            "kpi": kpi.slug,
            "left_chosen": LEFT_CHOSEN[preference],
            "chosen": texts[chosen_id]["id"] if chosen_id else "",
            "left_technique": left["technique"],
            "left_style": left["style"],
            "right_technique": right["technique"],
            "right_style": right["style"],
            "left_condition": left["condition"],
            "right_condition": right["condition"],
            "pair_type": pair_type,
            "gold": texts[gold_id]["id"] if gold_id else "",
            "note": tidy(note),
            "excluded": int(excluded),
            "seconds": seconds,
            "submitted_at": submitted_at.astimezone(UTC).isoformat() if submitted_at else "",
            "rehearsal": rehearsal,
            "left_origin": left["origin"],
            "right_origin": right["origin"],
            "kpi_name": kpi.name,
            "question": questions.get(kpi_id, kpi.question),
            "claim_text": left["claim_text"],
            "left_text": left["text"],
            "right_text": right["text"],
            "simulated": int(study.simulated),
        }


def assignment_rows(study: Study) -> Generator[Row]:
    """One row an annotator and pair, in the order of their queue."""
    rehearsal = int(is_rehearsal(study))
    all_kpis = " ".join(study.questions.values_list("kpi__slug", flat=True))
    assignments = (
        Assignment.objects.filter(participant__study=study, participant__withdrawn_at=None)
        # In the same statement, since an allocation may begin while this export waits its turn.
        .filter(participant__study__allocating={})
        .order_by("participant_id", "position")
        .values_list(
            "participant__pseudonym",
            "pair__claim__key",
            "left__key",
            "right__key",
            "pair__kpi__slug",
            "pair__pair_type",
            "done",
            "skipped",
        )
    )
    previous, position = None, 0
    for values in assignments.iterator(CHUNK_SIZE):
        annotator, claim, left, right, kpi, pair_type, done, skipped = values
        position = position + 1 if annotator == previous else 1
        previous = annotator
        yield {
            "annotator": annotator,
            "claim": claim,
            "left": left,
            "right": right,
            "kpis": kpi or all_kpis,
            "position": position,
            "pair_type": pair_type,
            "done": int(done),
            "rehearsal": rehearsal,
            "skipped": int(skipped),
            "simulated": int(study.simulated),
        }
    if previous is None:
        require_allocated(current(study))


def text_rows(topic: Topic) -> Generator[Row]:
    """Every text, approved or not, by claim and then in the order that they were added."""
    yield from rows_of_texts(replies().filter(claim__topic=topic))


def rows_of_texts(texts: QuerySet[CounterNarrative]) -> Generator[Row]:
    yield from map(_text_row, _with_labels(texts.order_by("claim_id", "pk")))


def _with_labels(texts: QuerySet[CounterNarrative]) -> Iterator[CounterNarrative]:
    return texts.select_related("claim", "technique", "style").iterator(CHUNK_SIZE)


def _text_row(text: CounterNarrative) -> Row:
    return {
        "claim": text.claim.key,
        "id": text.key,
        "text": tidy(text.text),
        "technique": text.technique.key if text.technique else "",
        "style": text.style.key if text.style else "",
        "condition": text.condition,
        "status": text.status,
        "origin": text.origin,
        "rehearsal": int(text.origin == CounterNarrative.Origin.REHEARSAL),
        "claim_text": tidy(text.claim.text),
        "technique_name": text.technique.name if text.technique else "",
        "style_name": text.style.name if text.style else "",
    }
