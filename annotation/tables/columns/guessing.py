"""Guesses at which column is which. A researcher sees them before any is used."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from annotation.tables.columns.header import SYSTEM, Matcher, plain_name
from annotation.tables.columns.layout import Layout, ReadOptions

# A header with one of these is about a thing, as "Reply ID" is, and does not hold its wording.
ABOUT = {"id", "ids", "no", "number", "type", "url", "link", "date", "count", "length", "score"}
SHORTEST_SENTENCE = 12


def guess(headers: Sequence[str], rows: Sequence[Sequence[str]], layout: Layout) -> list[str]:
    """The name that each column probably has, or "". `rows` are the first few."""
    lengths = [_sentence_length(row[place] for row in rows) for place in range(len(headers))]
    names = [""] * len(headers)
    own_names = Matcher(layout).names(headers)
    # Of "claim" and "claim_id", the id is the claim, and the other is then free to be its wording.
    for place in sorted(range(len(headers)), key=lambda at: "id" not in _words(headers[at])):
        if (name := own_names[place]) and name not in names:
            names[place] = name
    for name, hints in layout.hints.items():
        wants_wording = name in layout.wording or name.endswith("text")
        fits = [
            (-strength, place)
            for place, header in enumerate(headers)
            if not names[place] and (strength := _strength(header, hints, wants_wording))
            # "Model A" over sentences holds a model's texts, and not its name.
            if wants_wording
            or strength == 2
            or not lengths[place]
            or not name.endswith("condition")
        ]
        if name == "text" and layout.takes_systems and len(fits) > 1 and name not in names:
            replies = [place for _, place in fits if lengths[place]]
            if len(replies) > 1:
                names = [SYSTEM if place in replies else each for place, each in enumerate(names)]
                continue
        if fits and name not in names:
            names[min(fits)[1]] = name
    _guess_by_content(names, lengths, layout)
    if SYSTEM in names:
        # Such a row's id, technique or style cannot be that of all its texts.
        of_claims = (SYSTEM, "claim", "claim_text", "theme", "theme_name")
        names = [name if name in of_claims else "" for name in names]
    return names


def as_options(headers: Sequence[str], names: Sequence[str], layout: Layout) -> ReadOptions:
    """Options that read just these columns, each as its name."""
    chosen = list(zip(names, headers, strict=True))
    columns: Mapping[str, str] = {name: dict(chosen).get(name, "") for name in layout.names}
    return ReadOptions(columns, systems=tuple(header for name, header in chosen if name == SYSTEM))


def _guess_by_content(names: list[str], lengths: Sequence[float], layout: Layout) -> None:
    """Headers in another language tell nothing, but wording is known by its sentences."""
    for name in layout.wording:
        free = [place for place, length in enumerate(lengths) if length and not names[place]]
        # A pair's wording is not needed beside its ids.
        if not free or {name, name.removesuffix("_text")} & set(names):
            continue
        if name == "text" and SYSTEM in names:
            continue
        if name == "text" and layout.takes_systems and len(free) > 1:
            for place in free:
                names[place] = SYSTEM
        else:
            names[max(free, key=lambda place: lengths[place]) if name == "text" else free[0]] = name


def _strength(header: str, hints: str, wants_wording: bool) -> int:
    """2 where the header is a hint, and 1 where it has all the words of one."""
    words = _words(header)
    options = [hint.split() for hint in hints.split(", ")]
    # "user.name" is a nested field of JSON.
    if {plain_name(header), plain_name(header.rpartition(".")[2])} & set(map("".join, options)):
        return 2
    if wants_wording and words & ABOUT:
        return 0
    return int(any(words >= set(option) for option in options if option != ["id"]))


def _words(header: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", header)
    return set(re.findall(r"[^\W_]+", spaced.casefold()))


def _sentence_length(column: Iterable[str]) -> float:
    """The mean length of a column of sentences, and 0 for any other column."""
    cells = [cell.strip() for cell in column if cell.strip()]
    # Scripts such as Chinese have no spaces, and say more in a character.
    sentences = [
        cell
        for cell in cells
        if len(cell.encode(errors="replace")) >= SHORTEST_SENTENCE
        and (cell.count(" ") >= 2 or max(cell) >= "\u0e00")
        and sum(map(str.isalpha, cell)) > len(cell) / 2
    ]
    return fmean(map(len, sentences)) if len(sentences) > len(cells) / 2 else 0
