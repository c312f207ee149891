"""What annotators are told of a study, whatever its own texts say. Each is a phrase's key."""

from collections.abc import Iterable

from analysis.phrases import count
from annotation.background import has_screening
from annotation.models import CounterNarrative, Participant, Study, Topic
from annotation.models.scales.words import words_of

Origin, Writers, ClaimKind = CounterNarrative.Origin, Study.Writers, Topic.ClaimKind

BY_AI = (Origin.GENERATED, Origin.REHEARSAL)
# Where nobody has said who wrote the supplied replies, with and without others that a model wrote.
SOME_AI, UNKNOWN = "some ai", "unknown"

AT_CONSENT: dict[str, str] = {
    ClaimKind.FALSE: "consent.claims",
    ClaimKind.HATEFUL: "consent.claims_hateful",
    ClaimKind.EITHER: "consent.claims_either",
    Writers.PEOPLE: "consent.replies_people",
    Writers.AI: "consent.replies_ai",
    Writers.BOTH: "consent.replies_both",
    SOME_AI: "consent.replies",
    UNKNOWN: "consent.replies_unknown",
}
# With the label of each claim.
IN_DEBRIEF: dict[str, tuple[str, str]] = {
    ClaimKind.FALSE: ("debrief.claims", "debrief.claim"),
    ClaimKind.HATEFUL: ("debrief.claims_hateful", "debrief.claim_hateful"),
    ClaimKind.EITHER: ("debrief.claims_either", "debrief.claim_either"),
}
# What an experiment or a rating study says in place of a phrase about pairs.
ON_SCALES = {
    "page.title": "pages.title",
    "consent.claims": "pages.claims",
    "consent.claims_hateful": "pages.claims_hateful",
    "consent.claims_either": "pages.claims_either",
    "consent.screening": "pages.screening",
    "consent.pairs": "pages.count",
    "consent.crowd_pairs": "pages.count",
    "notice.unconfirmed": "pages.unconfirmed",
    "notice.gone": "pages.gone",
    "notice.overtaken": "pages.overtaken",
    "replaced.text": "pages.replaced",
    "screened_out.text": "pages.screened_out",
}


def key_for(study: Study | None, key: str) -> str:
    return ON_SCALES[key] if key in ON_SCALES and study and study.uses_scales else key


def consent_notices(study: Study) -> list[str]:
    """In the order shown."""
    keys = [
        AT_CONSENT[study.topic.claim_kind],
        "consent.replies_later" if study.hides_source else writers_notice(study),
        "consent.withdrawal",
    ]
    keys.append("consent.crowd_pairs" if study.is_pool else "consent.pairs")
    # On Prolific, nobody loses their place by waiting.
    if study.enrolment == Study.Enrolment.OPEN:
        keys.append("consent.lease")
    if has_screening(study.background_questions):
        keys.append("consent.eligibility")
    if study.screen_out_after:
        keys.append("consent.screening")
    if study.enrolment == Study.Enrolment.PROLIFIC:
        keys.append("consent.prolific_id")
    elif study.enrolment == Study.Enrolment.OPEN:
        keys.append("consent.cookie")
    return [key_for(study, key) for key in keys]


def debrief_notices(study: Study) -> dict[str, str]:
    """Every debrief says who wrote the replies, since consent may not have, or no longer holds."""
    claims, label = IN_DEBRIEF[study.topic.claim_kind]
    return {"claims": claims, "writers": writers_notice(study), "label": label}


def writers_notice(study: Study) -> str:
    return AT_CONSENT[writers_of(study)]


def writers_of(study: Study) -> str:
    """A reply that a model wrote is AI's, whatever `written_by` says of the supplied ones."""
    said = study.written_by
    if said == Writers.AI:
        return said
    texts = CounterNarrative.objects.shown_in(study)
    if not texts.filter(origin__in=BY_AI).exists():
        return said or UNKNOWN
    if not texts.filter(origin=Origin.SUPPLIED).exists():
        return Writers.AI
    return Writers.BOTH if said else SOME_AI


def writers_warning(study: Study, texts: Iterable[CounterNarrative]) -> str:
    """For the researcher, before a study of these texts opens."""
    supplied = sum(text.origin == Origin.SUPPLIED for text in texts)
    if study.written_by or not supplied:
        return ""
    return (
        f"Nobody has said whether people or AI wrote {count(supplied, 'supplied text')}, so "
        f"{words_of(study).person}s are told only that AI may have. Say who wrote the replies "
        "(by command: edit_study --written-by)."
    )


def says_no_ai(study: Study) -> bool:
    """Whether its consent page says that people wrote every reply."""
    stated = study.written_by == Writers.PEOPLE and not study.hides_source
    return stated and writers_of(study) == Writers.PEOPLE


def correct_writers(study: Study) -> None:
    """Call it when an open study has gained pairs, so that `is_misinformed` needs no query."""
    if study.written_by == Writers.PEOPLE and writers_of(study) != Writers.PEOPLE:
        study.written_by = Writers.BOTH
        study.save(update_fields=["written_by"])


def is_misinformed(participant: Participant) -> bool:
    """They agreed to read replies by people alone, and that no longer holds."""
    return participant.told_no_ai and participant.study.written_by != Writers.PEOPLE


def note_corrected(participant: Participant) -> None:
    """They have read who wrote the replies after all, and chosen to go on."""
    if is_misinformed(participant):
        participant.told_no_ai = False
        participant.save(update_fields=["told_no_ai"])
