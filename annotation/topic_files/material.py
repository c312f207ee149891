"""Merging a topic file's KPIs, lists, claims and replies."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import QuerySet

from annotation.models import Claim, CounterNarrative, Kpi, Style, Technique, Theme, Topic
from annotation.tables.text import tidy
from annotation.topic_files.document import Place
from annotation.topic_files.merging import Fields, Merge, differs
from annotation.topic_files.schema import CategoryEntry, TopicFile

OWN_FIELDS = {field.name for field in Topic._meta.concrete_fields}
Category = TypeVar("Category", Theme, Technique, Style)


def merge_topic(file: TopicFile, merge: Merge, stored: Topic | None) -> Topic:
    given = OWN_FIELDS & file.model_fields_set
    topic = merge.row((), Topic, stored, file.model_dump(include=given))

    techniques = _merge_categories(merge, topic, Technique, "techniques", file.techniques)
    styles = _merge_categories(merge, topic, Style, "styles", file.styles)
    themes = _merge_categories(merge, topic, Theme, "themes", file.themes)

    kpis = [
        kpi.model_dump()
        | {
            "topic": topic,
            "default_technique": techniques.get(kpi.default_technique),
            "default_style": styles.get(kpi.default_style),
        }
        for kpi in file.kpis
    ]
    merge.rows(("kpis",), Kpi.objects.filter(topic=topic.pk), kpis, "slug", "name")

    claims = [
        claim.model_dump(include={"claim_set", "correction"})
        | {
            "topic": topic,
            "key": claim.id,
            "text": tidy(claim.text),
            "theme": themes.get(claim.theme),
        }
        for claim in file.claims
    ]
    rows = merge.rows(("claims",), Claim.objects.filter(topic=topic.pk), claims, "key", "text")
    for index, (entry, claim) in enumerate(zip(file.claims, rows, strict=True)):
        replies = [
            {
                "claim": claim,
                "key": reply.id,
                "text": tidy(reply.text),
                "technique": techniques.get(reply.technique),
                "style": styles.get(reply.style),
                "condition": reply.condition,
                "origin": file.reply_origin,
                "status": CounterNarrative.Status.APPROVED,
            }
            for reply in entry.replies
        ]
        if differs(claim.text, entry.text):
            _refuse_new_replies(merge, ("claims", index), claim, replies)
        merge.rows(("claims", index, "replies"), _texts_of(claim), replies, "key", "text")
    return topic


def _merge_categories(
    merge: Merge, topic: Topic, model: type[Category], list_name: str, entries: list[CategoryEntry]
) -> dict[str, Category]:
    """The rows by their ids in the file, which need not be their stored ids."""
    fields = [
        {"topic": topic, "key": entry.id, "name": entry.name, "definition": entry.definition}
        for entry in entries
    ]
    rows = merge.rows((list_name,), model.objects.filter(topic=topic.pk), fields, "key", "name")
    return {entry.id: row for entry, row in zip(entries, rows, strict=True)}


def _texts_of(claim: Claim) -> QuerySet[CounterNarrative]:
    return claim.texts.all() if claim.pk else CounterNarrative.objects.none()


def _refuse_new_replies(
    merge: Merge, place: Place, claim: Claim, replies: Sequence[Fields]
) -> None:
    """A reworded claim cannot be told from another claim with its id, so it gains no replies."""
    matches = merge.match((*place, "replies"), claim.texts.all(), replies, "key", "text")
    if any(match is None or not match.text for match in matches):
        raise merge.document.error(
            place,
            f"the stored claim {claim.key} reads {claim.text!r}, so the file's new replies may "
            "answer another claim. If it is the same claim, give both the same wording; if not, "
            "use another id or another topic slug",
        )
