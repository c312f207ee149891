"""A design as a command or the API gives and reads it. What is left out takes its default."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annotation.errors import InputError
from annotation.models import Claim, Study
from annotation.studies.life_cycle import claims_with_texts
from annotation.studies.life_cycle.scale_rules import Arms, is_control
from annotation.studies.scales.drafting import save_experiment, save_rating_study
from annotation.studies.scales.groups import conditions_of, in_every_arm, named, shared_claims
from annotation.studies.scales.measures import Measures

SCALE_FIELDS = ["slug", "name", "wording", "lowest", "highest", "labels", "aim"]


@dataclass(frozen=True)
class Named:
    claims: Sequence[Claim] = ()
    conditions: Sequence[str] = ()
    # Of an experiment, beside the conditions.
    arms: Arms = field(default_factory=dict)
    # Slugs of belief and KPIs, and lines as `typed` reads them.
    measures: Sequence[str] = ()
    own_scales: Sequence[str] = ()
    labelled: bool = False


def save_named(study: Study, given: Named) -> list[str]:
    """Returns what its defaults left out."""
    groups = conditions_of(study.topic)
    if not groups and not given.arms:
        raise InputError(f"The topic {study.topic.slug} has no approved texts. Import some first.")
    measures = Measures(study.topic, study.is_experiment, given.labelled)
    slugs = given.measures or ([] if given.own_scales else measures.usual)
    scales = measures.chosen(slugs, "\n".join(given.own_scales))
    claims = list(given.claims or claims_with_texts(study.topic))
    if study.is_rating_study:
        chosen = named(groups, given.conditions or list(groups)).values()
        save_rating_study(study, claims, [text for one in chosen for text in one.texts], scales)
        return [
            f"Left out: claim {claim.key}, which has no approved text of these conditions."
            for claim in given.claims
            if not any(claim.pk in one.claims for one in chosen)
        ]
    names, notes = list(given.conditions), []
    if not names and not given.arms:
        names = [name for name in groups if groups[name].condition and not is_control(name)]
        shared = shared_claims(groups[name].claims for name in names)
        # A few texts that nobody labelled must not cost the conditions their claims.
        names += [n for n, one in groups.items() if not one.condition and shared <= {*one.claims}]
        notes = [_passed_over(name) for name in groups if name not in names]
    if twice := [name for name in names if name in given.arms]:
        raise InputError(f"“{twice[0]}” names both a condition and an arm. Rename the arm.")
    arms = {name: list(one.texts) for name, one in named(groups, names).items()}
    arms |= {name: list(texts) for name, texts in given.arms.items()}
    if not given.claims:
        claims, left_out = in_every_arm(list(study.topic.claims.exclude(texts=None)), arms)
        notes += left_out
    save_experiment(study, claims, arms, scales)
    return notes


def described(study: Study) -> dict[str, Any]:
    """Its texts by their ids, any arms, and its scales. Empty for a study of pairs."""
    if not study.uses_scales:
        return {}
    stimuli = list(study.stimuli.values_list("text", "arm__name"))
    arms: dict[str, list[int]] = {arm.name: [] for arm in study.arms.all()}
    for text, arm in stimuli:
        arms.get(arm, []).append(text)
    scales = [{name: getattr(one, name) for name in SCALE_FIELDS} for one in study.asked_scales()]
    found = {"texts": [text for text, _ in stimuli], "scales": scales}
    return found | {"arms": arms} if study.is_experiment else found


def _passed_over(name: str) -> str:
    if is_control(name):
        return f"Left out: the texts of the condition “{name}”, since the control reads no reply."
    return "Left out: the texts with no condition, since some claims have none."
