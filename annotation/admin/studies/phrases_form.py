"""The boxes of a study's own phrases, one for each phrase or plural form."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django import forms
from django.utils.text import capfirst

from annotation.judging.phrases import keys_of_kind, shown_keys
from annotation.languages import own
from annotation.languages.phrasebook import Found, Phrasebook, Source
from annotation.languages.shipped import ENGLISH, Catalog
from annotation.languages.tags import is_english, name_of, plural_examples, same_language
from annotation.models import Study
from annotation.tables.text import tidy

TITLES = {
    "default": "Default consent text, attention check and questions",
    "consent": "The consent page",
    "page": "Every page",
    "briefing": "Instructions and background questions",
    "pair": "Judging a pair",
    "keys": "Keyboard hints",
    "notice": "Notices while judging",
    "finished": "Finishing",
    "crowd": "Crowds and Prolific",
    "replaced": "Losing a place",
    "closed": "A paused or closed study",
    "withdraw": "Withdrawing",
    "error": "Errors",
}
TITLES_ON_SCALES = TITLES | {
    "default": "Default consent text, questions and labels",
    "pages": "What is said of the pages",
    "pair": "The claim and the buttons",
    "item": "Reading and rating",
    "notice": "Notices while answering",
    "stop": "Stopping early",
}
EXAMPLES = 5


@dataclass(frozen=True)
class Row:
    """One box: a phrase, or one plural form of it."""

    key: str
    field: forms.BoundField
    numbers: str
    # What is shown while the box is empty.
    standard: Found
    is_shown: bool
    is_left: bool


class PhrasesForm(forms.Form):
    def __init__(self, *args: Any, study: Study) -> None:
        super().__init__(*args)
        self.initial = by_box(study.own_phrases)
        self.study, self.language = study, study.shown_language
        self.standard = Phrasebook(self.language)
        self.boxes = {
            _box(key, form): (key, form)
            for key in keys_of_kind(study)
            for form in self.standard.forms(key)
        }
        attrs = {"rows": 2, "dir": self.standard.direction, "lang": self.language or ENGLISH}
        for name, (key, form) in self.boxes.items():
            self.fields[name] = forms.CharField(
                label=Phrasebook().find(key, self._numbers(form)[-1]).wording,
                required=False,
                widget=forms.Textarea(attrs),
            )

    def clean(self) -> None:
        if not same_language(self.data.get("language", self.language), self.language):
            self.add_error(
                None,
                f"The study's language became {name_of(self.language)} after you opened this "
                "page. Save again if what you typed is meant for that language.",
            )
            for name, typed in self.data.items():
                if typed and "." in name and name not in self.boxes:
                    self.add_error(None, f"It has no plural form for what you typed as “{typed}”.")
        for name, (key, form) in self.boxes.items():
            wording = tidy(self.cleaned_data.get(name, ""))
            if wording and (fault := own.fault_of(wording, key, self.language, form)):
                self.add_error(name, fault)

    def phrases(self) -> dict[str, Any]:
        """What has no box, as a form that a script set for millions, is kept."""
        boxed = {key for key, _ in self.boxes.values()}
        typed: dict[str, Any] = {k: v for k, v in self.study.own_phrases.items() if k not in boxed}
        for name, (key, form) in self.boxes.items():
            if form:
                stored = self.study.own_phrases.get(key)
                typed.setdefault(key, dict(stored) if isinstance(stored, dict) else {})
                typed[key][form] = self.cleaned_data[name]
            else:
                typed[key] = self.cleaned_data[name]
        return typed

    def groups(self) -> list[dict[str, Any]]:
        shown = set(shown_keys(self.study))
        rows = [self._row(name, shown) for name in self.boxes]
        groups, titles = [], TITLES_ON_SCALES if self.study.uses_scales else TITLES
        for group, members in groupby(rows, lambda row: row.key.partition(".")[0]):
            its = sorted(members, key=lambda row: not row.is_shown)
            groups.append(
                {
                    "name": group,
                    "title": titles.get(group, capfirst(group.replace("_", " "))),
                    "rows": its,
                    "left": len({row.key for row in its if row.is_left}),
                    "own": len({row.key for row in its if row.field.value()}),
                    "faulty": any(row.field.errors for row in its),
                }
            )
        # The consent matters most.
        return sorted(groups, key=lambda group: group["name"] not in ("default", "consent"))

    def _row(self, name: str, shown: set[str]) -> Row:
        key, form = self.boxes[name]
        standard, numbers = self.standard.forms(key)[form], self._numbers(form)
        examples = ", ".join(map(str, numbers[:EXAMPLES])) + " …" * (len(numbers) > EXAMPLES)
        is_untranslated = standard.source is Source.ENGLISH and not is_english(self.language)
        is_left = is_untranslated and key in shown and not self[name].value()
        return Row(key, self[name], examples if form else "", standard, key in shown, is_left)

    def _numbers(self, form: str) -> list[int]:
        return plural_examples(self.language).get(form, [0])


def by_box(phrases: Catalog) -> dict[str, str]:
    boxes: dict[str, str] = {}
    for key, phrase in phrases.items():
        forms = {"": phrase} if isinstance(phrase, str) else phrase
        boxes |= {_box(key, form): wording for form, wording in forms.items()}
    return boxes


def _box(key: str, form: str) -> str:
    return f"{key}.{form}" if form else key
