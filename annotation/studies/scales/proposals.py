"""An experiment that an earlier result proposes, and making its draft once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from analysis.phrases import count, some_of
from annotation.defaults import BELIEF, belief_scale, claim_scale
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, EarlierResult, Kpi, Study, Topic
from annotation.studies.life_cycle.scale_rules import SOURCE_LENGTH, WITH_OTHERS, is_control
from annotation.studies.scales.drafting import enough_participants, new_experiment, save_experiment

LABEL = "Test on people"

Arms = dict[str, list[CounterNarrative]]


@dataclass
class Proposal:
    topic: Topic
    name: str
    # Who or what gave the earlier results, in words that follow "from".
    source: str
    # Each has a text on every claim, and on no other.
    arms: Arms
    # By arm. They need no source.
    earlier: dict[str, list[EarlierResult]]
    # What was left out, for the researcher.
    notes: list[str]
    # Asked of the claim, after belief.
    kpis: Sequence[Kpi] = ()
    # Where some texts have no row yet: given the saved draft, it returns the arms with rows.
    save_texts: Callable[[Study], Arms] | None = None
    # Its source gives other results as more people judge, so its texts tell it from the last.
    can_change: bool = False


@dataclass(frozen=True)
class Drafted:
    study: Study
    is_new: bool
    notes: Sequence[str]


def draft_experiment(proposal: Proposal) -> Drafted:
    """The same proposal a second time gives the experiment that it gave the first."""
    arms, name = proposal.arms, Truncator(proposal.name).chars(200)
    claims = Claim.objects.filter(pk__in=claims_of(next(iter(arms.values()))))
    scales = [belief_scale(), *(claim_scale(kpi) for kpi in proposal.kpis if kpi.slug != BELIEF)]
    study = new_experiment(proposal.topic, name=name)
    study.annotator_count = enough_participants(study, claims.count(), len(arms), scales[0])
    for results in proposal.earlier.values():
        for result in results:
            result.source = _stored(proposal.source)
    with transaction.atomic():
        # So that two presses take turns.
        Topic.objects.select_for_update(no_key=True).get(pk=proposal.topic.pk)
        if made := _made_before(proposal):
            note = f"“{made.name}” was drafted from this already. To repeat it, make a copy."
            return Drafted(made, False, [note])
        if proposal.save_texts:
            study.save()
            arms = proposal.save_texts(study)
        save_experiment(study, claims.all(), arms, scales, proposal.earlier)
    return Drafted(study, True, proposal.notes)


def made_from(topic: Topic, source: str) -> QuerySet[Study]:
    """The experiments that hold its results, oldest first."""
    sources = _stored(source), _stored(source) + WITH_OTHERS
    results = EarlierResult.objects.filter(source__in=sources)
    return topic.studies.filter(pk__in=results.values("arm__study")).order_by("pk")


def choose_arms(
    candidates: Mapping[str, Sequence[CounterNarrative]], most: int
) -> tuple[Arms, list[str]]:
    """The first of them that share enough claims, on those claims, and what that leaves out.

    One that would leave under half as many claims as the widest has is passed over.
    """
    covered = {name: claims_of(texts) for name, texts in candidates.items()}
    if not (widest := max(map(len, covered.values()), default=0)):
        raise InputError(
            "No text is left to show: each has no wording, or has since been rejected, reworded "
            "or deleted, or its claim has. An experiment needs the wording of claims and texts."
        )
    common, chosen, passed = set.union(*covered.values()), list[str](), list[str]()
    for name, own in covered.items():
        if len(chosen) == most:
            break
        if 2 * len(common & own) >= widest:
            chosen.append(name)
            common &= own
        else:
            passed.append(name)
    notes = [f"Left out, for lack of texts on the others' claims: {some_of(passed, 5)}."]
    notes *= bool(passed)
    lacking = {
        text.claim.key
        for name in chosen
        for text in candidates[name]
        if text.claim_id not in common
    }
    if lacking:
        notes.append(
            f"Left out, since some arm has no text there: {count(len(lacking), 'claim')} "
            f"({some_of(sorted(lacking), 10)}). The earlier results are of the other claims."
        )
    arms = {name: [t for t in candidates[name] if t.claim_id in common] for name in chosen}
    return arms, notes


def arm_name(condition: str) -> str:
    return f"{condition} (texts)" if is_control(condition) else condition


def claims_of(texts: Iterable[CounterNarrative]) -> set[int]:
    return {text.claim_id for text in texts}


def can_be_shown(text: CounterNarrative) -> bool:
    """Now, or once a researcher has approved it."""
    is_worded = bool(text.text.strip() and text.claim.text.strip())
    return is_worded and text.status != CounterNarrative.Status.REJECTED


def unshowable_note(number: int) -> list[str]:
    note = (
        f"Left out: {count(number, 'text')} with no wording, or since rejected, reworded or "
        "deleted. The earlier results are of the other texts."
    )
    return [note] * bool(number)


def _stored(source: str) -> str:
    return Truncator(source).chars(SOURCE_LENGTH - len(WITH_OTHERS))


def _made_before(proposal: Proposal) -> Study | None:
    wanted = {(name, text.pk) for name, texts in proposal.arms.items() for text in texts}
    for study in made_from(proposal.topic, proposal.source):
        if not proposal.can_change or set(study.stimuli.values_list("arm__name", "text")) == wanted:
            return study
    return None
