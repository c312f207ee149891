"""Background questions, as a researcher types them, one a line.

Age [required] | Under 18 [screen out] | 18-39 | 40 or over
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from analysis.phrases import some_of

MAX_QUESTIONS = 50
MAX_CHOICES = 500

_REQUIRED = re.compile(r"\s*\[\s*required\s*\]$", re.IGNORECASE)
_SCREEN_OUT = re.compile(r"\s*\[\s*screen[ -]?out\s*\]$", re.IGNORECASE)
_OPENING = r"[\[({<\uff08\uff3b\u3010]\s*"
# What can only have been meant as a marker.
_MISPLACED = re.compile(rf"\[\s*required\s*\]|{_OPENING}screen[ -]?out\s*\W?", re.IGNORECASE)
# What may have been. It is not refused, since “Age [years]” is a fair question.
_LIKE_A_MARKER = re.compile(rf"\[[^\[\]]*\]?|\]|{_OPENING}required\s*\W", re.IGNORECASE)
_HOW = (
    "Put [required] at the end of a question, or [screen out] at the end of a choice, as in: "
    "Age [required] | Under 18 [screen out] | 18 or over."
)


@dataclass(frozen=True)
class BackgroundQuestion:
    # Without its marker. Answers are stored under it.
    wording: str
    # With none, it takes a written answer.
    choices: tuple[str, ...] = ()
    required: bool = False
    # The choices that end someone's part.
    screens_out: tuple[str, ...] = ()


def read_questions(text: str) -> list[BackgroundQuestion]:
    """It refuses nothing, so that whatever was stored can be shown."""
    questions: dict[str, BackgroundQuestion] = {}
    for _, question in _lines(text):
        questions.setdefault(question.wording, question)
    return list(questions.values())


def has_screening(text: str) -> bool:
    return any(question.screens_out for question in read_questions(text))


def parse_questions(text: str) -> dict[str, list[str]]:
    """Each question's choices. One with none takes a written answer."""
    return {question.wording: list(question.choices) for question in read_questions(text)}


def validate_questions(text: str) -> None:
    asked = set()
    for number, question in _lines(text):
        if fault := _fault_of(question):
            raise ValidationError(f"Line {number} {fault}")
        if question.wording in asked:
            raise ValidationError(f"Line {number} asks {question.wording!r} again.")
        asked.add(question.wording)
    if len(asked) > MAX_QUESTIONS:
        raise ValidationError(f"There are {len(asked)} questions; the most is {MAX_QUESTIONS}.")


def marker_warnings(text: str) -> list[str]:
    parts = (part for one in read_questions(text) for part in (one.wording, *one.choices))
    found = [f"“{like[0]}”" for part in parts if (like := _LIKE_A_MARKER.search(part))]
    if not found:
        return []
    return [
        f"The background questions have {some_of(found)}, which is shown as it is, and neither "
        f"requires an answer nor screens anyone out. Did you mean a marker? {_HOW}"
    ]


def _lines(text: str) -> Iterator[tuple[int, BackgroundQuestion]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            wording, *choices = (part.strip() for part in line.split("|"))
            marked = [_unmarked(choice, _SCREEN_OUT) for choice in choices]
            ending = tuple(dict.fromkeys(choice for choice, ends in marked if ends))
            shown = tuple(dict.fromkeys(choice for choice, _ in marked))
            wording, required = _unmarked(wording, _REQUIRED)
            yield number, BackgroundQuestion(wording, shown, required or bool(ending), ending)


def _unmarked(part: str, marker: re.Pattern[str]) -> tuple[str, bool]:
    """A marker with nothing before it marks nothing, and stays."""
    shown = marker.sub("", part) or part
    return shown, shown != part


def _fault_of(question: BackgroundQuestion) -> str:
    parts = (question.wording, *question.choices)
    if not all(parts):
        return "has a bar with nothing on one side of it."
    for part in parts:
        if found := _MISPLACED.search(part):
            return f"has “{found[0]}”, which would be shown as it is. {_HOW}"
    if len(question.choices) > MAX_CHOICES:
        return f"has {len(question.choices)} choices; the most is {MAX_CHOICES}."
    if question.choices and len(question.screens_out) == len(question.choices):
        return "screens out every answer, so nobody could take part. Add a choice that passes."
    return ""
