"""Which of a refinement's claims a later run covers: choosing them, and saying which."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from django import forms
from django.utils.html import escape

from agents.kinds.refinement.follow_up.generators import finished_generators, generators_used
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.inputs import FollowUpInputs
from agents.models import Run
from agents.runs.forms import Flag, LaunchForm
from agents.runs.reports.left_out import named, stall_rows
from analysis.phrases import count, some_of
from annotation.errors import InputError
from annotation.models import Claim

NAMED_CLAIMS = 30


class ClaimsForm(LaunchForm):
    """Starts a run on some of a refinement's claims. Its launch calls `chosen_claims`."""

    needs_parent = True
    flags: ClassVar[Mapping[str, Flag | None]] = {
        "claims": Flag("--claim", default=[], help="default: all")
    }

    claims = forms.ModelMultipleChoiceField(
        Claim.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        assert self.parent is not None
        finished = finished_generators(self.parent).values("claim")
        self.limit_choices(claims=(claims := self.topic.claims.filter(pk__in=finished)))
        self.initial = {"claims": claims, **self.initial}
        # Help is shown as HTML, and this quotes claims.
        self.fields["claims"].help_text = escape(" ".join(left_out_of(self.parent)))


def chosen_claims(refinement: Run, claims: Sequence[Claim] = ()) -> list[int]:
    """For `FollowUpInputs`. With none given, all that the refinement finished."""
    finished = dict(finished_generators(refinement).values_list("claim", "claim__key"))
    for claim in claims:
        if claim.pk not in finished:
            raise InputError(
                f"Run {refinement.pk} has no refined prompt for claim {claim.key}. Choose from: "
                f"{some_of(list(finished.values()), NAMED_CLAIMS)}."
            )
    wanted = {claim.pk for claim in claims}
    return [pk for pk in finished if pk in wanted or not wanted]


def claim_values(run: Run) -> dict[str, Any]:
    """The value of a ClaimsForm's field that would repeat the run."""
    chosen = FollowUpInputs.of(run).chosen_claims
    return {} if chosen is None else {"claims": chosen}


def covered_claims(run: Run) -> list[str]:
    """Their keys, for the `covered_claims` of a report."""
    return list(dict.fromkeys(generators_used(run).values_list("claim__key", flat=True)))


def count_claims(refinement: Run) -> int:
    return refinement.generators.order_by().values("claim").distinct().count()


def coverage_warnings(run: Run) -> list[str]:
    """Empty for a run that starts from all that its refinement set out to do."""
    parent, covered = parent_of(run), covered_claims(run)
    total = count_claims(parent)
    warning = (
        f"This run starts from {len(covered):,} of the {count(total, 'claim')} of run {parent.pk}: "
        f"{some_of(covered, NAMED_CLAIMS)}."
    )
    return [warning] * (len(covered) < total) + left_out_of(parent)


def left_out_of(refinement: Run) -> list[str]:
    # Those of a round's study do not concern its prompts.
    names = [each.call_name for each in refinement.generators.only("run", "number")]
    found = stall_rows(refinement, item__in=names, left_out=True)
    warning = f"Run {refinement.pk} left out {count(len(found), 'generator')}: {named(found)}."
    return [warning] * bool(found)
