"""What a corrected file changes, and what it must leave."""

from collections import defaultdict
from typing import NamedTuple

from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative
from annotation.tables.table import some

MAX_UPDATES = 10_000
FIELD_NAMES = {"text": "wording", "claim_set": "set", "pair_type": "type", "kpi": "KPI"}


class Update(NamedTuple):
    thing: str
    field: str
    old: str
    new: str
    # Why the old value stays. It completes "it ...".
    refused: str = ""

    def __str__(self) -> str:
        return f"{self.thing}, {self.field}: {self.old!r} -> {self.new!r}"


class Updates(list[Update]):
    def __init__(self) -> None:
        super().__init__()
        self._frozen: dict[object, str] = {}

    def correct(self, owner: Claim | CounterNarrative, field: str, value: object) -> bool:
        """Set the field, unless a study depends on the row as it is. Says whether it was set."""
        if owner not in self._frozen:
            is_drafted = isinstance(owner, CounterNarrative) and owner.drafted_for_id
            self._frozen[owner] = "was written for a study" if is_drafted else owner.why_frozen()
        thing = f"{'Claim' if isinstance(owner, Claim) else 'Text'} {owner.key}"
        return self.note(thing, owner, field, value, self._frozen[owner])

    def note(self, thing: str, owner: object, field: str, value: object, refused: str) -> bool:
        if len(self) == MAX_UPDATES:
            raise InputError(
                f"The file makes over {MAX_UPDATES:,} updates. Import it in parts, or "
                "into a new topic."
            )
        old, new = (_shown(each) for each in (getattr(owner, field), value))
        self.append(Update(thing, FIELD_NAMES.get(field, field), old, new, refused))
        if not refused:
            setattr(owner, field, value)
        return not refused

    def made(self) -> int:
        return sum(not each.refused for each in self)

    def summary(self) -> str:
        return f" Changes made: {self.made():,}." if self else ""

    def warnings(self) -> list[str]:
        refused = defaultdict[str, dict[str, None]](dict)
        for each in self:
            if each.refused:
                refused[each.refused][each.thing] = None
        return [
            f"Not corrected, since each {reason}: {some(things)}."
            for reason, things in refused.items()
        ]


def _shown(value: object) -> str:
    if isinstance(value, Claim | CounterNarrative):
        return value.text
    return str(value or "")
