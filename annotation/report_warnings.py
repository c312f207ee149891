"""What a report's reader must know about how the study went."""

from annotation.models import Study
from annotation.studies import is_rehearsal

REHEARSAL_WARNING = (
    "Rehearsal: this study has placeholder texts from a dry run. Its results say nothing about "
    "refinement or about any real model."
)


def study_warnings(study: Study) -> list[str]:
    warnings = [REHEARSAL_WARNING] if is_rehearsal(study) else []
    if study.opened_at is None:
        return warnings
    if dropped := study.pairs.filter(assignments=None).count():
        warnings.append(
            f"{dropped} of {study.pairs.count()} pairs were never shown, because a researcher "
            "rejected one of their texts. The results hold for the approved texts only."
        )
    if withdrawn := study.participants.exclude(withdrawn_at=None).count():
        warnings.append(
            f"{withdrawn} of {study.annotator_count} annotators withdrew, and their judgments "
            "were deleted. Pairs that only they had are missing from the design."
        )
    unfinished = study.participants.filter(withdrawn_at=None, assignments__done=False)
    if waiting := unfinished.distinct().count():
        warnings.append(
            f"{waiting} of {study.annotator_count} annotators have pairs still to judge."
        )
    return warnings
