"""The checker sets a reply's factual statements against the sources. Code verifies its quotes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from agents.roles.crew import Question
from agents.roles.passages import Passage, by_relevance
from agents.roles.replies import TEXT, InvalidReply, list_of, object_of, wording
from analysis.words import count_words, ratio_in

SUPPORTED, CONTRADICTED, NOT_COVERED = "supported", "contradicted", "not covered"
MOST_STATEMENTS = 12
QUOTATION_WORDS = 60
# In bytes, and in words where a script has no spaces. Less would be found in almost any passage.
SHORTEST_QUOTATION, FEWEST_WORDS = 15, 3
TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2212", "''\"\"---")
# Where these meet, a cut would make "possible" of "impossible", "can" of "can't", or "5" of "1.5".
WITHIN_WORD = r"[0-9A-Za-z\u00c0-\u052f]"
WORD_START = rf"(?<!{WITHIN_WORD})(?<!{WITHIN_WORD}['-])(?<![.-](?=\d))(?<!\d,(?=\d))"
WORD_END = rf"(?!['-]?{WITHIN_WORD})(?!(?<=\d)[.,]\d)"


@dataclass(frozen=True)
class Statement:
    statement: str
    verdict: str
    # Both are empty for a statement that the sources do not cover.
    quotation: str = ""
    source: str = ""


def check_question(claim: str, text: str, passages: Sequence[Passage]) -> Question[list[Statement]]:
    """A small context leaves out the passages that are least like the text, down to one."""
    verdict = {"type": "string", "enum": [SUPPORTED, CONTRADICTED, NOT_COVERED]}
    entry = object_of({"statement": TEXT, "quotation": TEXT, "verdict": verdict})
    schema = object_of({"statements": list_of(entry, MOST_STATEMENTS, at_least=0)})
    ranked = cache(lambda: by_relevance(text, passages))

    def read(content: dict[str, Any]) -> list[Statement]:
        return [_verified(entry, passages) for entry in content["statements"]]

    def without(omitted: int) -> Question[list[Statement]]:
        shown = [passages[place] for place in sorted(ranked()[:-omitted])] if omitted else passages
        numbered = "\n\n".join(f"[{n}] {each.text}" for n, each in enumerate(shown, start=1))
        fields = {"claim": claim, "text": text, "sources": numbered}
        return Question("checker", fields, schema, QUOTATION_WORDS, read)

    return replace(without(0), spare=max(0, len(passages) - 1), without=without)


def is_quoted(quotation: str, passage: str) -> bool:
    """Word for word, but for case, spacing, the shape of quotation marks and a closing stop."""
    wanted, given = (
        _plain(each).lstrip(" \"'").rstrip(" \"'.\u3002") for each in (quotation, passage)
    )
    is_short = (
        count_words(wanted) < FEWEST_WORDS
        if ratio_in(wanted)
        else len(wanted.encode()) < SHORTEST_QUOTATION
    )
    if not wanted or (is_short and wanted != given):
        return False
    before = WORD_START if re.match(WITHIN_WORD, wanted) else ""
    after = WORD_END if re.match(WITHIN_WORD, wanted[-1]) else ""
    return re.search(before + re.escape(wanted) + after, given) is not None


def _plain(text: str) -> str:
    # A dash between words joins nothing, however it is typed.
    text = re.sub("\u2014|--", " - ", unicodedata.normalize("NFKC", text))
    return " ".join(text.translate(TYPOGRAPHY).casefold().split())


def _verified(entry: dict[str, str], passages: Sequence[Passage]) -> Statement:
    statement = wording(entry["statement"])
    if entry["verdict"] == NOT_COVERED:
        return Statement(statement, NOT_COVERED)
    for passage in passages:
        if is_quoted(entry["quotation"], passage.text):
            quotation = wording(entry["quotation"])
            return Statement(statement, entry["verdict"], quotation, passage.title)
    raise InvalidReply(
        "A quotation was not in the sources. Copy one unbroken run of a few words or more."
    )
