"""Merging what a page sends with what was saved after it was opened.

A page carries a fingerprint of each value as it was stored when the page was drawn. So each
input has three versions: as opened, as typed, and as stored. If only one side changed it, that
side wins. If both did, it is a conflict. The page that reports a conflict carries new
fingerprints, so saving again overwrites knowingly.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.forms.formsets import ManagementForm
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst

from annotation.errors import InputError

STATE = "as_opened"
OVERTAKEN = "Someone saved other changes after you opened this page."
KEPT_NAMED = 5
_INLINE_INPUT = re.compile(r"(.+-\d+)-(\w+)")


def fingerprint(values: Iterable[str]) -> str:
    """Blind to what a browser changes by itself: line endings, and the order of choices."""
    plain = sorted(filter(None, ("\n".join(value.strip().splitlines()) for value in values)))
    return hashlib.sha256(ascii(plain).encode()).hexdigest()[:12]


class Merge:
    """Tell it all that is stored, through `value`, `form` and `formset`. Then save `data`, unless
    there are `conflicts`. The template admin/pages/newer_work.html shows it inside the form.

    A POST with no fingerprints, as from a script, is left as it is.
    """

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.data = request.POST.copy()
        self.active = STATE in self.data
        self._opened = dict(pair.rpartition(":")[::2] for pair in self.data.get(STATE, "").split())
        self._stored: dict[str, str] = {}
        # By input: its label and its stored value in words, where someone else changed it.
        self._newer: dict[str, tuple[str, str]] = {}
        self._clashing: set[str] = set()
        self._notes: list[str] = []

    @property
    def state(self) -> str:
        return " ".join(f"{name}:{stored}" for name, stored in self._stored.items())

    @property
    def conflicts(self) -> list[str]:
        clashes = (newer for name, newer in self._newer.items() if name in self._clashing)
        return [*(f"{label}: saved as {words}" for label, words in clashes), *self._notes]

    def shown(self, name: str) -> bool:
        return name in self._opened

    def touched(self, name: str) -> bool:
        return self.shown(name) and fingerprint(self.data.getlist(name)) != self._opened[name]

    def as_shown(self, name: str) -> bool:
        """Whether a button for "all the rest" covers it. A script's covers everything."""
        return not self.active or (self.shown(name) and name not in self._newer)

    def clashes(self, name: str) -> bool:
        return name in self._newer and name in self._clashing

    def rely_on(self, *names: str) -> None:
        """This save rests on having read these, as approving a text rests on its wording."""
        self._clashing.update(names)

    def require_no_conflict(self) -> None:
        if self.conflicts:
            raise InputError(OVERTAKEN)

    def note(self, conflict: str) -> None:
        self._notes.append(conflict)

    def value(self, name: str, stored: list[str], label: str, words: str = "") -> None:
        """`stored` is what the input would send if it were drawn afresh."""
        now = self._stored[name] = fingerprint(stored)
        if not self.active or now in (self._opened.get(name), fingerprint(self.data.getlist(name))):
            return
        if not self.shown(name):
            self.data.setlistdefault(name, stored)
            return
        self._newer[name] = (label, words or _quoted(stored))
        if self.touched(name):
            self._clashing.add(name)
        else:
            self.data.setlist(name, stored)
            self._opened[name] = now

    def form(self, stored: forms.BaseForm, about: str = "") -> None:
        """`stored` is unbound. `about` names its row, on a page that has several."""
        for field in stored:
            widget = field.field.widget
            # A secret is never drawn, so it cannot be stale, and must not be quoted back.
            is_secret = isinstance(widget, forms.PasswordInput)
            if field.field.disabled or widget.needs_multipart_form or is_secret:
                continue
            label = f"{about}, {field.label}" if about else str(field.label)
            for name, values in _inputs(widget, field.html_name, field.value()):
                changed = self.shown(name) and self._opened[name] != fingerprint(values)
                self.value(name, values, label, _in_words(field, values) if changed else "")

    def formset(self, stored: Any) -> None:
        """`stored` is an unbound model formset. The typed rows are laid out afresh to match it."""
        kind = stored.model._meta.verbose_name
        if self.active:
            self._match_rows(stored)
        for form in stored.initial_forms:
            self.form(form, f"{capfirst(kind)} “{form.instance}”" if self.active else "")
            if self.data.get(form.add_prefix("DELETE")):
                self.rely_on(*map(form.add_prefix, form.fields))

    def typed(self) -> dict[str, str]:
        """The words that this page changed or added, by input."""
        return {
            name: ", ".join(values)
            for name, values in self.data.lists()
            if any(values)
            and (self.touched(name) or (not self.shown(name) and _INLINE_INPUT.fullmatch(name)))
        }

    def announce(self) -> None:
        """Say which newer values took the place of those that the page showed."""
        kept = [label for name, (label, _) in self._newer.items() if name not in self._clashing]
        if kept := list(dict.fromkeys(kept)):
            more = f"; and {len(kept) - KEPT_NAMED:,} more" if len(kept) > KEPT_NAMED else ""
            named = "; ".join(Truncator(label).chars(80) for label in kept[:KEPT_NAMED])
            messages.info(self.request, f"{OVERTAKEN} These are kept: {named}{more}.")

    def _match_rows(self, stored: Any) -> None:
        prefix, meta = stored.prefix, stored.model._meta
        counts: Any = ManagementForm(self.data, prefix=prefix)
        counts.full_clean()
        total = min(counts.cleaned_data["TOTAL_FORMS"], stored.absolute_max)
        rows = [f"{prefix}-{number}" for number in range(total)]
        existing = counts.cleaned_data["INITIAL_FORMS"]
        by_id = {self.data.get(f"{row}-{meta.pk.name}"): row for row in rows[:existing]}
        matched = [by_id.pop(str(form.instance.pk), None) for form in stored.initial_forms]
        edited = {name.rpartition("-")[0] for name in self.data if self.touched(name)}
        revived = [r for r in by_id.values() if r in edited and f"{r}-DELETE" not in self.data]
        for row in revived:
            self.data[f"{row}-{meta.pk.name}"] = ""
            self.note(
                f"The {meta.verbose_name} that you edited was deleted. It is last among the "
                f"{meta.verbose_name_plural}, as a new one. Remove it, or it is added back."
            )
        order = [*matched, *rows[existing:], *revived]
        self._renumber(rows, {row: f"{prefix}-{n}" for n, row in enumerate(order) if row})
        self.data[f"{prefix}-INITIAL_FORMS"] = str(len(matched))
        self.data[f"{prefix}-TOTAL_FORMS"] = str(len(order))

    def _renumber(self, rows: list[str], places: dict[str, str]) -> None:
        """Move each row's inputs to its new place. A row that has none is dropped."""
        old = set(rows)
        inputs = [name for name in {*self.data, *self._opened} if name.rpartition("-")[0] in old]
        taken = [(name, self.data.pop(name, None), self._opened.pop(name, None)) for name in inputs]
        for name, values, opened in taken:
            row, _, field = name.rpartition("-")
            if row in places and values is not None:
                self.data.setlist(f"{places[row]}-{field}", list(values))
            if row in places and opened is not None:
                self._opened[f"{places[row]}-{field}"] = opened


def _inputs(widget: Any, name: str, value: Any) -> Iterator[tuple[str, list[str]]]:
    """What a browser sends for a widget that shows this value."""
    # The admin wraps a related field's widget, to add its links.
    widget = getattr(widget, "widget", widget)
    if isinstance(widget, forms.MultiWidget):
        suffixes = vars(widget)["widgets_names"]
        parts = zip(widget.widgets, suffixes, widget.decompress(value) or (), strict=False)
        for part, suffix, part_value in parts:
            yield from _inputs(part, name + suffix, part_value)
    elif isinstance(widget, forms.CheckboxInput):
        yield name, ["on"] if widget.check_test(value) else []
    else:
        shown = widget.format_value(value)
        yield name, shown if isinstance(shown, list) else [str(shown or "")]


def _in_words(field: forms.BoundField, values: list[str]) -> str:
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "ticked" if values else "not ticked"
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", ())}
    return _quoted([labels.get(value, value) for value in values if value])


def _quoted(values: list[str]) -> str:
    return ", ".join(f"“{value}”" for value in values if value) or "empty"
