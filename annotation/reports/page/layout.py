"""A document as an opening and tabs. With no place to link from, the tabs are folds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analysis.document import Answer, Document, Section, Tab
from annotation.reports.page.place import Place
from annotation.reports.page.tables import PagedTable, Part, paged_tables
from annotation.reports.page.warnings import Ranked, ranked, shared_cautions

TITLES: dict[Tab, str] = {
    "findings": "Findings",
    "rankings": "Rankings",
    "reliability": "Reliability",
    "paper": "The paper's analyses",
    "methods": "Methods",
}
CARDS_ABREAST = 3
# The answers share these, so that long replies leave the opening short. A fold holds the rest.
REPLY_WORDS = 72
# For scripts that put no spaces between words.
_LETTERS_A_WORD = 8

Shown = list[tuple[Section, Part[PagedTable]]]


@dataclass(frozen=True)
class Card:
    answer: Answer
    cautions: list[str]
    # The start of its first reply, and whether that is all of it.
    excerpt: str
    whole: bool


@dataclass(frozen=True)
class TabView:
    key: Tab
    title: str
    url: str
    # Filled only for a tab that is shown.
    sections: Shown
    # What is still being computed for it.
    to_come: Sequence[str]


@dataclass(frozen=True)
class Layout:
    warnings: Ranked
    cards: list[Card]
    # With no answers, the findings follow the summary and need no tab.
    sections: Shown
    tabs: list[TabView]
    # None on the opening.
    current: TabView | None
    opening_url: str
    # Sections that say nothing for this design.
    unsaid: list[Section]

    @property
    def in_rows(self) -> bool:
        """Too many cards to stand side by side, so each is a low row, and the replies follow."""
        return len(self.cards) > CARDS_ABREAST


def lay_out(
    document: Document,
    place: Place | None = None,
    to_come: Mapping[Tab, Sequence[str]] | None = None,
    labelled: tuple[str, ...] = (),
) -> Layout:
    to_come = to_come or {}
    by_tab = _by_tab(document)
    opening = [] if document.answers or to_come.get("findings") else by_tab.pop("findings")
    unsaid = [section for section in document.sections if section.empty]
    tabs = [
        TabView(
            key,
            TITLES[key],
            Place(key, keep=place.keep).url if place else "",
            _shown(sections, place) if place is None or place.tab == key else [],
            to_come.get(key, ()),
        )
        for key, sections in by_tab.items()
        if sections or to_come.get(key) or (key == "methods" and unsaid)
    ]
    current = next((tab for tab in tabs if place and place.tab == tab.key), None)
    return Layout(
        ranked(document, labelled),
        _cards(document.answers),
        [] if current else _shown(opening, place),
        tabs,
        current,
        Place(keep=place.keep).url if place else "",
        unsaid,
    )


def _by_tab(document: Document) -> dict[Tab, list[Section]]:
    sections = [section for section in document.sections if not section.empty]
    if document.methods and all(section.key != "methods" for section in sections):
        sections.insert(0, Section("methods", "Methods", (document.methods,), tab="methods"))
    return {key: [section for section in sections if section.tab == key] for key in TITLES}


def _shown(sections: list[Section], place: Place | None) -> Shown:
    return [(section, paged_tables(section, place)) for section in sections]


def _cards(answers: Sequence[Answer]) -> list[Card]:
    shared, cards = shared_cautions(answers), []
    for answer in answers:
        wording = answer.replies[0].wording.strip() if answer.replies else ""
        start = _start(wording, max(REPLY_WORDS // len(answers), 12))
        own = [line for line in answer.cautions if line not in shared]
        cards.append(Card(answer, own, start, whole=start == wording))
    return cards


def _start(wording: str, words: int) -> str:
    ends = [word.end() for word in re.finditer(r"\S+", wording)][:words]
    limit = words * _LETTERS_A_WORD
    # At a space, unless that would leave next to nothing.
    end = max((end for end in ends if limit / 2 < end <= limit), default=limit)
    end = min([end, *ends[-1:]])
    return wording if end >= len(wording) else f"{wording[:end]}…"
