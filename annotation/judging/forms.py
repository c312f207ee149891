"""The forms that annotators fill in.

The templates word their errors, in the study's language. Django's own messages are never shown.
"""

import time
from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms
from django.core import signing
from django.http import QueryDict

from annotation.judging.answers import SIDES, TIE, Answer
from annotation.judging.flow import questions_asked
from annotation.models import Study
from annotation.tables.text import tidy

SHOWN_SALT = "annotation.shown"
DRAFT_SALT = "annotation.draft"
COMMENT_LENGTH = 2000


def stamp(seconds_ago: float = 0) -> str:
    """When a page was sent. It travels in the form, so that showing a page writes nothing."""
    return signing.Signer(salt=SHOWN_SALT).sign(f"{time.time() - seconds_ago:.3f}")


def shown_at(stamp: str) -> float | None:
    try:
        return float(signing.Signer(salt=SHOWN_SALT).unsign(stamp))
    except signing.BadSignature:
        return None


def seconds_since(stamp: str) -> float | None:
    """Time on a page. A damaged stamp costs the time, not the answers."""
    shown = shown_at(stamp)
    return None if shown is None else round(max(time.time() - shown, 0), 2)


class WrittenField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # A browser's limit counts a line break as one character, and then sends two.
        return tidy((super().to_python(value) or "").replace("\0", ""))


# All forms share these. Django would copy declared fields, for a tenth of a request's time.
_PAIR_FIELDS: dict[str, forms.Field] = {
    "shown": WrittenField(required=False),
    "comment": WrittenField(required=False, max_length=COMMENT_LENGTH),
    "flag_a": forms.BooleanField(required=False),
    "flag_b": forms.BooleanField(required=False),
}


@cache
def _choice_field(ties: bool, required: bool) -> forms.Field:
    answers = (*SIDES, TIE) if ties else SIDES
    return forms.ChoiceField(choices=[(answer, answer) for answer in answers], required=required)


class PairForm(forms.Form):
    comment_length = COMMENT_LENGTH

    def __init__(
        self,
        study: Study,
        kpi_id: int | None,
        data: QueryDict | None = None,
        earlier: Answer | None = None,
    ) -> None:
        """`kpi_id` is the pair's own KPI, if it has one. `earlier` fills the form in."""
        questions = questions_asked(study, kpi_id)
        self.kpi_ids = {f"choice_{question.kpi.slug}": question.kpi_id for question in questions}
        initial: dict[str, Any] = {"comment": "", "flag_a": False, "flag_b": False}
        if data is None:
            initial["shown"] = stamp((earlier and earlier.seconds) or 0)
        if earlier:
            initial |= {name: earlier.sides.get(kpi) for name, kpi in self.kpi_ids.items()}
            initial |= {"flag_a": earlier.left_flagged, "flag_b": earlier.right_flagged}
            initial["comment"] = earlier.comment
        super().__init__(data, initial=initial)
        self.skipped = "skip" in self.data
        self._wording = [question.wording for question in questions]
        choice = _choice_field(study.ties, required=not self.skipped)
        self.fields = _PAIR_FIELDS | dict.fromkeys(self.kpi_ids, choice)

    def filled_in(self) -> Mapping[str, Any]:
        """By field. Like `questions`, it is plain, since templates read dictionaries fastest."""
        return {name: self[name].value() for name in self.fields} if self.is_bound else self.initial

    def questions(self) -> list[dict[str, Any]]:
        given, errors = self.filled_in(), self.errors
        return [
            {"name": name, "label": label, "value": given.get(name), "errors": name in errors}
            for name, label in zip(self.kpi_ids, self._wording, strict=True)
        ]

    def first_error(self) -> str:
        """The name of the field to bring on screen."""
        return next((name for name in (*self.kpi_ids, "comment") if name in self.errors), "")

    def sides(self) -> dict[int, str]:
        return {kpi_id: self.cleaned_data[name] for name, kpi_id in self.kpi_ids.items()}

    def seconds(self) -> float | None:
        return seconds_since(self.data.get("shown", ""))

    def answer(self) -> Answer:
        given = self.cleaned_data
        sides = {} if self.skipped else self.sides()
        return Answer(sides, given["comment"], given["flag_a"], given["flag_b"], self.seconds())

    def draft(self, assignment_id: int) -> str:
        """What is filled in so far. It travels in the form of an undo, and is never stored."""
        sides = [(kpi_id, self[name].value()) for name, kpi_id in self.kpi_ids.items()]
        notes = [self[name].value() for name in ("comment", "flag_a", "flag_b")]
        return signing.dumps([assignment_id, sides, *notes, self.seconds()], salt=DRAFT_SALT)


def drafted_answer(draft: str, assignment_id: int) -> Answer | None:
    """What `PairForm.draft` kept, if that was of this pair. It may lack some choices."""
    try:
        drafted_for, sides, *rest = signing.loads(draft, salt=DRAFT_SALT)
    except signing.BadSignature:
        return None
    return Answer(dict(sides), *rest) if drafted_for == assignment_id else None
