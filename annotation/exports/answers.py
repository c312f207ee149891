"""A study's main table: its judgments, responses or ratings."""

from collections.abc import Generator, Iterable, Sequence

from annotation.errors import InputError
from annotation.exports.annotators import background_columns
from annotation.exports.rows import JUDGMENT_COLUMNS, Row, judgment_rows
from annotation.exports.scales.ratings import RATING_COLUMNS, rating_rows
from annotation.exports.scales.responses import response_columns, response_rows
from annotation.models import Study
from annotation.models.scales.words import words_of

BACKGROUND = "background: "


def answers_name(study: Study) -> str:
    """As in the commands import_NAME and export_NAME."""
    return f"{words_of(study).answer}s"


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
    return [*columns, *(background_columns(study) if background else ())]


def answer_rows(study: Study, columns: Sequence[str] = ()) -> Generator[Row]:
    """They hold the answers to those background questions that `columns` name, and no others."""
    read = {"judgments": judgment_rows, "responses": response_rows, "ratings": rating_rows}
    rows = read[answers_name(study)](study)
    if asked := [column for column in columns if column.startswith(BACKGROUND)]:
        return _with_background(study, rows, asked)
    return rows


def has_background(study: Study) -> bool:
    return bool(study.background_questions) or study.participants.exclude(background={}).exists()


def _with_background(study: Study, rows: Iterable[Row], columns: list[str]) -> Generator[Row]:
    who = words_of(study).person
    answers = dict(study.participants.values_list("pseudonym", "background"))
    for row in rows:
        own = answers.get(row[who], {})
        yield row | {column: own.get(column.removeprefix(BACKGROUND), "") for column in columns}
