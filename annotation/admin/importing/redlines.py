"""Corrections as a page shows them: old beside new, with the words that differ marked."""

import re
from difflib import SequenceMatcher
from typing import Any

from annotation.imports.corrections.record import Corrections

SHOWN = 200
# Words, and whether they are marked.
Marked = list[tuple[str, bool]]


def redlined(corrections: Corrections) -> dict[str, Any]:
    return {
        "corrections": [(each, *_marked(each.old, each.new)) for each in corrections[:SHOWN]],
        "more_corrections": len(corrections[SHOWN:]),
        "can_correct": corrections.made(),
    }


def _marked(old: str, new: str) -> tuple[Marked, Marked]:
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return (
        [("".join(before[start:end]), tag != "equal") for tag, start, end, _, _ in steps],
        [("".join(after[start:end]), tag != "equal") for tag, _, _, start, end in steps],
    )
