"""A topic's approved texts by condition: which a run can take, and its record of those it took."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from agents.permissions import ADD_STUDY
from agents.runs.next_steps import NextStep, admin_url
from analysis.phrases import count, some_of
from annotation.allocation.material import APPROVED, replies
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Topic

MOST_CONDITIONS = 30
MOST_TEXTS = 10_000
# Why a text was left out, by its key in a report. Each follows a number of texts.
REASONS = {
    "no_wording": "with no wording",
    "no_condition": "with no condition",
    "not_approved": "not approved",
    "for_one_study": "written for one study",
    "rehearsal": "that a rehearsal wrote",
    "claim_without_wording": "on a claim with no wording",
    "not_chosen": "of other conditions or claims",
}


@dataclass(frozen=True)
class Condition:
    # In the topic.
    given: str
    # In the report. It differs only where the control or a corpus has the given name.
    name: str


@dataclass(frozen=True)
class KeptText:
    """Its wording is in a row of the run's own, whose `number` is its place among these, from 1."""

    # In the topic, which may since have changed or deleted it.
    id: int
    key: str
    claim_id: int
    claim: str
    # By its name in the report.
    condition: str


@dataclass(frozen=True)
class Selection:
    conditions: list[Condition]
    texts: list[KeptText]
    # Numbers of texts, by the keys of REASONS.
    left_out: dict[str, int]
    # Conditions that were chosen, but have no text on the chosen claims.
    absent: list[str]

    @property
    def names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    def claims_of(self, name: str) -> set[int]:
        return {text.claim_id for text in self.texts if text.condition == name}

    @property
    def claim_ids(self) -> list[int]:
        return list(dict.fromkeys(text.claim_id for text in self.texts))

    @property
    def common_claims(self) -> set[int]:
        return set.intersection(*map(self.claims_of, self.names))

    @property
    def is_uneven(self) -> bool:
        return len(self.common_claims) < len(self.claim_ids)

    def without(self, claim_ids: Collection[int]) -> "Selection":
        """For describing what is left. Its texts no longer stand at their numbers."""
        texts = [text for text in self.texts if text.claim_id not in claim_ids]
        present = {text.condition for text in texts}
        conditions = [each for each in self.conditions if each.name in present]
        gone = [each.given for each in self.conditions if each.name not in present]
        return replace(self, conditions=conditions, texts=texts, absent=[*self.absent, *gone])


def usable_texts(topic: Topic, shows_claims: bool) -> tuple[list[CounterNarrative], Counter[str]]:
    """With how many of the others there are, by reason. Raises where none is usable."""
    usable: list[CounterNarrative] = []
    left_out: Counter[str] = Counter()
    for text in replies().filter(claim__topic=topic).prefetch_related("claim"):
        if reason := _unusable(text, shows_claims):
            left_out[reason] += 1
        else:
            usable.append(text)
    if not usable:
        found = f" It has only {left_out_in_words(left_out)}." if left_out else ""
        raise InputError(
            f"{topic} has no approved text with a condition.{found} Import texts with their claims "
            "and a column named condition, or give texts a condition and approve them under Texts."
        )
    return usable, left_out


def select(
    topic: Topic,
    conditions: Sequence[str],
    claims: Sequence[Claim],
    *,
    shows_claims: bool,
    taken: Collection[str],
) -> tuple[Selection, list[CounterNarrative]]:
    """No conditions or claims means all. `taken` are the names of the report's other groups."""
    usable, left_out = usable_texts(topic, shows_claims)
    known = list(dict.fromkeys(text.condition for text in usable))
    if unknown := [name for name in conditions if name not in known]:
        raise InputError(no_such_condition(unknown[0], known))
    answered = {text.claim_id for text in usable}
    if bare := [claim for claim in claims if claim.pk not in answered]:
        lack = "wording" if shows_claims and not bare[0].text else "approved text with a condition"
        raise InputError(f"Claim {bare[0].key} has no {lack}. Leave it out.")
    wanted = [name for name in known if name in conditions] or known
    on = {claim.pk for claim in claims} or answered
    texts = [text for text in usable if text.condition in wanted and text.claim_id in on]
    present = {text.condition for text in texts}
    _check_size(len(present), len(texts))
    left_out["not_chosen"] = len(usable) - len(texts)
    names = _report_names([name for name in wanted if name in present], taken)
    selection = Selection(
        [Condition(*pair) for pair in names.items()],
        [KeptText(t.pk, t.key, t.claim_id, t.claim.key, names[t.condition]) for t in texts],
        {reason: left_out[reason] for reason in REASONS},
        [name for name in wanted if name not in present],
    )
    return selection, texts


def study_with_people(topic: Topic, note: str = "") -> list[NextStep]:
    address = admin_url("study_new", topic=topic.slug)
    return [NextStep("New study with people", address, note=note, permissions=[ADD_STUDY])]


def no_such_condition(name: str, known: Sequence[str]) -> str:
    return f"No approved text has the condition “{name}”. Choose from: {some_of(known, 25)}."


def left_out_in_words(numbers: dict[str, int]) -> str:
    found = ((numbers.get(reason), words) for reason, words in REASONS.items())
    return ", ".join(f"{count(n, 'text')} {words}" for n, words in found if n)


def _unusable(text: CounterNarrative, shows_claims: bool) -> str | None:
    faults = {
        "no_wording": not text.text.strip(),
        "no_condition": not text.condition,
        "not_approved": text.status != APPROVED,
        "for_one_study": text.drafted_for_id is not None,
        "rehearsal": text.origin == CounterNarrative.Origin.REHEARSAL,
        "claim_without_wording": shows_claims and not text.claim.text.strip(),
    }
    return next((reason for reason, applies in faults.items() if applies), None)


def _check_size(conditions: int, texts: int) -> None:
    if not texts:
        raise InputError("The chosen conditions have no text on the chosen claims. Choose others.")
    if conditions > MOST_CONDITIONS:
        raise InputError(
            f"A run compares at most {MOST_CONDITIONS} conditions, and these are {conditions:,}. "
            "Choose fewer."
        )
    if texts > MOST_TEXTS:
        raise InputError(
            f"A run takes at most {MOST_TEXTS:,} texts, and these are {texts:,}. Choose fewer "
            "claims or conditions."
        )


def _report_names(given: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    reserved, names = {name.casefold() for name in taken}, dict[str, str]()
    for own in given:
        name = own
        while name.casefold() in reserved or name in {*given, *names.values()} - {own}:
            name += " (texts)"
        names[own] = name
    return names
