"""The groups of texts that a study can show: a topic's conditions, and a draft's own arms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from analysis.phrases import count, some_of
from annotation.allocation import pilot_texts
from annotation.errors import InputError
from annotation.models import Arm, Claim, CounterNarrative, Study, Topic
from annotation.naming import first_unused
from annotation.studies.life_cycle.scale_rules import MAX_ARMS, is_control, kept_stimuli

# The name of the texts that have no condition.
DEFAULT_ARM = "reply"


@dataclass(frozen=True)
class Group:
    texts: QuerySet[CounterNarrative]
    # How many texts it has, by the claim's id.
    claims: Counter[int]
    # None where its texts were chosen one by one.
    condition: str | None


Groups = Mapping[str, Group]


def conditions_of(topic: Topic) -> dict[str, Group]:
    """Of its approved texts, by name."""
    texts = pilot_texts().filter(claim__topic=topic)
    found: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for condition, claim, n in texts.values_list("condition", "claim").annotate(Count("pk")):
        found[condition][claim] = n
    return {
        name or first_unused(DEFAULT_ARM, found): Group(
            texts.filter(condition=name), found[name], name
        )
        for name in sorted(found, key=lambda name: (not name, name))
    }


def arms_on_offer(study: Study) -> dict[str, Group]:
    """A draft's arm keeps its texts, unless it was simply a whole condition."""
    conditions, own = conditions_of(study.topic), {}
    for arm in study.arms.all() if study.pk else ():
        if not arm.is_control and not _is_whole(arm, conditions.get(arm.name)):
            kept = kept_stimuli(study).filter(arm=arm)
            texts = CounterNarrative.objects.filter(pk__in=kept.values("text"))
            own[arm.name] = Group(texts, Counter(texts.values_list("claim", flat=True)), None)
    offered = conditions | own
    stored = study.arms.values_list("name", flat=True) if study.pk else ()
    return {name: offered[name] for name in (*stored, *offered) if name in offered}


def usual_arms(groups: Groups) -> list[str]:
    """As many as share at least half of the claims that the widest has."""
    names = [name for name in groups if not is_control(name)]
    names.sort(key=lambda name: (not groups[name].condition, -len(groups[name].claims)))
    chosen = names[:1]
    for name in names[1:]:
        shared = shared_claims(groups[one].claims for one in (*chosen, name))
        if 2 * len(shared) >= len(groups[chosen[0]].claims) and len(chosen) < MAX_ARMS:
            chosen.append(name)
    return [name for name in groups if name in chosen]


def named(groups: Groups, names: Sequence[str]) -> dict[str, Group]:
    if unknown := [name for name in names if name not in groups]:
        raise InputError(
            f"No approved text has the condition “{unknown[0]}”. "
            f"Choose among: {some_of(list(groups), 10)}."
        )
    return {name: groups[name] for name in names}


def shared_claims(arms: Iterable[Iterable[int]]) -> set[int]:
    answered = list(map(set, arms))
    return set.intersection(*answered) if answered else set()


def in_every_arm(
    claims: Sequence[Claim], arms: Mapping[str, Sequence[CounterNarrative]]
) -> tuple[list[Claim], list[str]]:
    """Those of the claims, and a note of the others."""
    answered = {name: {text.claim_id for text in texts} for name, texts in arms.items()}
    shared = shared_claims(answered.values())
    kept = [claim for claim in claims if claim.pk in shared]
    if arms and claims and not kept:
        wanted = {claim.pk for claim in claims}
        has = [
            f"“{name}” has {count(len(own & wanted), 'claim')}" for name, own in answered.items()
        ]
        raise InputError(
            f"None of the claims has a text in every arm: {some_of(has, 10)}. Arms must share "
            "their claims to be compared. Choose fewer arms, or add texts."
        )
    lone = [f"claim {claim.key}" for claim in claims if claim.pk not in shared]
    note = f"Left out: {count(len(lone), 'claim')} that some arm has no text for ({some_of(lone)})."
    return kept, [note] * bool(lone)


def _is_whole(arm: Arm, condition: Group | None) -> bool:
    """Texts that were approved after the draft do not count: they join it at its next save."""
    if condition is None or arm.earlier_results.exists():
        return False
    own = kept_stimuli(arm.study).filter(arm=arm)
    due = condition.texts.filter(claim__studies=arm.study)
    missing = due.exclude(pk__in=own.values("text")).exclude(reviewed_at__gt=arm.study.created_at)
    return not missing.exists() and not own.exclude(text__in=condition.texts).exists()
