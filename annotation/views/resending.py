"""A form that could not be saved, read without the database, to be shown and sent again."""

from dataclasses import dataclass

from django.http import QueryDict

_CHOICES = {"A": "pair.reply_a", "B": "pair.reply_b", "tie": "pair.tie"}
_TICKS = {"flag_a": "pair.flag_a", "flag_b": "pair.flag_b", "skip": "pair.skip"}
_WRITTEN = ("comment", "scale_", "about_")


@dataclass(frozen=True)
class SentForm:
    fields: list[tuple[str, str]]
    # The keys of their phrases. Choices are in the order of the questions.
    choices: list[str]
    ticks: list[str]
    # A comment, numbers on scales, or answers about themselves.
    written: list[str]


def sent_form(data: QueryDict) -> SentForm:
    fields = [(name, data.get(name) or "") for name in data]
    choices = [value for name, value in fields if name.startswith("choice_")]
    return SentForm(
        fields,
        [_CHOICES[choice] for choice in choices if choice in _CHOICES],
        [phrase for name, phrase in _TICKS.items() if name in data],
        [value for name, value in fields if value and name.startswith(_WRITTEN)],
    )
