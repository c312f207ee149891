"""How often each two systems meet, and what a researcher should know of their texts."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from analysis.design.balanced_graphs import Groups
from analysis.phrases import count, listed, some_of
from annotation.allocation.material import pilot_texts
from annotation.allocation.systems.lineup import Lineup, lineup, systems_of
from annotation.models import CounterNarrative, Study

# How often each two texts are shown, by their ids on the left and right.
Shown = Counter[tuple[int, int]]


@dataclass(frozen=True)
class Meetings:
    system: str
    other: str
    claims: int
    # The showings that have `system` on that side.
    left: int
    right: int

    @property
    def showings(self) -> int:
        return self.left + self.right


def meetings(study: Study, shown: Shown) -> list[Meetings]:
    named = CounterNarrative.objects.filter(claim__studies=study).exclude(condition="")
    texts = {pk: (name, claim) for pk, name, claim in named.values_list("pk", "condition", "claim")}
    sides: Counter[tuple[str, str]] = Counter()
    claims = defaultdict(set)
    for (left, right), times in shown.items():
        if left in texts and right in texts and texts[left][0] != texts[right][0]:
            (system, claim), (other, _) = texts[left], texts[right]
            sides[system, other] += times
            claims[min(system, other), max(system, other)].add(claim)
    return [
        Meetings(*both, len(claims[both]), sides[both], sides[both[::-1]])
        for both in sorted(claims)
    ]


def lineup_warnings(study: Study) -> list[str]:
    if study.kind != Study.Kind.SYSTEMS:
        return []
    systems = lineup(study, study.claims.all())
    checks = _lacking, _unlinked, _several, _identical
    return list(
        filter(None, [*(check(systems) for check in checks), _unnamed(study), _unchosen(study)])
    )


def _names(systems: Lineup) -> list[str]:
    return sorted({name for own in systems.values() for name in own})


def _lacking(systems: Lineup) -> str:
    named = []
    for name in _names(systems):
        if keys := [claim.key for claim, own in systems.items() if name not in own]:
            named.append(
                f"“{name}” lacks claim {keys[0]}" + f" and {len(keys) - 1:,} more" * (len(keys) > 1)
            )
    return some_of(named) and (
        f"Not every system answers every claim: {some_of(named)}. On those claims the other "
        "systems still meet, so some meet more often than others."
    )


def _unlinked(systems: Lineup) -> str:
    places = {name: place for place, name in enumerate(_names(systems))}
    groups = Groups(len(places))
    for first, *others in filter(None, systems.values()):
        for other in others:
            groups.join(places[first], places[other])
    if groups.count <= 1:
        return ""
    return (
        f"The systems fall into {groups.count} groups that share no claim, and cannot be ranked "
        "against each other. A claim that is answered from each group would join them."
    )


def _several(systems: Lineup) -> str:
    named = [
        f"“{name}” has {len(texts)} for claim {claim.key}"
        for claim, own in systems.items()
        for name, texts in own.items()
        if texts[1:]
    ]
    return some_of(named) and (
        f"Some systems have several texts for one claim: {some_of(named)}. Each of them meets "
        "every other system, so such a claim has more pairs and weighs more."
    )


def _identical(systems: Lineup) -> str:
    named = []
    for claim, own in systems.items():
        authors: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for name, texts in own.items():
            for text in texts:
                authors[text.text][f"“{name}”"] = None
        shared = (list(names) for names in authors.values() if len(names) > 1)
        named += [f"{listed(names)} on claim {claim.key}" for names in shared]
    return some_of(named) and (
        f"Some systems gave the very same reply: {some_of(named)}. Such a pair is shown like any "
        "other, since leaving it out would overstate how much they differ."
    )


def _unnamed(study: Study) -> str:
    if texts := pilot_texts().filter(claim__studies=study, condition="").count():
        return f"Left out for lack of a condition, which names the system: {count(texts, 'text')}."
    return ""


def _unchosen(study: Study) -> str:
    others = [f"“{name}”" for name in systems_of(study.topic) if name not in study.conditions]
    if not (study.conditions and others):
        return ""
    return f"Systems that are not ticked in the design, and take no part: {some_of(others)}."
