"""The conditions' effects in words. An effect has a direction only if its adjusted p says so."""

import math
from collections.abc import Iterator, Sequence

from analysis.experiments.conclusions import LOWERED, NOT_GIVEN, RAISED, SMALL, UNTOLD, detectable
from analysis.experiments.least_squares import NO_SPREAD, NOT_SEPARABLE, ONE_PERSON
from analysis.experiments.planning import FEWEST_AN_ARM
from analysis.phrases import count, listed, number
from analysis.sections.experiments.outcome import Outcome, Row

# With more arms, the words count them and the picture names them.
_MOST_NAMED = 4
# Fewer can agree by chance, and then the general interval is no wider than the other.
_FEW_TEXTS = 5
_IF_BELIEF = "If that is belief in the claim, {} backfired."


def finding(outcome: Outcome) -> str:
    ways = (LOWERED, RAISED) if outcome.wrong_way == LOWERED else (RAISED, LOWERED)
    parts = [part for way in ways for part in _changed(outcome, way)]
    return " ".join([*parts, *_small(outcome), *_untold(outcome), *_not_given(outcome)])


def certainty(outcome: Outcome) -> str:
    about, arms = outcome.about, outcome.arms
    if not (tested := arms["p"].count()):
        return ""
    parts = [
        *_could_detect(outcome),
        f"The control's mean is {number(about['control_mean'], outcome.digits)}.",
    ]
    unsure = arms[arms["conclusion"].isin((SMALL, UNTOLD)) & (arms["low"] * arms["high"] > 0)]
    if len(unsure):
        parts.append(
            f"The interval of {_names(unsure.to_dict('records'))} leaves out 0, but among "
            f"{tested} arms that could be luck."
        )
    elif tested > 1:
        parts.append(f"The conclusions are corrected for testing {tested} arms.")
    parts += _reach(outcome)
    if about["n_excluded"] and not changes_without_excluded(outcome):
        shift = outcome.without_excluded.set_index("condition")["effect"]
        most = (shift - arms.set_index("condition")["effect"]).abs().max()
        moves = f", and moves no effect by more than {outcome.points(_up(most, outcome))}"
        parts.append(
            f"{_leaving_out(outcome)} changes no conclusion{moves * (not math.isnan(most))}."
        )
    return " ".join(parts)


def changes_without_excluded(outcome: Outcome) -> tuple[str, ...]:
    """A sentence where leaving the excluded out changes what is said of any arm."""
    if not outcome.about["n_excluded"]:
        return ()
    said = dict(zip(outcome.arms["condition"], outcome.arms["conclusion"], strict=True))
    others = outcome.concluded(outcome.without_excluded).to_dict("records")
    changed = [arm for arm in others if arm["conclusion"] != said[arm["condition"]]]
    if not changed:
        return ()
    told = [_without_excluded(outcome, arm) for arm in changed[:_MOST_NAMED]]
    told += [f"and {len(changed) - len(told):,} more change"] * (len(changed) > len(told))
    return (f"{_leaving_out(outcome)} changes the result: {'; '.join(told)}. Report both.",)


def advice(outcome: Outcome) -> Iterator[str]:
    if harmful := outcome.those(outcome.wrong_way):
        did = f"{outcome.wrong_way} {outcome.noun}"
        yield f"Do not use the replies of {_names(harmful)}: they {did}."
    sure = [*outcome.those(LOWERED), *outcome.those(RAISED)]
    if sure:
        yield (
            f"For {outcome.noun}, quote each effect with its interval, and the general interval "
            "to speak of other replies of a condition."
        )
    if untold := outcome.those(UNTOLD):
        yield (
            f"Do not report that {_names(untold)} had no effect on {outcome.noun}. To find out, "
            "plan a new experiment with more people in each arm."
        )


def _changed(outcome: Outcome, way: str) -> Iterator[str]:
    if not (arms := outcome.those(way)):
        return
    harm = way == outcome.wrong_way
    if len(outcome.arms) <= _MOST_NAMED or len(arms) == 1:
        for arm in arms:
            lead = f"{_name(arm)} backfired: it" if harm else _name(arm)
            yield f"{lead} {way} {outcome.noun} by {outcome.size(arm)}."
    else:
        share = f"{len(arms):,} of {count(len(outcome.arms), 'arm')}"
        lead = f"{share} backfired: they" if harm else share
        yield (
            f"{lead} {way} {outcome.noun}. The largest estimate is that of {_name(arms[0])}: "
            f"{outcome.size(arms[0])}."
        )
    if way == RAISED and not outcome.aim:
        yield _IF_BELIEF.format("it" if len(arms) == 1 else "they")


def _small(outcome: Outcome) -> Iterator[str]:
    if arms := outcome.those(SMALL):
        bound = _up(max(max(-arm["low"], arm["high"]) for arm in arms), outcome)
        seen = _estimates(outcome, arms)
        within = f": no 95% interval reaches beyond {outcome.points(bound)} either way"
        yield f"Any effect of {_names(arms)} on {outcome.noun} is small{seen or within}."


def _untold(outcome: Outcome) -> Iterator[str]:
    if not (arms := outcome.those(UNTOLD)):
        return
    yield (
        f"The study was too small to tell whether {_names(arms)} changed {outcome.noun}"
        f"{_estimates(outcome, arms)}."
    )


def _estimates(outcome: Outcome, arms: Sequence[Row]) -> str:
    """In the order of their names, where the arms are few."""
    if len(outcome.arms) > _MOST_NAMED:
        return ""
    lead = "estimate is" if len(arms) == 1 else "estimates are"
    return f": the {lead} {listed([outcome.signed(arm) for arm in arms])}"


def _could_detect(outcome: Outcome) -> Iterator[str]:
    sizes = detectable(outcome.arms)[outcome.arms["conclusion"] == UNTOLD]
    if len(sizes):
        least, most = (number(size, outcome.digits) for size in (sizes.min(), sizes.max()))
        size = most if least == most else f"{least} to {most}"
        yield (
            f"For {_names(outcome.those(UNTOLD))}, the study had an 80% chance to detect an effect "
            f"of {size} points."
        )


def _not_given(outcome: Outcome) -> Iterator[str]:
    arms = outcome.those(NOT_GIVEN)
    for reason in dict.fromkeys(arm["reason"] for arm in arms):
        own = [arm for arm in arms if arm["reason"] == reason]
        if (
            reason in (NOT_SEPARABLE, ONE_PERSON)
            and max(a["n_people"] for a in own) < FEWEST_AN_ARM
        ):
            yield (
                f"The study was too small to tell whether {_names(own)} changed {outcome.noun}: "
                "too few people have answered for any estimate."
            )
        else:
            lead = "There is no test" if reason == NO_SPREAD else "There is no estimate"
            yield f"{lead} of the effect of {_names(own)} on {outcome.noun}. {reason}"


def _reach(outcome: Outcome) -> Iterator[str]:
    """Whether the effects that were found hold for other texts."""
    sure = [*outcome.those(LOWERED), *outcome.those(RAISED)]
    own = [arm for arm in sure if not arm["general_low"] * arm["general_high"] > 0]
    if own:
        which = f" for {_names(own)}" * (len(own) < len(sure))
        yield f"The result{which} is of these texts only: others of the kind may do otherwise."
    elif sure:
        fewest = min(arm["n_texts"] for arm in sure)
        but = f", though {fewest} texts are few to judge by" * (fewest < _FEW_TEXTS)
        yield f"The general intervals, which allow for other texts of the kind, agree{but}."
    else:
        yield "The intervals are for the texts that were shown."


def _without_excluded(outcome: Outcome, arm: Row) -> str:
    if (conclusion := arm["conclusion"]) == NOT_GIVEN:
        return f"nothing can be concluded for {_name(arm)}"
    if conclusion in (LOWERED, RAISED):
        return f"{_name(arm)} {conclusion} it by {outcome.size(arm)}"
    verdict = "small" if conclusion == SMALL else "unclear"
    return f"the effect of {_name(arm)} is {verdict}, at {outcome.signed(arm)}"


def _leaving_out(outcome: Outcome) -> str:
    return (
        f"Leaving out the answers of {count(outcome.about['n_excluded'], 'excluded participant')}"
    )


def _up(value: float, outcome: Outcome) -> float:
    """A bound stays true only if it is rounded up."""
    return -(-value * 10.0**outcome.digits // 1) / 10.0**outcome.digits


def _name(arm: Row) -> str:
    return f"“{arm['condition']}”"


def _names(arms: Sequence[Row]) -> str:
    if len(arms) <= _MOST_NAMED:
        return listed(list(map(_name, arms)))
    return f"{_name(arms[0])} and {count(len(arms) - 1, 'other arm')}"
