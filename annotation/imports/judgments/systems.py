"""Noticing that `left` and `right` hold systems' names, as in many public files of votes.

Read as text ids, they would give a ranking for each claim and no leaderboard.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from annotation.models import CounterNarrative
from annotation.tables.table import Table, some

SIDES = {"left": "left_condition", "right": "right_condition"}
# Texts that are numbered afresh for each claim have the same ids on all, and are no systems.
NUMBERED = re.compile(r"(t|text|r|reply|response|cn|n|id|item)?[\W_]*\d+([\W_]\d+)*", re.IGNORECASE)
ABOUT_SYSTEMS = re.compile("model|system", re.IGNORECASE)
# A, B and C may as well be each claim's own texts. That is worth a warning, but not a guess.
SHORTEST_GUESSED = 3


def guess_systems(names: Sequence[str], rows: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """What to read `left` and `right` as instead, if anything."""
    if not {"claim", *SIDES} <= set(names) or {"left_condition", "left_technique"} & set(names):
        return {}
    cells = ((row.get("claim", ""), row.get(side, "")) for row in rows for side in SIDES)
    found = _systems((claim, name.strip()) for claim, name in cells if name.strip())
    return SIDES if any(len(name) >= SHORTEST_GUESSED for name in found) else {}


def warn_of_systems(table: Table, texts: Mapping[tuple[str, str], CounterNarrative]) -> list[str]:
    """`texts` are the study's, by their claim's id and their own."""
    has_ids = SIDES.keys() <= table.headers.keys() and "left_condition" not in table.headers
    if not has_ids or any(text.condition or text.technique for text in texts.values()):
        return []
    may_be_numbered = bool(ABOUT_SYSTEMS.search(table.headers["left"]))
    if not (found := _systems(texts, may_be_numbered)):
        return []
    flags = [
        part for side in SIDES for part in ("--column", f"{SIDES[side]}={table.headers[side]}")
    ]
    return [
        f"The same ids return from claim to claim: {some(found)}. Read as texts' ids, they give no "
        f"leaderboard. If they are systems, read {some(table.headers[side] for side in SIDES)} as "
        f'"Left system or condition" and "Right system or condition" ({shlex.join(flags)}). '
        "Once a study is imported, that takes a new study name."
    ]


def _systems(texts: Iterable[tuple[str, str]], may_be_numbered: bool = False) -> list[str]:
    """Of claims and ids: the ids, if at least half are names that stand on several claims."""
    claims = Counter(name for _, name in set(texts))
    recurring = [name for name, n in claims.items() if n > 1]
    if not may_be_numbered:
        recurring = [name for name in recurring if not NUMBERED.fullmatch(name)]
    return sorted(recurring) if 2 * len(recurring) >= len(claims) else []
