"""The form of a page with scales. Its template words the errors, in the study's language."""

import re
import unicodedata
from typing import Any

from django import forms
from django.http import QueryDict

from annotation.judging.forms import seconds_since, shown_at, stamp
from annotation.judging.scales.answers import Values, points, scales_asked
from annotation.models import Item, Scale, Study

# A longer scale is a field for a number, unless each of its points has a label.
MOST_BUTTONS = 11
# In the digits of any script, which `int` reads too.
WHOLE_NUMBER = re.compile(r"[+-]?\d{1,9}")
# A right-to-left keyboard may add marks of direction.
_AS_MEANT = str.maketrans({"\N{MINUS SIGN}": "-"} | dict.fromkeys("\u200e\u200f\u061c"))


class PointField(forms.Field):
    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.points = points(scale)

    def to_python(self, value: Any) -> int | None:
        typed = unicodedata.normalize("NFKC", value or "").translate(_AS_MEANT).strip()
        if typed and not (WHOLE_NUMBER.fullmatch(typed) and int(typed) in self.points):
            raise forms.ValidationError("It is not on the scale.")
        return int(typed) if typed else None


class ItemForm(forms.Form):
    def __init__(self, study: Study, item: Item, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.study, self.item, self.scales = study, item, scales_asked(study, item.kind)
        self.skipped = "skip" in self.data and item.kind != Item.Kind.CHECK
        self.shown = self.data.get("shown", "") if self.is_bound else stamp()
        self._scales = {f"scale_{n}": scale for n, scale in enumerate(self.scales, 1)}
        self._instruction = ""
        if not self.skipped:
            self.fields = {name: PointField(scale) for name, scale in self._scales.items()}

    def ask_for(self, value: int) -> None:
        """An attention check says what to answer, in place of its scale's question."""
        self._instruction = self.study.phrasebook.say("item.check", value=_in_a_sentence(value))

    def questions(self) -> list[dict[str, Any]]:
        first_error = next(iter(self.errors), None)
        return [
            {
                "name": name,
                "value": self.data.get(name, ""),
                "errors": name in self.errors,
                "has_focus": name == first_error,
                **self._layout(scale),
            }
            for name, scale in self._scales.items()
        ]

    def values(self) -> Values:
        if self.skipped:
            return None
        return {scale.pk: self.cleaned_data[name] for name, scale in self._scales.items()}

    def seconds(self) -> float | None:
        return seconds_since(self.shown)

    def is_from_earlier_opening(self) -> bool:
        """Once a study has been back to draft, a position may hold another claim."""
        shown, opened = shown_at(self.shown), self.study.opened_at
        return bool(shown and opened and shown < int(opened.timestamp()))

    def _layout(self, scale: Scale) -> dict[str, Any]:
        own, labels = points(scale), scale.labels
        each_labelled = len(labels) == len(own)
        buttons = list(
            zip(map(str, own), labels if each_labelled else [""] * len(own), strict=True)
        )
        return {
            "label": self._instruction or scale.wording or scale.name,
            "buttons": buttons if each_labelled or len(own) <= MOST_BUTTONS else [],
            "each_labelled": each_labelled,
            "ends": [(own[end], labels[end] if labels else "") for end in (0, -1)],
            "has_labels": bool(labels),
            "lowest": own[0],
            "highest": own[-1],
            "hint": self.study.phrasebook.say(
                "item.enter", lowest=_in_a_sentence(own[0]), highest=_in_a_sentence(own[-1])
            ),
        }


def _in_a_sentence(number: int) -> str:
    """Right to left, a minus would otherwise come after its digits."""
    isolated = f"\N{LEFT-TO-RIGHT ISOLATE}{number}\N{POP DIRECTIONAL ISOLATE}"
    return isolated if number < 0 else str(number)
