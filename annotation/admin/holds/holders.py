"""Which studies and runs hold a row, and the way out of each."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Any

from django.contrib import admin
from django.db.models import CASCADE, ForeignKey, Model, Q
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from annotation.access.scope import unstaged
from annotation.admin.holds.naming import counted, line_for_each, link_to, names_of
from annotation.batches.reach import Rows
from annotation.models import Assignment, CounterNarrative, Judgment, Study
from annotation.models.scales.words import words_of
from annotation.studies.life_cycle import why_kept
from annotation.worker.messages import worker_is_running

WAIT = "An import, a draft or a deletion that is under way still uses this. Wait a moment."
NO_WORKER = (
    "No worker is running, so what was deleted or cut short stays in the way. "
    "Start one with “cnstudy worker” or “cnstudy serve”."
)


def way_out(holder: Model) -> str:
    if not isinstance(holder, Study):
        return "Runs are kept, as the record of what was asked of a model."
    if holder.status in (Study.Status.BUILDING, Study.Status.DRAFT):
        return "It is a draft: change or delete it on its page."
    if reason := why_kept(holder):
        return f"It has {reason}, so it is kept."
    if holder.kind == Study.Kind.IMPORTED:
        return "It was imported: delete it on its page, and import its file again afterwards."
    return (
        f"It has no {words_of(holder).answer}s: take it back to draft, or delete it, on its page."
    )


def holds(holder: Model, held: Rows) -> str:
    """That this study or run uses these rows, and the way out."""
    start = "The study " if isinstance(holder, Study) else ""
    line = format_html("{}{} uses {}. {}", start, link_to(holder), names_of(held), way_out(holder))
    if held.model is CounterNarrative and isinstance(holder, Study) and holder.opened_at:
        shown = held.filter(status=CounterNarrative.Status.APPROVED)[:2]
        address = reverse("admin:study_withdraw_text", args=[holder.pk])
        if len(shown) == 1:
            address += f"?{urlencode({'claim': shown[0].claim_id, 'text': shown[0].key})}"
        if shown:
            line = format_html(
                '{} <a href="{}">Withdraw a text</a> to stop showing it.', line, address
            )
    return line


def holders(rows: Rows, blocking: Mapping[ForeignKey, Rows], user: Any) -> list[str]:
    """A sentence for each thing that forbids deleting `rows`."""
    by_owner: dict[type[Model], list[tuple[ForeignKey, Rows, str]]] = defaultdict(list)
    for key, found in blocking.items():
        if found.exists():
            owner, path = _owner(key.model)
            by_owner[owner].append((key, found, path))
    lines = []
    for owner, ways in by_owner.items():
        if owner is CounterNarrative:
            lines += [line for key, texts, _ in ways for line in _labelled(key, texts, rows, user)]
        else:
            # A study's millions of answers hold nothing that its pairs and questions do not.
            few = [way for way in ways if way[0].model not in (Assignment, Judgment)]
            lines += _held_by(owner, few or ways, rows, user)
    if by_owner and not lines:
        # Only staged rows hold them, and no reader is told of those.
        return [WAIT] if worker_is_running() else [WAIT, NO_WORKER]
    return lines


def _owner(model: type[Model]) -> tuple[type[Model], str]:
    """The model with a page that these rows are part of, and the lookup that leads to it."""
    steps = []
    while not admin.site.is_registered(model):
        key: Any = next(
            field
            for field in model._meta.fields
            if isinstance(field, ForeignKey) and field.remote_field.on_delete is CASCADE
        )
        steps.append(key.name)
        model = key.related_model
    return model, "__".join(steps) or "pk"


def _held_by(
    owner: type[Model], ways: list[tuple[ForeignKey, Rows, str]], rows: Rows, user: Any
) -> list[str]:
    def line(holder: Model) -> str:
        held = rows
        direct = [
            Q(pk__in=found.filter(**{path: holder.pk}).values(key.name))
            for key, found, path in ways
            if key.related_model is rows.model
        ]
        if direct and rows.count() > 1:
            held = rows.filter(reduce(or_, direct))
        return holds(holder, held)

    ids = {pk for _, found, path in ways for pk in _distinct(found, path)}
    return line_for_each(
        unstaged(owner._base_manager.filter(pk__in=ids)), user, line, "Also held by {}."
    )


def _distinct(rows: Rows, path: str) -> Rows:
    return rows.order_by().values_list(path, flat=True).distinct()


def _labelled(key: ForeignKey, texts: Rows, labels: Rows, user: Any) -> list[str]:
    """A technique or style is held by the texts that have it."""
    lines, texts = [], unstaged(texts)
    for label in labels.filter(pk__in=texts.values(key.name)):
        address = reverse("admin:annotation_counternarrative_changelist")
        lines.append(
            format_html(
                'The {} “{}” is the label of <a href="{}?{}__id__exact={}">{}</a>. '
                "Relabel or delete them first.",
                *(key.name, label, address, key.name, label.pk),
                counted(CounterNarrative, texts.filter(**{key.name: label}).count()),
            )
        )

    def line(study: Study) -> str:
        return format_html("The study {} uses such texts. {}", link_to(study), way_out(study))

    studies = CounterNarrative.objects.filter(pk__in=texts).studies()
    return lines + line_for_each(studies, user, line, "Also held by {}.")
