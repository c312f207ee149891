"""What the forms of an experiment and a rating study share, and that of a rating study."""

from math import ceil
from typing import Any, ClassVar, cast

from django import forms
from django.db.models import Count, Q

from analysis.phrases import count, some_of
from analysis.ratings.shares import MOST_RATINGS, loads, weakness
from annotation.admin.studies.design.forms import (
    FOLDED,
    TOLD,
    Checkboxes,
    ClaimsField,
    QuestionForm,
)
from annotation.allocation import pilot_texts
from annotation.errors import InputError
from annotation.models import CounterNarrative, Kpi, Scale, Study
from annotation.models.studies import MAX_ANNOTATORS
from annotation.models.studies.scale_faults import OF_PAIRS, clear_foreign_fields
from annotation.studies.forecasts import Forecast
from annotation.studies.life_cycle.scale_rules import (
    MAX_SCALES,
    kept_stimuli,
    require_ratings,
    require_scales,
    thawed_scales,
)
from annotation.studies.scales.drafting import USUAL_RATINGS, consent_for, save_rating_study
from annotation.studies.scales.groups import Group, Groups, conditions_of
from annotation.studies.scales.measures import Measures
from annotation.studies.scales.typed import EXAMPLE
from annotation.studies.scales.warnings import design_warnings

COMMON = [*TOLD, *(name for name in FOLDED if name not in OF_PAIRS)]
# About a quarter of an hour's work.
TEXTS_FOR_A_WORKER = 30


class ScaleForm(QuestionForm):
    asks: ClassVar[Study.Compares]
    claims = ClaimsField()
    conditions = forms.MultipleChoiceField(widget=Checkboxes)
    own_scales = forms.CharField(
        widget=forms.Textarea,
        required=False,
        max_length=2000 * MAX_SCALES,
        label="Scales of your own",
        help_text=f"One a line, with any labels from the lowest up: {EXAMPLE}. For a long scale, "
        "number its ends: 0=Not at all | 100=Completely. To reword one above, type its name.",
    )

    def __init__(self, *args: Any, instance: Study, initial: dict[str, Any]) -> None:
        """`initial` comes before both what is stored and what is suggested."""
        is_stored = bool(instance.pk) and instance.kind == self.kind
        self.stored_scales = thawed_scales(instance) if is_stored else []
        self.offered = self.groups_on_offer(instance)
        usable = Q(texts__in=pilot_texts())
        if instance.pk:
            usable |= Q(texts__in=kept_stimuli(instance).values("text"))
        claims = instance.topic.claims.annotate(usable=Count("texts", filter=usable))
        claims = claims.filter(usable__gt=0).order_by("pk")
        start = self.stored(instance) if is_stored else self.suggested(instance)
        start["claims"] = list(instance.claims.all() if instance.pk else claims)
        start["consent_text"] = consent_for(self.asks, instance.consent_text)
        super().__init__(*args, instance=instance, initial=start | initial)
        self.word_for(self.asks)
        self.offer_claims(claims)
        cast(forms.ChoiceField, self.fields["conditions"]).choices = [
            (name, self.label_of(name, group)) for name, group in self.offered.items()
        ]

    def groups_on_offer(self, study: Study) -> Groups:
        return conditions_of(study.topic)

    def label_of(self, name: str, group: Group) -> str:
        sizes = f"{count(group.claims.total(), 'text')} on {count(len(group.claims), 'claim')}"
        return f"{name} ({sizes}{', with no condition' * (group.condition == '')})"

    def suggested(self, study: Study) -> dict[str, Any]:
        """Values with which the form can be saved as it stands."""
        raise NotImplementedError

    def stored(self, study: Study) -> dict[str, Any]:
        """The values of the fields that are not the study's own."""
        raise NotImplementedError

    def forecast(self) -> Forecast:
        """Of a valid form. It saves nothing."""
        raise NotImplementedError

    def clean(self) -> Any:
        self.instance.kind, self.instance.compares = self.kind, self.asks
        self.cleaned_data["compares"] = self.asks
        clear_foreign_fields(self.instance)
        try:
            self.scales = self.chosen_scales()
        except InputError as error:
            self.add_error("own_scales", str(error))
        return super().clean()

    def chosen_scales(self) -> list[Scale]:
        raise NotImplementedError

    def stays_in_sight(self, field: forms.BoundField) -> bool:
        is_filled = field.name in ("own_scales", "chosen_texts") and bool(field.value())
        return is_filled or super().stays_in_sight(field)

    def ticked_texts(self) -> dict[str, list[CounterNarrative]]:
        """By condition, of the ticked claims."""
        claims = self.cleaned_data["claims"]
        return {
            name: list(group.texts.filter(claim__in=claims))
            for name, group in self.offered.items()
            if name in self.cleaned_data["conditions"]
        }


class RatingForm(ScaleForm):
    kind, asks = Study.Kind.RATINGS, Study.Compares.RATINGS
    kpis = forms.ModelMultipleChoiceField(
        Kpi.objects.none(),
        widget=Checkboxes,
        required=False,
        label="KPIs",
        help_text="Each is asked of every reply, on five points from “Not at all” to “Extremely”.",
    )
    field_order = ["compares", "name", "claims", "conditions", "kpis", "own_scales"]

    class Meta:
        model = Study
        fields = ["compares", "name", "annotator_count", "ratings_per_text", *COMMON]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.limit_choices(kpis=self.instance.topic.kpis.all())
        self.fields["ratings_per_text"].required = True
        self.fields["conditions"].label = "Conditions"
        self.fields["conditions"].help_text = "Their texts are rated. Annotators see no names."

    def suggested(self, study: Study) -> dict[str, Any]:
        texts = max(1, sum(group.claims.total() for group in self.offered.values()))
        each = max(1, min(USUAL_RATINGS, MOST_RATINGS // texts))
        crowd = max(each, ceil(texts * each / TEXTS_FOR_A_WORKER))
        return {
            "conditions": list(self.offered),
            "kpis": list(study.topic.kpis.all()),
            "ratings_per_text": each,
            "annotator_count": min(crowd, MAX_ANNOTATORS),
        }

    def stored(self, study: Study) -> dict[str, Any]:
        slugs, typed = Measures(study.topic, of_claim=False).as_chosen(self.stored_scales)
        rated = set(study.stimuli.values_list("text__condition", flat=True))
        return {
            "conditions": [name for name, one in self.offered.items() if one.condition in rated],
            "kpis": list(study.topic.kpis.filter(slug__in=slugs)),
            "own_scales": typed,
        }

    def chosen_scales(self) -> list[Scale]:
        slugs = [kpi.slug for kpi in self.cleaned_data.get("kpis", ())]
        typed = self.cleaned_data.get("own_scales", "")
        return Measures(self.instance.topic, False).chosen(slugs, typed, self.stored_scales)

    def forecast(self) -> Forecast:
        study, texts = self.instance, sum(map(len, self.ticked_texts().values()))
        sizes = texts, study.annotator_count, study.ratings_per_text
        require_scales(study, self.scales)
        require_ratings(study, texts, len(self.scales))
        fewest, most = loads(*sizes)
        sentence = (
            f"With {count(texts, 'text')}, each annotator rates "
            f"{f'{fewest:,} or ' * (fewest < most)}{most:,} on {count(len(self.scales), 'scale')}."
        )
        return Forecast([sentence], list(filter(None, [weakness(*sizes)])))

    def save_design(self) -> list[str]:
        claims = self.cleaned_data["claims"]
        texts = [text for own in self.ticked_texts().values() for text in own]
        save_rating_study(self.instance, claims, texts, self.scales)
        answered = {text.claim_id for text in texts}
        lone = [f"claim {claim.key}" for claim in claims if claim.pk not in answered]
        note = f"Left out, with no text of these conditions: {some_of(lone)}."
        return [*[note] * bool(lone), *design_warnings(self.instance).values()]
