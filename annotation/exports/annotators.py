"""Rows about annotators and what they said, beside their choices."""

from collections.abc import Generator
from datetime import UTC, datetime

from django.db.models import QuerySet

from annotation.background import parse_questions
from annotation.exports.rows import CHUNK_SIZE, Row
from annotation.models import Assignment, Revision, Study
from annotation.models.judgments import NOTED, PASSED_OVER
from annotation.models.scales.words import words_of
from annotation.studies.life_cycle import is_rehearsal
from annotation.studies.monitoring import add_pace, progress_of

_PAIR_COLUMNS = ["annotator", "claim", "left", "right", "pair_type"]
_NOTE_COLUMNS = ["skipped", "left_flagged", "right_flagged", "comment", "answered_at"]
_LABEL_COLUMNS = ["rehearsal", "simulated"]
FEEDBACK_COLUMNS = [*_PAIR_COLUMNS, *_NOTE_COLUMNS, "left_text", "right_text", *_LABEL_COLUMNS]
REVISION_COLUMNS = [
    *_PAIR_COLUMNS,
    "revision",
    "kpi",
    "chosen",
    *_NOTE_COLUMNS,
    "replaced_at",
    "seconds",
    *_LABEL_COLUMNS,
]
CONSENT_COLUMNS = ["version", "created_at", "text", "language", "notices"]
_ANNOTATOR_COLUMNS = [
    "annotator",
    "pseudonym",
    "state",
    "consent_version",
    "consented_at",
    "last_answer_at",
    "pairs",
    "done",
    "skipped",
    "median_seconds",
    "left_share",
    "side_bias_p",
    "checks",
    "failed_checks",
    "repeated_choices",
    "repeated_alike",
    "flags",
    "excluded",
    "exclusion_reason",
    *_LABEL_COLUMNS,
    "shares_comments",
]
# After the person's own, which `words_of` names.
_SCALE_COLUMNS = [
    "pseudonym",
    "state",
    "consent_version",
    "consented_at",
    "last_answer_at",
    "pages",
    "done",
    "skipped",
    "median_seconds",
    "same_share",
    "checks",
    "failed_checks",
    "flags",
    "excluded",
    "exclusion_reason",
    *_LABEL_COLUMNS,
]


def annotator_columns(
    study: Study, prolific_ids: bool = False, background: bool | None = None
) -> list[str]:
    """Where nobody says, only a study of pairs gives `background` answers, as it always has."""
    if study.uses_scales:
        columns = [words_of(study).person, *_SCALE_COLUMNS]
    else:
        columns = [*_ANNOTATOR_COLUMNS, *(["ties", "tie_share"] if study.ties else [])]
    if background is None:
        background = not study.uses_scales
    ids = ["prolific_id"] if prolific_ids else []
    return [*columns, *ids, *(background_columns(study) if background else [])]


def background_columns(study: Study) -> list[str]:
    """One for each question, those since reworded or removed included."""
    answered = study.participants.values_list("background", flat=True)
    asked = [*parse_questions(study.background_questions), *(q for own in answered for q in own)]
    return [f"background: {question}" for question in dict.fromkeys(asked)]


def annotator_rows(study: Study, columns: list[str]) -> Generator[Row]:
    labels, words = study_labels(study), words_of(study)
    versions = dict(study.consent_versions.values_list("pk", "number"))
    everyone = progress_of(study)
    add_pace(everyone)
    for progress in everyone:
        person = progress.participant
        row = {
            words.person: person.pseudonym,
            "pseudonym": person.full_pseudonym,
            "state": progress.state,
            "consent_version": versions.get(person.consent_id or 0),
            "shares_comments": int(person.shares_comments),
            "consented_at": _time(person.consented_at),
            "last_answer_at": _time(progress.last_answer),
            f"{words.page}s": progress.given,
            "done": progress.done,
            "skipped": progress.skips,
            "median_seconds": progress.median_seconds,
            "left_share": progress.left_share,
            "side_bias_p": None if progress.left_share is None else progress.side_bias_p,
            "same_share": progress.same_share,
            "ties": progress.ties,
            "tie_share": progress.tie_share,
            "checks": progress.checks,
            "failed_checks": progress.failed_checks,
            "repeated_choices": progress.repeated,
            "repeated_alike": progress.repeated_alike,
            "flags": "; ".join(progress.flags),
            "excluded": int(person.excluded),
            "exclusion_reason": person.exclusion_reason,
            **labels,
            "prolific_id": person.prolific_id,
        } | {f"background: {question}": answer for question, answer in person.background.items()}
        yield {column: row.get(column, "") for column in columns}


def feedback(study: Study) -> QuerySet[Assignment]:
    """Pairs with a comment, a flag or a skip, the latest first."""
    noted = Assignment.objects.filter(NOTED, participant__study=study).exclude(PASSED_OVER)
    related = noted.select_related("participant", "pair__claim", "left", "right")
    return related.order_by("-answered_at", "-pk")


def feedback_rows(study: Study) -> Generator[Row]:
    labels = study_labels(study)
    for assignment in feedback(study).reverse().iterator(CHUNK_SIZE):
        texts = {"left_text": assignment.left.text, "right_text": assignment.right.text}
        notes = _notes(assignment, assignment.skipped)
        yield _pair(assignment) | notes | texts | labels


def revision_rows(study: Study) -> Generator[Row]:
    """The audit trail: one row for each choice, or skip, that an annotator later replaced."""
    labels = study_labels(study)
    revisions = Revision.objects.filter(assignment__participant__study=study).select_related(
        *(f"assignment__{name}" for name in ("participant", "pair__claim", "left", "right"))
    )
    for earlier in revisions.iterator(CHUNK_SIZE):
        for kpi, chosen in sorted(earlier.choices.items()) or [("", "")]:
            yield {
                **_pair(earlier.assignment),
                "revision": earlier.number,
                "kpi": kpi,
                "chosen": chosen or "",
                **_notes(earlier, skipped=not earlier.choices),
                "replaced_at": _time(earlier.replaced_at),
                "seconds": earlier.seconds,
                **labels,
            }


def consent_rows(study: Study) -> Generator[Row]:
    for version in study.consent_versions.all():
        yield {
            "version": version.number,
            "created_at": _time(version.created_at),
            "text": version.text,
            "language": version.language,
            "notices": version.notices,
        }


def study_labels(study: Study) -> Row:
    return {"rehearsal": int(is_rehearsal(study)), "simulated": int(study.simulated)}


def _pair(assignment: Assignment) -> Row:
    return {
        "annotator": assignment.participant.pseudonym,
        "claim": assignment.pair.claim.key,
        "left": assignment.left.key,
        "right": assignment.right.key,
        "pair_type": assignment.pair.pair_type,
    }


def _notes(answer: Assignment | Revision, skipped: bool) -> Row:
    return {
        "skipped": int(skipped),
        "left_flagged": int(answer.left_flagged),
        "right_flagged": int(answer.right_flagged),
        "comment": answer.comment,
        "answered_at": _time(answer.answered_at),
    }


def _time(moment: datetime | None) -> str:
    return moment.astimezone(UTC).isoformat() if moment else ""
