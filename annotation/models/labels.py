"""The rule that ids and labels which results rest on do not change without a warning."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Field, Model, Q, QuerySet

from analysis.phrases import listed
from annotation.models.studies import Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Claim, Kpi, Style, Technique, Theme
from annotation.models.wording import UNOPENED, in_words
from annotation.signals import runs_wanted

REPORTS = "This changes the reports and exports of {}."
OLD_ID = "Files and runs that have the old id will no longer match. It is used in {}."
LATER_RUNS = "Later runs will choose and group the claim differently. It is used in {}."
# For each kind of row: its fields, by what follows from changing them.
WATCHED: dict[type[Model], dict[str, tuple[str, ...]]] = {
    CounterNarrative: {REPORTS: ("key", "technique", "style", "condition")},
    Claim: {REPORTS: ("key",), LATER_RUNS: ("theme", "claim_set")},
    Technique: {REPORTS: ("key", "name")},
    Style: {REPORTS: ("key", "name")},
    Theme: {OLD_ID: ("key",)},
    # An opened study freezes a KPI's names, so only runs are left to warn of.
    Kpi: {OLD_ID: ("slug",)},
}


@dataclass(frozen=True)
class Relabelling:
    change: str
    # A sentence with a place for the studies and runs.
    effect: str
    affected: list[Model]

    def __str__(self) -> str:
        return f"{self.change} {self.effect.format(in_words(self.affected))}"


def relabellings(row: Model) -> list[Relabelling]:
    """What saving this edited row would change in the studies and runs that use it."""
    if row._state.adding or type(row) not in WATCHED:
        return []
    stored = type(row)._default_manager.get(pk=row.pk)
    found = []
    for effect, names in WATCHED[type(row)].items():
        fields = [field for field in row._meta.fields if field.name in names]
        changes = [_change(field, stored, row) for field in fields if _differs(field, stored, row)]
        if changes and (
            affected := [*_studies(stored).exclude(status__in=UNOPENED), *_runs(stored)]
        ):
            change = f"{name_of(stored)}: {listed(changes)}."
            found.append(Relabelling(change[0].upper() + change[1:], effect, affected))
    return found


def name_of(row: Model) -> str:
    if isinstance(row, CounterNarrative):
        # A text's id is unique only within its claim.
        return f"text {row.key} of claim {row.claim.key}"
    if isinstance(row, Claim):
        return f"claim {row.key}"
    return f"the {row._meta.verbose_name} “{row}”"


def _differs(field: Field, stored: Any, edited: Model) -> bool:
    # An import names an entry after its id, until someone gives it a real name.
    if field.name == "name" and stored.name in (
        stored.key,
        f"{type(stored).__name__} {stored.key}",
    ):
        return False
    return field.value_from_object(stored) != field.value_from_object(edited)


def _change(field: Field, stored: Model, edited: Model) -> str:
    values = (getattr(row, field.name) for row in (stored, edited))
    old, new = (f"“{value}”" if value else "none" for value in values)
    return f"the {field.verbose_name} changes from {old} to {new}"


def _studies(row: Any) -> QuerySet[Study]:
    if isinstance(row, Claim):
        on_scales = row.studies.filter(compares__in=Study.ON_SCALES).values("pk")
        return Study.objects.filter(Q(pk__in=row.pairs.values("study")) | Q(pk__in=on_scales))
    if isinstance(row, Theme):
        return Study.objects.filter(pk__in=row.claims.values("pairs__study"))
    if isinstance(row, Kpi):
        return Study.objects.none()
    which = "pk" if isinstance(row, CounterNarrative) else row._meta.model_name
    return CounterNarrative.objects.filter(**{which: row.pk}).studies()


def _runs(row: Model) -> list[Model]:
    replies: Any = runs_wanted.send(type(row), row=row)
    return [run for _, runs in replies for run in runs]
