"""The form under a pair."""

import time
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core import signing
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotation.judging import SIDES
from annotation.models import Question

SHOWN_SALT = "annotation.shown"


class PairForm(forms.Form):
    # When the pair was sent. It travels in the form, so that showing a pair writes nothing.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, questions: Sequence[Question], data: QueryDict | None = None) -> None:
        shown = signing.Signer(salt=SHOWN_SALT).sign(f"{time.time():.3f}")
        super().__init__(data, initial={"shown": shown})
        self.kpi_ids = {f"choice_{question.kpi.slug}": question.kpi_id for question in questions}
        for name, question in zip(self.kpi_ids, questions, strict=True):
            self.fields[name] = forms.ChoiceField(
                label=question.wording,
                choices=[(side, side) for side in SIDES],
                error_messages=dict.fromkeys(["required", "invalid_choice"], _("Choose A or B.")),
            )

    def questions(self) -> list[Any]:
        return [self[name] for name in self.kpi_ids]

    def sides(self) -> dict[int, str]:
        return {kpi_id: self.cleaned_data[name] for name, kpi_id in self.kpi_ids.items()}

    def seconds(self) -> float | None:
        """Time on the pair. A damaged stamp costs the time, not the answers."""
        try:
            shown = float(signing.Signer(salt=SHOWN_SALT).unsign(self.cleaned_data["shown"]))
        except signing.BadSignature:
            return None
        return round(max(time.time() - shown, 0), 2)
