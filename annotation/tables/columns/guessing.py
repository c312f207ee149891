"""Guesses at which column is which. A researcher sees them before any is used."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from annotation.tables.columns.header import Matcher, plain_name
from annotation.tables.columns.layout import SYSTEM, Layout, ReadOptions

# A header with one of these is about a thing, as "Reply ID" is, and does not hold its wording.
ABOUT = {"id", "ids", "no", "number", "type", "url", "link", "date", "count", "length", "score"}
ABOUT |= {"note", "notes"}
# Within a longer header these say nothing: "Myth text" is no reply.
VAGUE = {"id", "text"}
SHORTEST_SENTENCE = 12


def guess(headers: Sequence[str], rows: Sequence[Sequence[str]], layout: Layout) -> list[str]:
    """The name that each column probably has, or "". `rows` are the first few."""
    lengths = [sentence_length(row[place] for row in rows) for place in range(len(headers))]
    names = [""] * len(headers)
    own_names = Matcher(layout).names(headers)
    # Of "claim" and "claim_id", the id is the claim, and the other is then free to be its wording.
    for place in sorted(range(len(headers)), key=lambda at: "id" not in _words(headers[at])):
        if (name := own_names[place]) and name not in names:
            names[place] = name
    names = [name.partition(": ")[0] for name in names]
    # Beside "Reply", a column called "Text" is what it answers.
    if layout.takes_systems and "text" in names and "claim" not in names:
        others = [header for header, name in zip(headers, names, strict=True) if not name]
        has = {
            name: any(_fit(header, layout.hints[name], True, False) for header in others)
            for name in ("claim", "text")
        }
        if has["text"] and not has["claim"]:
            names[names.index("text")] = "claim"
    for name, hints in layout.hints.items():
        if {name, *layout.needless_beside.get(name, ())} & set(names):
            continue
        if name == "claim_text" and "claim" in names and lengths[names.index("claim")]:
            continue
        wants_wording = name in layout.wording or name.endswith("text")
        fits = sorted(
            (fit, wants_wording and not lengths[place], header.count("."), place)
            for place, header in enumerate(headers)
            if not names[place] and (fit := _fit(header, hints, wants_wording, lengths[place] > 0))
            # "Model A" over sentences holds a model's texts, and not its name.
            if not (name.endswith("condition") and lengths[place])
        )
        best = [at for fit, *_, at in fits if fit.is_partial == fits[0][0].is_partial]
        replies = [place for place in best if lengths[place]]
        if name == "text" and layout.takes_systems and len(replies) > 1:
            names = [SYSTEM if place in replies else each for place, each in enumerate(names)]
        elif best:
            names[best[0]] = name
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
    several = {
        wanted: tuple(header for name, header in chosen if name == wanted)
        for wanted in (SYSTEM, *layout.prefixes)
    }
    return ReadOptions(columns, systems=several.pop(SYSTEM), prefixed=several)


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


class _Fit(NamedTuple):
    """The lowest is the best."""

    # The header is not the hint, but has all its words.
    is_partial: bool
    # The hint's place in its list.
    rank: int


def _fit(header: str, hints: str, wants_wording: bool, has_sentences: bool) -> _Fit | None:
    words = _words(header)
    # "user.name" is a nested field of JSON.
    whole = {plain_name(header)} | ({plain_name(header.rpartition(".")[2])} - VAGUE)
    may_be_partial = not wants_wording or (has_sentences and not words & ABOUT)
    # "in_reply_to_user" is someone else, and "Reply to" is no reply.
    may_be_partial &= "to" not in words
    fits = [
        _Fit(plain_name(hint) not in whole, rank)
        for rank, hint in enumerate(hints.split(", "))
        if plain_name(hint) in whole
        or (may_be_partial and hint not in VAGUE and words >= set(hint.split()))
    ]
    return min(fits, default=None)


def _words(header: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", header)
    return set(re.findall(r"[^\W_]+", spaced.casefold()))


def sentence_length(column: Iterable[str]) -> float:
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
