"""Finding a phrase: the study's own, else the lab's, else the shipped one, else the English."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from gettext import GNUTranslations
from typing import NamedTuple

from annotation.languages.gettext_catalogs import GENERAL_PHRASES, lab_catalog, translated
from annotation.languages.leftovers import is_left_in_english
from annotation.languages.shipped import (
    BLANK,
    ENGLISH,
    Catalog,
    Phrase,
    catalog,
    default_key,
    english,
    shipped_for,
)
from annotation.languages.tags import direction_of, is_english, plural_examples, plural_form
from annotation.tables.text import tidy


class Source(Enum):
    OWN = auto()
    LAB = auto()
    # A translation that comes with cnstudy.
    SHIPPED = auto()
    ENGLISH = auto()


class Found(NamedTuple):
    # With its blanks unfilled.
    wording: str
    source: Source


@dataclass(frozen=True)
class Phrasebook:
    # A tag, or empty where nobody gave one.
    language: str = ""
    own: Catalog = field(default_factory=dict)

    def say(self, key: str, count: int | None = None, **values: object) -> str:
        """Plain text. `count` chooses the plural form, and fills {count}."""
        wording, source = self.find(key, count or 0)
        values["count"] = count
        # Not str.format, since researchers write phrases too.
        said = BLANK.sub(lambda blank: str(values.get(blank[1], blank[0])), wording)
        if source is Source.ENGLISH and self.page_direction == "rtl":
            # Or its full stop would stand at its start.
            return f"\N{LEFT-TO-RIGHT ISOLATE}{said}\N{POP DIRECTIONAL ISOLATE}"
        return said

    def find(self, key: str, count: int = 0) -> Found:
        if wording := _form(self.own.get(key), self.language, count):
            return Found(wording, Source.OWN)
        if self._lab and (wording := translated(self._lab, key, count)):
            return Found(wording, Source.LAB)
        if wording := _form(self._shipped.get(key), self.language, count):
            return Found(wording, Source.SHIPPED)
        general = None if is_english(self.language) else GENERAL_PHRASES.get(key)
        if self._lab and general and (wording := translated(self._lab, general, count)):
            return Found(wording, Source.LAB)
        return Found(_form(english(key), ENGLISH, count), Source.ENGLISH)

    def forms(self, key: str) -> dict[str, Found]:
        """By plural form. A phrase without plurals has the one form ""."""
        if isinstance(english(key), str):
            return {"": self.find(key)}
        examples = plural_examples(self.language)
        return {form: self.find(key, numbers[-1]) for form, numbers in examples.items()}

    def as_shown(self, text: str) -> str:
        """A default consent, check or question in this language, and any other text as it is."""
        key = default_key(text)
        return self.find(key).wording if key else tidy(text)

    @cached_property
    def direction(self) -> str:
        """Of the study's texts."""
        return direction_of(self.language)

    def direction_of(self, text: str) -> str:
        """For a text that the researcher may have left in English."""
        is_left = self.direction == "rtl" and is_left_in_english(text, self.language)
        return "ltr" if is_left else self.direction

    @cached_property
    def page_language(self) -> str:
        """That of the buttons and notices."""
        is_translated = self.own or self._lab or shipped_for(self.language)
        return self.language if self.language and is_translated else ENGLISH

    @cached_property
    def page_direction(self) -> str:
        return direction_of(self.page_language)

    @cached_property
    def _lab(self) -> GNUTranslations | None:
        return lab_catalog(self.language) if self.language else None

    @cached_property
    def _shipped(self) -> Catalog:
        name = shipped_for(self.language)
        return catalog(name) if name and name != ENGLISH else {}


def _form(phrase: Phrase | None, language: str, count: int) -> str:
    if phrase is None or isinstance(phrase, str):
        return phrase or ""
    form = plural_form(language, count)
    if form not in phrase and form not in plural_examples(language):
        # Nobody is asked for the form of millions.
        form = "other"
    return phrase.get(form, "")
