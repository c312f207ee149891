"""What every launch form shares: the models, the budget and the seed."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from django import forms
from django.db.models import Model
from django.forms import BoundField
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from unfold.widgets import UnfoldAdminSelectWidget

from agents.models import ModelProfile, Run
from agents.roles.role import Role
from agents.runs.cost.budget import CALLS, DOLLARS, Budget
from agents.runs.jobs import JOBS
from agents.runs.launch import Setup
from annotation.admin.forms import StyledForm
from annotation.limits import SEED
from annotation.models import Topic

Group = tuple[str, list[BoundField], bool]
# The highest value of an option that says "at most so many" of what there is. Scripts pass a large
# one to mean all.
AS_MANY_AS_ANY = 1_000_000


class Flag:
    """How a command takes an option, where its field alone does not say. See `LaunchForm.flags`."""

    def __init__(
        self, name: str, *, per_kpi: bool = False, prefilled: bool = False, **argparse: Any
    ) -> None:
        self.name, self.argparse = name, argparse
        # It is given as KPI=VALUE, and sets the field `OPTION_KPI`.
        self.per_kpi = per_kpi
        # Left out, it has the value from `prepare`, as rows do, and not the field's own initial.
        self.prefilled = prefilled


def role_model_field(role: Role) -> forms.Field:
    return forms.ModelChoiceField(
        ModelProfile.objects.all(),
        required=False,
        label=role.label,
        empty_label="The run's model",
        widget=UnfoldAdminSelectWidget,
    )


class BudgetFields(StyledForm, forms.Form):
    budget_dollars = forms.FloatField(
        required=False,
        **DOLLARS.bounds,
        label="Budget in US dollars",
        help_text="The run pauses before it would spend more. This needs the model's prices.",
    )
    budget_calls = forms.IntegerField(
        required=False,
        **CALLS.bounds,
        label="Budget in calls",
        help_text="Leave both empty for no limit.",
    )

    def budget(self) -> Budget:
        return Budget(*(self.cleaned_data.get(f"budget_{unit}") for unit in ("dollars", "calls")))


class LaunchForm(BudgetFields):
    """A kind adds a field for each option, and `create`. The API and commands use the same."""

    kind: ClassVar[str]
    # The page's title, where that is not the kind's label.
    heading: ClassVar[str] = ""
    intro: ClassVar[str] = ""
    # Needed beside the permission to add a run.
    permissions: ClassVar[Sequence[str]] = ()
    # Where set, the page needs `?parent=ID`, and takes its topic from that run.
    needs_parent: ClassVar[bool] = False
    # What the topic must have for this form, beside its kind's `needs`.
    needs: ClassVar[Sequence[str]] = ()
    # A template to show above the estimate, with `form`.
    above_estimate: ClassVar[str] = ""
    # The size of its trial in words, where it has `create_trial`.
    trial_size = ""

    # A field `most_pairs` is the flag `--most-pairs`, unless it has an entry here or in a base
    # class. None leaves it out of commands, and a name with no field is for commands alone.
    flags: ClassVar[Mapping[str, Flag | None]] = {}
    # The field whose row gives a command its topic, in place of `--topic`.
    topic_field: ClassVar[str] = ""

    model = forms.ModelChoiceField(
        ModelProfile.objects.all(),
        empty_label="Choose a model",
        error_messages={"required": "Choose one first."},
    )
    seed = forms.IntegerField(
        initial=0,
        **SEED.bounds,
        help_text="Sets the run's random choices. Any number will do.",
    )

    def __init__(
        self,
        *args: Any,
        topic: Topic,
        parent: Run | None = None,
        from_command: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.topic, self.parent = topic, parent
        # Whoever runs a command has a shell, and may name the server's files.
        self.from_command = from_command
        roles = JOBS[self.kind].roles_after(parent)
        if not roles:
            for name in ("model", *BudgetFields.base_fields):
                del self.fields[name]
        self._roles = {f"model_{role.name}": role for role in roles if len(roles) > 1}
        for name, role in self._roles.items():
            self.fields[name] = role_model_field(role)
        profiles = list(ModelProfile.objects.all()[:2])
        only = {"model": profiles[0].pk} if len(profiles) == 1 else {}
        self.initial = {**only, **self.prepare(), **self.initial}

    def prepare(self) -> dict[str, Any]:
        """Fit the fields to `self.topic` and `self.parent`, and return their initial values.

        Raise InputError where the run cannot be launched yet.
        """
        return {}

    def create(self, setup: Setup) -> Run:
        """Call `launch` with `cleaned_data`, or raise InputError.

        The estimate calls this too, and gets a run with no id. A kind that writes anything itself
        is called again under the write lock, and for an estimate that is rolled back.
        """
        raise NotImplementedError

    def create_trial(self, setup: Setup) -> Run:
        """The same run, cut down to `trial_size`."""
        raise NotImplementedError

    def typed(self) -> dict[str, Any]:
        """The values that would fill the form in again as it was sent."""
        return {field.name: field.data for field in self}

    def folded(self) -> dict[str, list[str]]:
        """Names of fields to fold away, by heading."""
        return {"A model for each role": list(self._roles)}

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        """Initial values from the page's address. A text area takes one value for each line."""

        def value(name: str, field: forms.Field) -> Any:
            if isinstance(field.widget, forms.Textarea):
                return "\n".join(" ".join(line.split()) for line in query.getlist(name))
            return field.widget.value_from_datadict(query, MultiValueDict(), name)

        return {name: value(name, field) for name, field in self.fields.items() if name in query}

    def setup(self, user_id: int | None) -> Setup:
        data = self.cleaned_data
        chosen = {role.name: data[name] for name, role in self._roles.items() if data[name]}
        return Setup(data.get("model"), chosen, self.budget(), data["seed"], user_id)

    def groups(self) -> list[Group]:
        """In the page's order: a heading to fold under, its fields, and whether any is set."""
        folded = {heading: names for heading, names in self.folded().items() if names}
        last = [name for name in ("seed", *BudgetFields.base_fields) if name in self.fields]
        placed = {*last, *(name for names in folded.values() for name in names)}
        groups = [("", [name for name in self.fields if name not in placed]), *folded.items()]
        shown = [(title, [self[name] for name in names]) for title, names in [*groups, ("", last)]]
        return [
            (title, fields, any(field.errors or field.value() for field in fields))
            for title, fields in shown
        ]


def shared_values(run: Run) -> dict[str, Any]:
    """The values of the shared fields that would repeat a run."""
    return {
        "model": run.profile_id,
        "seed": run.seed,
        "budget_dollars": run.budget_dollars,
        "budget_calls": run.budget_calls,
        **{f"model_{row.role}": row.profile_id for row in run.role_models.all()},
    }


def naming_field(model: type[Model]) -> str:
    """The field by which commands and the API name a row that a form offers."""
    return next((name for name in ("slug", "key", "name") if hasattr(model, name)), "pk")
