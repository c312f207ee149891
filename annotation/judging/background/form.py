"""The form of background questions. Its template words the errors, in the study's language."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django import forms

from annotation.background import BackgroundQuestion, read_questions
from annotation.judging.forms import COMMENT_LENGTH, WrittenField
from annotation.languages.phrasebook import Phrasebook
from annotation.models import Study


class BackgroundForm(forms.Form):
    def __init__(self, study: Study, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data, label_suffix="")
        questions, phrases = read_questions(study.background_questions), study.phrasebook
        self.requires = any(question.required for question in questions)
        self.screens = any(question.screens_out for question in questions)
        for question in questions:
            # Named for its wording, so that an edit cannot put an answer under another question.
            name = "about_" + hashlib.sha256(question.wording.encode()).hexdigest()[:12]
            field = self.fields[name] = _field(question, phrases)
            field.widget.attrs |= {"dir": phrases.direction, "lang": phrases.language or False}
        if first_error := next(iter(self.errors), None):
            self.fields[first_error].widget.attrs["autofocus"] = True

    def answers(self) -> dict[str, str]:
        given = self.cleaned_data.items()
        return {str(self.fields[name].label): answer for name, answer in given if answer}


def _field(question: BackgroundQuestion, phrases: Phrasebook) -> forms.Field:
    label, required = question.wording, question.required
    if not question.choices:
        return WrittenField(label=label, required=required, max_length=COMMENT_LENGTH)
    blank = phrases.say("briefing.choose" if required else "briefing.no_answer")
    options = [("", blank), *((choice, choice) for choice in question.choices)]
    return forms.ChoiceField(label=label, required=required, choices=options)
