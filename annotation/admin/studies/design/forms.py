"""What the forms of a study share, and those of ready-made pairs and of the settings."""

from dataclasses import dataclass
from typing import Any, ClassVar, cast

from django import forms
from django.db.models import Count, Q, QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminRadioSelectWidget

from analysis.phrases import listed
from annotation.admin.forms import LanguageField, StyledForm
from annotation.allocation import pilot_texts
from annotation.languages.shipped import shipped_languages
from annotation.languages.tags import name_of
from annotation.limits import limit_of
from annotation.models import Claim, CounterNarrative, Study
from annotation.models.wording import UNOPENED
from annotation.studies.allocating.marks import leave_to_worker
from annotation.studies.life_cycle import (
    SETTINGS,
    asked_kpis,
    claims_with_texts,
    save_design,
    unused_slug,
)

Checkboxes = forms.CheckboxSelectMultiple

# What annotators are told depends on these, so they stay in sight.
TOLD = ["language", "written_by", "hides_source"]
# Fields that most studies leave alone, folded away under a title.
GROUPS = {
    "Enrolment and pay": [
        "enrolment",
        "lease_minutes",
        "completion_code",
        "reward",
        "screen_out_code",
        "screen_out_reward",
    ],
    "What annotators read": ["consent_text", "instructions", "background_questions", "debrief"],
    "Practice and checks": [
        "practice_pairs",
        "check_pairs",
        "check_text",
        "screen_out_after",
        "repeat_pairs",
        "min_seconds",
    ],
    "Short name and seed": ["slug", "seed"],
}
FOLDED = [name for names in GROUPS.values() for name in names]
FOR_CROWDS = ["lease_minutes", "completion_code", "screen_out_code", "screen_out_reward"]
# A field that matters only while another has one of these values.
SHOWN_IF = {
    "judges_per_pair": ("allocation", "shared"),
    "anchor_pairs": ("allocation", "anchored"),
    "adaptive_aim": ("allocation", "adaptive"),
    "best_few": ("adaptive_aim", "best"),
    "fixed_percent": ("allocation", "adaptive"),
    **dict.fromkeys(FOR_CROWDS, ("enrolment", "open prolific")),
}
ALLOCATION = ["allocation", "judges_per_pair", "anchor_pairs"]
ADAPTIVE = ["adaptive_aim", "best_few", "fixed_percent"]
CLAIMS_IN_SIGHT = 10
# Where the model's own words are of pairs.
ON_SCALES = {
    "Practice and checks": "Attention checks",
    "a pair counts as speeding": "a page counts as speeding",
    "Shown after consent, and at hand beside every pair.": "Shown after consent.",
    "For each annotator, on top of their pairs. Reports leave them out.": "For each annotator. "
    "Each is a page that asks for a given answer.",
    "The same seed and texts give the same pairs, order and sides.": "The same seed and texts give "
    "each place the same pages.",
    "The questions and attention checks keep": "The questions and their labels keep",
}


@dataclass(frozen=True)
class Group:
    title: str
    fields: list[tuple[forms.BoundField, str]]
    open: bool


class StudyForm(StyledForm, forms.ModelForm):
    folded: ClassVar[dict[str, list[str]]] = GROUPS
    # The question whose words it uses, if that is one on scales.
    worded_for = ""
    language = LanguageField()
    written_by = forms.ChoiceField(
        choices=[*Study.Writers.choices, ("", "Not known: annotators are told that AI may have")],
        required=False,
        widget=UnfoldAdminRadioSelectWidget,
        label="Who wrote the replies that you supplied?",
        help_text="Annotators are told. Replies that are marked as generated always count as AI's.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._explain_language()
        if not _has_supplied_texts(self.instance):
            del self.fields["written_by"]
        # An unticked box is not sent either, so it goes by a field that its page always sends.
        sent = {*self.data, *["hides_source"] * ("language" in self.data)}
        for name, field in self.fields.items():
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs |= {"rows": 6 if name == "consent_text" else 3, "dir": "auto"}
            if name in ("reward", "screen_out_reward"):
                field.error_messages |= limit_of(Study, name).digit_errors
            # A request that leaves one of these out keeps the value that it has.
            if (
                name in (*TOLD, *FOLDED, *ALLOCATION, *ADAPTIVE, "claims_per_annotator")
                and self.is_bound
                and name not in sent
            ):
                field.disabled = True

    def _explain_language(self) -> None:
        study, field = self.instance, self.fields["language"]
        if study.status in UNOPENED:
            field.widget.attrs["placeholder"] = f"The topic's: {name_of(study.topic.language)}"
            advice = "Leave empty to follow the topic."
        else:
            field.widget.attrs["placeholder"] = name_of("")
            advice = "The questions and attention checks keep the wording that opening froze."
        field.help_text = format_html(
            "Of the texts and of the annotators' pages: a name, or a tag such as pt-BR. {} "
            "The pages come in {}. All but the English ones are model-translated. {}",
            advice,
            listed(sorted(map(name_of, shipped_languages()))),
            _phrases_link(study),
        )

    def word_for(self, compares: str) -> None:
        """For an experiment or a rating study. Call it before any label holds a user's text."""
        self.worded_for = compares
        for field in self.fields.values():
            field.label = field.label and self._worded(field.label)
            field.help_text = self._worded(field.help_text)
        for name in {"enrolment", "written_by"} & {*self.fields}:
            choice: Any = self.fields[name]
            choice.choices = [(value, self._worded(label)) for value, label in choice.choices]

    def _worded(self, words: Any) -> str:
        said = str(words)
        for old, new in ON_SCALES.items() if self.worded_for else ():
            said = said.replace(old, new)
        if self.worded_for == Study.Compares.BELIEF:
            said = said.replace("an annotator", "a participant")
            said = said.replace("annotator", "participant").replace("Annotator", "Participant")
        return SafeString(said) if isinstance(words, SafeString) else said

    def groups(self) -> list[Group]:
        # The question stands above them all.
        aside = {"compares"}.union(*self.folded.values())
        main = [name for name in self.fields if name not in aside]
        groups = []
        for title, names in {"": main, **self.folded}.items():
            fields = [self[name] for name in names if name in self.fields]
            in_use = self.instance.opened_at is not None or any(map(self.stays_in_sight, fields))
            if fields:
                shown = [(field, self._shown_if(field)) for field in fields]
                groups.append(Group(self._worded(title), shown, in_use))
        return groups

    def stays_in_sight(self, field: forms.BoundField) -> bool:
        return bool(field.errors)

    def _shown_if(self, field: forms.BoundField) -> str:
        other, values = SHOWN_IF.get(field.name, ("", ""))
        return f"{other} {values}" if other in self.fields and not field.errors else ""


def _phrases_link(study: Study) -> str:
    if not study.pk:
        return "Once the draft is saved, you can reword or translate any phrase."
    address = reverse("admin:study_phrases", args=[study.pk])
    return format_html('<a href="{}">Reword or translate any phrase</a>.', address)


def _has_supplied_texts(study: Study) -> bool:
    """Among those that it has, or may draw."""
    supplied = CounterNarrative.objects.filter(origin=CounterNarrative.Origin.SUPPLIED)
    chooses = study.draws_pairs or (study.uses_scales and study.opened_at is None)
    if chooses and (supplied & pilot_texts()).filter(claim__topic=study.topic).exists():
        return True
    return bool(study.pk) and supplied.shown_in(study).exists()


class DesignForm(StudyForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["slug"].required = False
        self.fields["slug"].help_text = "For commands and file names. Leave empty to use the name."

    def clean_slug(self) -> str:
        name = self.cleaned_data.get("name", "")
        return self.cleaned_data["slug"] or unused_slug(name, self.instance)

    def save_design(self) -> list[str]:
        """Returns what the researcher should be told."""
        raise NotImplementedError


class QuestionForm(DesignForm):
    """That of one of the questions that a study can start from."""

    kind: ClassVar[Study.Kind]
    compares = forms.ChoiceField(choices=Study.Compares.choices, required=False, label="Question")

    def offer_claims(self, claims: QuerySet[Claim]) -> None:
        self.limit_choices(claims=claims)
        self.fields["claims"].label = f"Claims of {self.instance.topic}"
        if len(claims) > CLAIMS_IN_SIGHT:
            self.fields["claims"].help_text = f"The list scrolls. It has {len(claims):,} claims."


class ClaimsField(forms.ModelMultipleChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Claim.objects.none(), widget=Checkboxes, **options)

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} (texts: {obj.usable})"


def usable_claims(study: Study) -> QuerySet[Claim]:
    usable = Count("texts", filter=Q(texts__in=pilot_texts()))
    return claims_with_texts(study.topic).annotate(usable=usable).order_by("pk")


class ReadyPairsForm(DesignForm):
    class Meta:
        model = Study
        fields = [
            "name",
            "ties",
            "annotator_count",
            "claims_per_annotator",
            *ALLOCATION,
            *TOLD,
            *FOLDED,
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(forms.ChoiceField, self.fields["allocation"]).choices = Study.READY_PAIR_ALLOCATIONS

    def save_design(self) -> list[str]:
        study = self.instance
        save_design(study, list(study.claims.all()), asked_kpis(study), leave_to_worker)
        return []


class SettingsForm(StudyForm):
    class Meta:
        model = Study
        fields = SETTINGS

    def __init__(self, *args: Any, instance: Study) -> None:
        super().__init__(*args, instance=instance)
        if not instance.is_pool:
            for name in FOR_CROWDS:
                del self.fields[name]
        if instance.uses_scales:
            self.word_for(instance.compares)
