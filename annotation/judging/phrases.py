"""Which phrases a study's annotators can be shown."""

from annotation.background import read_questions
from annotation.defaults import DEFAULT_KPIS
from annotation.judging.notices import (
    AT_CONSENT,
    IN_DEBRIEF,
    ON_SCALES,
    consent_notices,
    debrief_notices,
)
from annotation.languages.phrasebook import Source
from annotation.languages.shipped import ENGLISH, catalog, default_key, default_keys
from annotation.models import Study

# Each of these is shown only if it is among the study's notices.
_NOTICES = {
    *AT_CONSENT.values(),
    *(key for keys in IN_DEBRIEF.values() for key in keys),
    "consent.replies_later",
    "consent.crowd_pairs",
    "consent.lease",
    "consent.pairs",
    "consent.screening",
    "consent.eligibility",
    "consent.prolific_id",
    "consent.cookie",
}
_NOTICES |= {ON_SCALES[key] for key in _NOTICES if key in ON_SCALES}
# Keys, or whole groups, that only one kind of study has.
_OF_SCALES = {"pages", "item", "stop", "debrief.experiment"}
_OF_PAIRS = {
    *ON_SCALES,
    "pair",
    "keys",
    "finished.undo",
    "notice.unreachable",
    "notice.no_undo",
    "notice.undo_not_open",
    "notice.undo_too_late",
}
_SHARED = {"pair.claim", "pair.save", "pair.skip", "pair.waiting", "pair.too_long"}
_DEFAULTS_OF_PAIRS = {
    "default.consent",
    "default.check",
    *(default_key(fields["question"]) for fields in DEFAULT_KPIS),
}


def keys_of_kind(study: Study) -> list[str]:
    """Those that a study of pairs, or one on scales, could show with some settings."""

    def is_foreign(key: str) -> bool:
        if key.startswith("default."):
            return (key in _DEFAULTS_OF_PAIRS) == study.uses_scales
        return key not in _SHARED and _is_in(key, _OF_PAIRS if study.uses_scales else _OF_SCALES)

    return [key for key in catalog(ENGLISH) if not is_foreign(key)]


def shown_keys(study: Study) -> list[str]:
    """In the catalog's order. A phrase that no rule here names counts as shown."""
    hidden = _NOTICES - {*consent_notices(study), *debrief_notices(study).values()}
    hidden |= set(default_keys().values()) - _defaults_used(study)
    for can_show, names in _conditions(study):
        if not can_show:
            hidden.update(names.split())
    return [key for key in keys_of_kind(study) if not _is_in(key, hidden)]


def keys_from(source: Source, study: Study) -> list[str]:
    """Those shown that have a form from there."""
    forms = study.phrasebook.forms
    return [
        key
        for key in shown_keys(study)
        if any(found.source is source for found in forms(key).values())
    ]


def _is_in(key: str, keys_and_groups: set[str]) -> bool:
    return key in keys_and_groups or key.partition(".")[0] in keys_and_groups


def _defaults_used(study: Study) -> set[str | None]:
    texts = [study.consent_text]
    if study.uses_scales:
        texts += [text for scale in study.scales.all() for text in (scale.wording, *scale.labels)]
    else:
        texts += study.questions.values_list("kpi__question", flat=True)
        texts += [study.check_text] * bool(study.check_pairs)
    return {default_key(text) for text in texts}


def _conditions(study: Study) -> list[tuple[object, str]]:
    """What must hold for these keys, or whole groups, to be shown."""
    enrolments = Study.Enrolment
    on_prolific = study.enrolment == enrolments.PROLIFIC
    asked = read_questions(study.background_questions)
    selects, requires = any(one.screens_out for one in asked), any(one.required for one in asked)
    screens_out = study.screen_out_after or selects
    gives_code = study.completion_code or (screens_out and study.screen_out_code)
    return [
        (study.rehearsal, "page.rehearsal"),
        (study.asks_to_share_comments, "consent.share_comments"),
        (study.instructions or asked or study.is_experiment, "briefing"),
        (study.instructions, "briefing.instructions"),
        (asked, "briefing.about_you"),
        (asked and not requires, "briefing.optional"),
        (requires, "briefing.required briefing.missing"),
        (any(one.choices for one in asked), "briefing.invalid_choice"),
        (any(one.choices and not one.required for one in asked), "briefing.no_answer"),
        (any(one.choices and one.required for one in asked), "briefing.choose"),
        (selects, "briefing.decides screened_out.ineligible"),
        (study.practice_pairs, "pair.not_recorded pair.practice_number"),
        (study.ties, "pair.tie pair.choose_or_tie keys.tie"),
        (not study.ties, "pair.choose"),
        (screens_out or study.uses_scales, "screened_out.heading"),
        (study.screen_out_after, "screened_out.text pages.screened_out"),
        (study.is_experiment, "item.read debrief.experiment"),
        (study.check_pairs, "item.check"),
        (study.completion_code, "finished.code_below withdraw.no_code"),
        (gives_code, "crowd.code withdraw.keeps_code screened_out.code_below"),
        (study.is_pool, "crowd.full_heading"),
        (study.enrolment == enrolments.OPEN, "crowd.full"),
        (study.is_paid and not on_prolific, "crowd.ask_for_pay"),
        (not on_prolific, "closed.come_back"),
        (
            on_prolific,
            "crowd.return crowd.return_submission crowd.no_id_heading crowd.no_id crowd.decline "
            "crowd.unfinished crowd.paused crowd.write crowd.enter_code crowd.full_prolific "
            "withdraw.prolific_id withdraw.keeps_id withdraw.then_return",
        ),
        (
            # They are shown if AI's replies join a study that said there were none.
            study.written_by == Study.Writers.PEOPLE
            or (study.opened_at and study.participants.filter(told_no_ai=True).exists()),
            "consent.corrected_heading consent.corrected consent.go_on",
        ),
    ]
