"""A study's main table: its judgments, responses or ratings."""

from collections.abc import Generator, Iterable, Sequence

from annotation.background import parse_questions
from annotation.errors import InputError
from annotation.exports.rows import JUDGMENT_COLUMNS, Row, judgment_rows
from annotation.exports.scales.ratings import RATING_COLUMNS, rating_rows
from annotation.exports.scales.responses import response_columns, response_rows
from annotation.models import Study

BACKGROUND = "background: "


def answers_name(study: Study) -> str:
    """As in the commands import_NAME and export_NAME."""
    if study.uses_scales:
        return "responses" if study.is_experiment else "ratings"
    return "judgments"


def require_table(study: Study, name: str) -> None:
    """Any table but responses and ratings is one of pairs."""
    own = answers_name(study)
    if name != own and {name, own} & {"responses", "ratings"}:
        raise InputError(
            f"The study “{study.name}” has {own}, and no {name}. Download its {own}, or use: "
            f"cnstudy export_{own} {study.slug}"
        )


def answer_columns(study: Study, background: bool = False) -> list[str]:
    own = RATING_COLUMNS if study.is_rating_study else JUDGMENT_COLUMNS
    columns = response_columns(study) if study.is_experiment else own
    return [*columns, *(_background_columns(study) if background else ())]


def answer_rows(study: Study, columns: Sequence[str] = ()) -> Generator[Row]:
    """They hold the answers to those background questions that `columns` name, and no others."""
    read = {"judgments": judgment_rows, "responses": response_rows, "ratings": rating_rows}
    rows = read[answers_name(study)](study)
    if asked := [column for column in columns if column.startswith(BACKGROUND)]:
        return _with_background(study, rows, asked)
    return rows


def has_background(study: Study) -> bool:
    return bool(study.background_questions) or study.participants.exclude(background={}).exists()


def _background_columns(study: Study) -> list[str]:
    """With questions that have since been reworded or removed."""
    answered = study.participants.values_list("background", flat=True)
    asked = [*parse_questions(study.background_questions), *(q for own in answered for q in own)]
    return [BACKGROUND + question for question in dict.fromkeys(asked)]


def _with_background(study: Study, rows: Iterable[Row], columns: list[str]) -> Generator[Row]:
    who = "participant" if study.is_experiment else "annotator"
    answers = dict(study.participants.values_list("pseudonym", "background"))
    for row in rows:
        own = answers.get(row[who], {})
        yield row | {column: own.get(column.removeprefix(BACKGROUND), "") for column in columns}
