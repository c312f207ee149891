"""What a report says of the answers that its frame leaves out."""

from analysis.phrases import people
from annotation.background import read_questions
from annotation.models import Study
from annotation.reports.background.answers import took_part


def background_warnings(study: Study) -> list[str]:
    if study.kind == Study.Kind.IMPORTED or not study.background_questions:
        return []
    asked = {one.wording: one.choices for one in read_questions(study.background_questions)}
    outdated = sum(
        any(q not in asked or (asked[q] and answer not in asked[q]) for q, answer in own.items())
        for own in took_part(study).values_list("background", flat=True)
    )
    if not outdated:
        return []
    return [
        f"{people(outdated)} answered a background question that has since "
        "been reworded or removed, or chose an answer that it no longer offers. The report takes "
        "those as unanswered. Restoring the earlier wording brings them back."
    ]
