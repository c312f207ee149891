"""The form of an experiment."""

from collections import defaultdict
from typing import Any, cast

from django import forms
from django.utils.text import Truncator
from unfold.widgets import UnfoldAdminRadioSelectWidget

from analysis.phrases import count, listed
from annotation.admin.studies.design.forms import GROUPS, Checkboxes
from annotation.admin.studies.design.scales.forms import COMMON, ScaleForm
from annotation.allocation import pilot_texts
from annotation.models import Claim, CounterNarrative, Scale, Study
from annotation.models.topics import KEY_LENGTH
from annotation.studies.forecasts import Forecast
from annotation.studies.life_cycle.scale_rules import earlier_of, require_experiment, require_scales
from annotation.studies.scales import drafting
from annotation.studies.scales.groups import Group, Groups, arms_on_offer, in_every_arm, usual_arms
from annotation.studies.scales.measures import Measures
from annotation.studies.scales.warnings import design_warnings

TEXTS_OFFERED = 1000
HUNDRED, FIVE = "hundred", "five"
Arms = dict[str, list[CounterNarrative]]


class TextsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        condition = f" ({obj.condition})" if obj.condition else ""
        return f"Claim {obj.claim.key}, text {obj.key}{condition}: {Truncator(obj.text).chars(200)}"


class ExperimentForm(ScaleForm):
    kind, asks = Study.Kind.EXPERIMENT, Study.Compares.BELIEF
    chosen_texts = TextsField(
        CounterNarrative.objects.none(),
        widget=Checkboxes,
        required=False,
        label="Texts",
        help_text="They make a further arm, and leave the arms of their conditions. Tick at least "
        "one for each claim. Save, and edit the design again, to make another such arm.",
    )
    chosen_name = forms.CharField(
        max_length=KEY_LENGTH,
        required=False,
        label="Name of their arm",
        help_text="Leave empty to make each text an arm of its own. They must then share a claim.",
    )
    measures = forms.MultipleChoiceField(
        widget=Checkboxes,
        required=False,
        help_text="Each is asked of the claim. A reply works if it lowers the rating.",
    )
    points = forms.ChoiceField(
        choices=[(HUNDRED, "From 0 to 100"), (FIVE, "On five labelled points")],
        widget=UnfoldAdminRadioSelectWidget,
        required=False,
        label="Ratings are given",
    )
    field_order = ["compares", "name", "claims", "conditions", "measures", "points", "asks_before"]
    folded = {
        "An arm of chosen texts": ["chosen_texts", "chosen_name"],
        "Measures of your own": ["own_scales"],
        **GROUPS,
    }

    class Meta:
        model = Study
        fields = [
            "compares",
            "name",
            "asks_before",
            "claims_per_annotator",
            "planned_effect",
            "planned_sd",
            "annotator_count",
            *COMMON,
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields, topic = self.fields, self.instance.topic
        offered = Measures(topic, of_claim=True).offered
        measures = cast(forms.ChoiceField, fields["measures"])
        measures.choices = [(slug, scale.name) for slug, scale in offered.items()]
        texts = pilot_texts().filter(claim__topic=topic).order_by("claim", "pk")
        listed_texts = list(texts.values_list("pk", flat=True)[: TEXTS_OFFERED + 1])
        texts = texts.filter(pk__in=listed_texts[:TEXTS_OFFERED]).select_related("claim")
        self.limit_choices(chosen_texts=texts)
        if listed_texts[TEXTS_OFFERED:]:
            fields[
                "chosen_texts"
            ].help_text += (
                f" Only the first {TEXTS_OFFERED:,} are listed: give others a condition instead."
            )
        fields["claims"].help_text += " A claim is left out unless every arm has a text for it."
        fields["conditions"].label, fields["conditions"].required = "Arms", False
        fields["conditions"].help_text = (
            "A control, which reads each claim with no reply, is always added. "
            "Each participant is in one arm, by chance."
        )
        fields["own_scales"].label = "Questions and their labels"
        fields["annotator_count"].required = False
        fields[
            "annotator_count"
        ].help_text = "In all arms together. On Prolific, set the same there."
        for name, default in {
            "annotator_count": "As many as give 80% power",
            "planned_effect": "5, on a scale from 0 to 100",
            "planned_sd": "30, on a scale from 0 to 100",
        }.items():
            fields[name].widget.attrs["placeholder"] = default

    def groups_on_offer(self, study: Study) -> Groups:
        return arms_on_offer(study)

    def label_of(self, name: str, group: Group) -> str:
        label = super().label_of(name, group)
        return f"{label}, as chosen for this experiment" if group.condition is None else label

    def suggested(self, study: Study) -> dict[str, Any]:
        crowd = {} if study.pk else {"enrolment": Study.Enrolment.OPEN}
        return crowd | {
            "conditions": usual_arms(self.offered),
            "measures": Measures(study.topic, of_claim=True).usual,
            "points": HUNDRED,
            "chosen_name": "chosen",
            "annotator_count": None,
            "claims_per_annotator": drafting.USUAL_CLAIMS_EACH,
        }

    def stored(self, study: Study) -> dict[str, Any]:
        ways = {
            points: Measures(study.topic, True, points == FIVE).as_chosen(self.stored_scales)
            for points in (HUNDRED, FIVE)
        }
        points = min(ways, key=lambda points: len(ways[points][1]))
        return {
            "conditions": [arm.name for arm in study.arms.all() if arm.name in self.offered],
            "measures": ways[points][0],
            "own_scales": ways[points][1],
            "points": points,
            "chosen_name": "chosen",
        }

    def chosen_scales(self) -> list[Scale]:
        given = self.cleaned_data
        measures = Measures(self.instance.topic, True, given.get("points") == FIVE)
        typed = given.get("own_scales", "")
        return measures.chosen(given.get("measures", ()), typed, self.stored_scales)

    def clean_annotator_count(self) -> int:
        """An empty one is worked out once the design is known."""
        typed = self.cleaned_data["annotator_count"]
        self.is_sized = typed is not None
        return typed if self.is_sized else drafting.USUAL_PARTICIPANTS

    def forecast(self) -> Forecast:
        claims, arms, notes = self._design()
        require_experiment(self.instance, claims, arms, len(self.scales))
        power = drafting.planned_power(self.instance, len(claims), len(arms), self.scales[0])
        sizes = (
            f"{count(len(arms) + 1, 'arm')}, the control among them, of about "
            f"{power.people // (len(arms) + 1):,} people each. Each person sees "
            f"{power.assumed.claims_each:,} of {count(len(claims), 'claim')}."
        )
        if power.warning:
            return Forecast([sizes], [*notes, power.warning])
        return Forecast([sizes, power.sentence], notes)

    def save_design(self) -> list[str]:
        study, (claims, arms, notes) = self.instance, self._design()
        earlier = earlier_of(study, arms)
        before = study.arms.exclude(earlier_results=None) if study.pk else ()
        if lost := [f"“{arm}”" for arm in before if arm.name in arms and arm.name not in earlier]:
            notes.append(
                f"The earlier results of {listed(lost)} were of other texts, and are gone."
            )
        drafting.save_experiment(study, claims, arms, self.scales, earlier)
        if not self.is_sized:
            notes.append(f"The experiment has places for {study.annotator_count:,} participants.")
        return [*notes, *design_warnings(study).values()]

    def _design(self) -> tuple[list[Claim], Arms, list[str]]:
        study, arms = self.instance, self._arms()
        require_scales(study, self.scales)
        drafting.require_plan(study, self.scales[0])
        claims, notes = in_every_arm(list(self.cleaned_data["claims"]), arms)
        kept = {claim.pk for claim in claims}
        arms = {name: [t for t in texts if t.claim_id in kept] for name, texts in arms.items()}
        if not self.is_sized:
            sizes = len(claims), len(arms), self.scales[0]
            study.annotator_count = drafting.enough_participants(study, *sizes)
        return claims, arms, notes

    def _arms(self) -> Arms:
        """A text is in one arm only: that for which it was chosen, if any."""
        chosen = list(self.cleaned_data["chosen_texts"])
        ticked = self.ticked_texts()
        own = [name for name in ticked if self.offered[name].condition is None]
        taken = {text for name in own for text in ticked[name]}
        arms: Arms = defaultdict(list)
        for name, texts in ticked.items():
            elsewhere = {*chosen} if name in own else {*chosen, *taken}
            arms[name] = [text for text in texts if text not in elsewhere]
        for text in chosen:
            arms[self.cleaned_data["chosen_name"] or f"text {text.key}"].append(text)
        return dict(arms)
