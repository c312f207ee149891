"""The forms of the studies that draw their own pairs, each with sizes that its texts allow."""

from collections.abc import Sequence
from math import ceil, comb
from typing import Any, cast

from django import forms
from django.db.models import QuerySet

from analysis.phrases import count, some_of
from annotation.admin.studies.design.forms import (
    ADAPTIVE,
    ALLOCATION,
    FOLDED,
    TOLD,
    Checkboxes,
    ClaimsField,
    QuestionForm,
    usable_claims,
)
from annotation.allocation.material import judges_per_pair
from annotation.allocation.systems.lineup import (
    among_contested,
    lineup,
    pair_counts,
    systems_by_claim,
    systems_of,
)
from annotation.models import Claim, Kpi, Study
from annotation.models.studies import MAX_ANNOTATORS, MAX_ASSIGNMENTS
from annotation.studies.allocating.marks import leave_to_worker
from annotation.studies.life_cycle import asked_kpis, save_design

USUAL_PAIRS = 10
USUAL_JUDGES = 3
# About a quarter of an hour's work.
PAIRS_FOR_A_WORKER = 30


class DrawnForm(QuestionForm):
    claims = ClaimsField()
    kpis = forms.ModelMultipleChoiceField(
        Kpi.objects.none(),
        widget=Checkboxes,
        label="KPIs",
        help_text="The qualities to compare. Each is one question under every pair.",
    )

    def __init__(self, *args: Any, instance: Study, initial: dict[str, Any]) -> None:
        """`initial` comes before both what is stored and what is suggested."""
        claims, kpis = self.offered_claims(instance), instance.topic.kpis.all()
        comparable = [claim for claim in claims if cast(Any, claim).usable > 1]
        annotators = _annotators(instance, initial)
        if not instance.pk:
            start = {"claims": comparable, "kpis": kpis}
            start |= self.suggested(instance, comparable, annotators)
        elif instance.kind != self.kind:
            start = {"kpis": asked_kpis(instance)} | self.suggested(
                instance, comparable, annotators
            )
        else:
            start = {"kpis": asked_kpis(instance)} | self.stored(instance)
        super().__init__(*args, instance=instance, initial=start | initial)
        self.limit_choices(kpis=kpis)
        self.offer_claims(claims)

    def offered_claims(self, study: Study) -> QuerySet[Claim]:
        return usable_claims(study)

    def suggested(
        self, study: Study, claims: Sequence[Any], annotators: int | None
    ) -> dict[str, Any]:
        """Sizes that the texts allow, so that the form can be saved as it stands."""
        raise NotImplementedError

    def stored(self, study: Study) -> dict[str, Any]:
        """The values of the fields that are not the study's own."""
        return {}

    def save_design(self) -> list[str]:
        claims, kpis = self.cleaned_data["claims"], self.cleaned_data["kpis"]
        save_design(self.instance, list(claims), list(kpis), leave_to_worker)
        return []


class TechniquesForm(DrawnForm):
    """Effects are pooled over texts, so as many different pairs as possible serve best."""

    kind = Study.Kind.PILOT

    class Meta:
        model = Study
        fields = [
            "compares",
            "name",
            "claims",
            "kpis",
            "ties",
            "annotator_count",
            "pairs_per_claim",
            "claims_per_annotator",
            *ALLOCATION,
            *ADAPTIVE,
            *TOLD,
            *FOLDED,
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["pairs_per_claim"].required = True

    def suggested(
        self, study: Study, claims: Sequence[Any], annotators: int | None
    ) -> dict[str, Any]:
        annotators, room = annotators or study.annotator_count, _room(claims)
        modes = Study.Allocation
        return {
            "allocation": modes.OVERLAP if room < annotators else modes.DISJOINT,
            "pairs_per_claim": max(1, min(USUAL_PAIRS, room // annotators)),
        }

    def clean(self) -> Any:
        self.instance.kind, self.instance.conditions = self.kind, []
        return super().clean()


class RepliesForm(TechniquesForm):
    """Each text stands alone, so a few all meet, and many are at least linked."""

    def suggested(
        self, study: Study, claims: Sequence[Any], annotators: int | None
    ) -> dict[str, Any]:
        annotators, room = annotators or study.annotator_count, _room(claims)
        if room <= USUAL_PAIRS or room < annotators:
            pairs = max(1, min(room, USUAL_PAIRS))
            return {"allocation": Study.Allocation.OVERLAP, "pairs_per_claim": pairs}
        # Each text of the largest claim is then compared four times.
        wanted = max(USUAL_PAIRS, ceil(2 * max(claim.usable for claim in claims) / annotators))
        pairs = min(wanted, room // annotators, MAX_ASSIGNMENTS // (annotators * len(claims)))
        return {"allocation": Study.Allocation.DISJOINT, "pairs_per_claim": pairs}


class SystemsForm(DrawnForm):
    kind = Study.Kind.SYSTEMS
    conditions = forms.MultipleChoiceField(
        widget=Checkboxes,
        label="Systems",
        help_text="The conditions of the texts. Every two meet on every claim. Annotators do not "
        "see the names.",
    )
    judges = forms.IntegerField(
        label="Annotators a pair",
        min_value=1,
        max_value=MAX_ANNOTATORS,
        help_text="From 2 up, the report can measure agreement.",
    )

    class Meta:
        model = Study
        fields = [
            "compares",
            "name",
            "conditions",
            "claims",
            "kpis",
            "ties",
            "annotator_count",
            "judges",
            "claims_per_annotator",
            *TOLD,
            *FOLDED,
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = systems_of(self.instance.topic)
        cast(forms.ChoiceField, self.fields["conditions"]).choices = zip(names, names, strict=True)
        limit = self.fields["claims_per_annotator"]
        limit.help_text = "Leave empty for as few as give everyone equal work."

    def offered_claims(self, study: Study) -> QuerySet[Claim]:
        systems = systems_by_claim(study.topic)
        return usable_claims(study).filter(pk__in=[pk for pk in systems if len(systems[pk]) > 1])

    def suggested(
        self, study: Study, claims: Sequence[Any], annotators: int | None
    ) -> dict[str, Any]:
        pairs = max(1, sum(pair_counts(lineup(Study(topic=study.topic), claims))))
        judges = max(1, min(USUAL_JUDGES, annotators or USUAL_JUDGES, MAX_ASSIGNMENTS // pairs))
        crowd = min(max(judges, ceil(pairs * judges / PAIRS_FOR_A_WORKER)), MAX_ANNOTATORS)
        return {
            "conditions": systems_of(study.topic),
            "annotator_count": annotators or crowd,
            "judges": max(judges, ceil((annotators or crowd) / pairs)),
        }

    def stored(self, study: Study) -> dict[str, Any]:
        return {
            "conditions": study.conditions or systems_of(study.topic),
            "judges": judges_per_pair(study, study.annotator_count),
        }

    def clean(self) -> Any:
        self.instance.kind, self.instance.pairs_per_claim = self.kind, None
        self.instance.set_judges(self.cleaned_data.get("judges", 1))
        return super().clean()

    def save_design(self) -> list[str]:
        """Unticking a system is enough: the claims that it alone made a contest go with it."""
        ticked = self.cleaned_data["claims"]
        claims = among_contested(self.instance, ticked)
        save_design(self.instance, claims, list(self.cleaned_data["kpis"]), leave_to_worker)
        if lone := [f"claim {claim.key}" for claim in ticked if claim not in claims]:
            left_out = count(len(lone), "claim")
            return [
                f"Left out: {left_out} that fewer than 2 of the systems answer ({some_of(lone)})."
            ]
        return []


def _room(claims: Sequence[Any]) -> int:
    return min((comb(claim.usable, 2) for claim in claims), default=0)


def _annotators(study: Study, initial: dict[str, Any]) -> int | None:
    """As typed or stored, if either."""
    typed = str(initial.get("annotator_count", ""))
    if typed.isdecimal() and 0 < float(typed) <= MAX_ANNOTATORS:
        return int(typed)
    return study.annotator_count if study.pk else None
