"""What each exported column holds."""

from collections.abc import Generator, Mapping, Sequence

from annotation.background import read_questions
from annotation.exports.annotators import (
    CONSENT_COLUMNS,
    FEEDBACK_COLUMNS,
    REVISION_COLUMNS,
    annotator_columns,
)
from annotation.exports.answers import BACKGROUND, answer_columns, answers_name
from annotation.exports.rows import ASSIGNMENT_COLUMNS, JUDGMENT_COLUMNS, TEXT_COLUMNS, Row
from annotation.exports.scales.meanings import (
    COUNT,
    FLAG,
    ID,
    NUMBER,
    TEXT,
    TIME,
    Meanings,
    people_file,
    scale_meanings,
)
from annotation.models import Study

COLUMNS = ["file", "column", "type", "meaning"]

_OF_A_TEXT = {
    "text": (TEXT, "The wording of {}"),
    "technique": (ID, "The rhetorical technique of {}"),
    "style": (ID, "The writing style of {}"),
    "condition": (TEXT, "The analysis group of {}; never shown to annotators"),
    "origin": (TEXT, "Where {} came from: supplied, generated, rehearsal, or check for a notice"),
    "flagged": (FLAG, "The annotator flagged {}"),
}
_MEANINGS: Meanings = {
    **{
        f"{prefix}{name}": (kind, meaning.format(text))
        for prefix, text in (("", "the text"), ("left_", "reply A"), ("right_", "reply B"))
        for name, (kind, meaning) in _OF_A_TEXT.items()
    },
    "annotator": (ID, "The annotator's pseudonym in this study"),
    "claim": (ID, "The claim that the texts answer"),
    "claim_text": (TEXT, "The claim's wording"),
    "id": (ID, "The text's id, unique within its claim"),
    "left": (ID, "The text shown as reply A: on the left, or above on a phone"),
    "right": (ID, "The text shown as reply B"),
    "kpi": (ID, "The quality that was asked about"),
    "kpis": (TEXT, "The KPIs that the pair asks, split by spaces"),
    "kpi_name": (TEXT, "The KPI's name"),
    "question": (TEXT, "The question as it was asked"),
    "left_chosen": (FLAG, "Reply A was chosen"),
    "chosen": (ID, "The text that was chosen"),
    "pair_type": (
        TEXT,
        "ordinary, adaptive, high or low; or check or repeat, left out of reports",
    ),
    "gold": (ID, "The text expected to win, if there is one"),
    "note": (TEXT, "A remark on the pair"),
    "excluded": (FLAG, "Reports leave this annotator out"),
    "exclusion_reason": (TEXT, "Why they were excluded"),
    "seconds": (NUMBER, "Time on the whole pair, the same in each of its rows"),
    "submitted_at": (TIME, "When the choice was saved"),
    "rehearsal": (FLAG, "It rests on placeholder texts from a dry run, and is no result"),
    "simulated": (FLAG, "A program made the study's judgments, and no person took part"),
    "position": (COUNT, "Its place in the annotator's queue, from 1"),
    "done": (FLAG, "It was judged or skipped"),
    "skipped": (FLAG, "It was skipped as distressing"),
    "status": (TEXT, "approved, pending or rejected"),
    "technique_name": (TEXT, "The technique's name"),
    "style_name": (TEXT, "The style's name"),
    "comment": (TEXT, "The annotator's own words"),
    "answered_at": (TIME, "When the answer was saved"),
    "revision": (COUNT, "0 for the first answer to the pair, 1 for the next"),
    "replaced_at": (TIME, "When the annotator changed it"),
    "pseudonym": (ID, "Their pseudonym in every study"),
    "state": (TEXT, "Where they stand, such as finished, withdrew or screened out"),
    "consent_version": (COUNT, "The version of the consent that they agreed to"),
    "consented_at": (TIME, "When they agreed"),
    "shares_comments": (FLAG, "They agreed that a model may be given their comments"),
    "last_answer_at": (TIME, "When they last saved a pair"),
    "pairs": (COUNT, "Pairs given to them, with checks and repeats. Empty if not recorded"),
    "median_seconds": (NUMBER, "Their median time on a pair"),
    "left_share": (NUMBER, "Of pairs that went mostly to one side, the share that went left"),
    "side_bias_p": (NUMBER, "The exact two-sided sign test of that share against one half"),
    "ties": (COUNT, "Their choices that were ties, with checks and repeats"),
    "tie_share": (NUMBER, "The share of their choices that were ties"),
    "checks": (COUNT, "Attention checks answered"),
    "failed_checks": (COUNT, "Attention checks failed"),
    "repeated_choices": (COUNT, "Choices on repeated pairs"),
    "repeated_alike": (COUNT, "Those that went to the same text as the first time"),
    "flags": (TEXT, "The dashboard's signs, split by semicolons"),
    "prolific_id": (ID, "Their Prolific id"),
    "version": (COUNT, "The consent's version"),
    "created_at": (TIME, "When it was first shown"),
}
_WITH_TIES: Meanings = {
    "left_chosen": ("0, 0.5 or 1", "1 if reply A was chosen, 0 if reply B, and 0.5 for a tie"),
    "chosen": (ID, "The text that was chosen. Empty for a tie, and in revisions for a skip"),
    "left_share": (
        NUMBER,
        "Of pairs that went mostly to one side, the share that went left. A tie is for no side",
    ),
    "failed_checks": (COUNT, "Attention checks failed. A tie fails one"),
    "repeated_alike": (COUNT, "Those that went to the same text as the first time, or tied twice"),
}
_IN_ONE_FILE: Meanings = {
    ("assignments", "skipped"): (FLAG, "It or its replies were skipped as distressing"),
    ("annotators", "done"): (COUNT, "Pairs judged or skipped"),
    ("annotators", "skipped"): (COUNT, "Pairs skipped as distressing"),
    ("consent", "text"): (TEXT, "The consent's wording, before the standard notices"),
    ("consent", "language"): (TEXT, "The consent page's language tag. Empty if not recorded"),
    ("consent", "notices"): (
        TEXT,
        "The page's other sentences as shown, one a line. {count} stands for each annotator's "
        "number of pairs. Empty if not recorded",
    ),
}


def study_files(study: Study) -> dict[str, Sequence[str]]:
    people = annotator_columns(study, study.enrolment == Study.Enrolment.PROLIFIC)
    if study.uses_scales:
        return {
            answers_name(study): answer_columns(study, background=True),
            "texts": TEXT_COLUMNS,
            people_file(study): people,
            "consent": CONSENT_COLUMNS,
        }
    return {
        "judgments": JUDGMENT_COLUMNS,
        "assignments": ASSIGNMENT_COLUMNS,
        "texts": TEXT_COLUMNS,
        "annotators": people,
        "feedback": FEEDBACK_COLUMNS,
        "revisions": REVISION_COLUMNS,
        "consent": CONSENT_COLUMNS,
    }


def codebook_rows(study: Study, files: Mapping[str, Sequence[str]] | None = None) -> Generator[Row]:
    """Of all the study's files, unless they are given."""
    meanings = _meanings(study)
    for file, columns in (files or study_files(study)).items():
        for column in columns:
            if column.startswith(BACKGROUND):
                kind, meaning = TEXT, _of_background(study, column.removeprefix(BACKGROUND))
            else:
                kind, meaning = meanings.get((file, column)) or meanings[column]
            yield {"file": file, "column": column, "type": kind, "meaning": meaning}


def _meanings(study: Study) -> Meanings:
    if study.uses_scales:
        return _MEANINGS | _IN_ONE_FILE | scale_meanings(study)
    return _MEANINGS | (_WITH_TIES if study.ties else {}) | _IN_ONE_FILE


def _of_background(study: Study, wording: str) -> str:
    if study.uses_scales:
        return "Their answer to this question. Only an export with background answers has it"
    asked = read_questions(study.background_questions)
    is_required = any(question.required and question.wording == wording for question in asked)
    return f"Their answer to this {'required' if is_required else 'optional'} question"
