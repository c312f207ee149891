"""Prolific's rules, where a study's settings can break them."""

from math import ceil

from analysis.design.effort import Effort
from analysis.phrases import count
from annotation.allocation.material import anchors_per_claim, design_pairs, judges_per_pair
from annotation.allocation.scales.queues import expected_seconds
from annotation.models import Study
from annotation.models.scales.words import words_of

# In a longer study, Prolific lets nobody be rejected for one failed check.
SHORT_MINUTES = 5
# For consent, instructions and the debrief.
READING_MINUTES = 1


def policy_warnings(study: Study) -> list[str]:
    """For a saved study, whether a draft or open."""
    if study.enrolment != Study.Enrolment.PROLIFIC or study.screen_out_after != 1:
        return []
    if study.uses_scales:
        minutes = expected_seconds(study) / 60
    else:
        minutes = READING_MINUTES + 60 * Effort(1, _pairs_each(study)).hours_each
    # People may well take twice the estimate.
    if 2 * minutes <= SHORT_MINUTES:
        return []
    way_out = "Screen out after 2 failed checks"
    if study.check_pairs < 2:
        who = words_of(study).person
        way_out = f"Give each {who} 2 or more checks and screen out after 2"
    if study.check_pairs < 2 and study.opened_at:
        way_out = "Work on a copy with 2 or more checks"
    return [
        f"The study “{study.name}” screens people out after 1 failed attention check, and may take "
        f"about {count(ceil(minutes), 'minute')}. In a study of over {SHORT_MINUTES} "
        f"minutes, Prolific's policy asks for 2 failed checks before anyone loses their reward. "
        f"{way_out}, or let everyone finish."
    ]


def _pairs_each(study: Study) -> float:
    """From the design, since a draft's ready-made pairs are not dealt yet."""
    pairs, people = design_pairs(study).count(), study.annotator_count
    claims = study.claims.count()
    if study.kind == Study.Kind.PILOT:
        own = (study.pairs_per_claim or 0) * study.claims_each(claims)
    else:
        anchors = min(pairs, claims * anchors_per_claim(study))
        own = anchors + (pairs - anchors) * judges_per_pair(study, people) // people
    return own + study.practice_pairs + study.check_pairs + study.repeat_pairs
