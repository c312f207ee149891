"""Background questions, as a researcher types them: `Age | 18-39 | 40 or over`, one a line."""

from django.core.exceptions import ValidationError

MAX_QUESTIONS = 50


def parse_questions(text: str) -> dict[str, list[str]]:
    """Each question's choices. One with none takes a written answer."""
    questions: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        wording, *choices = (part.strip() for part in line.split("|"))
        if not wording or not all(choices):
            raise ValidationError(f"Line {number} has a bar with nothing on one side of it.")
        if wording in questions:
            raise ValidationError(f"Line {number} asks {wording!r} again.")
        questions[wording] = list(dict.fromkeys(choices))
    if len(questions) > MAX_QUESTIONS:
        raise ValidationError(f"There are {len(questions)} questions; the most is {MAX_QUESTIONS}.")
    return questions


def validate_questions(text: str) -> None:
    parse_questions(text)
