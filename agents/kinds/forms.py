"""Options that several kinds of run share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from django import forms
from django.conf import settings
from django.contrib.auth import get_user_model
from django.db.models import QuerySet
from django.http import QueryDict

from agents.checks.availability import is_left_out
from agents.checks.classifiers import DEFAULT_MODELS, TOXICITY
from agents.checks.gates import CheckedInputs, Checks
from agents.kinds.conditions import Selection, left_out_in_words, no_such_condition, usable_texts
from agents.models import ModelProfile, PostSet, Run
from agents.permissions import ADD_STUDY, SENSITIVE
from agents.pretrained import models_installed, names_folder
from agents.pretrained_languages import MULTILINGUAL, known_in_words, multilingual_for
from agents.runs.forms import Flag, LaunchForm
from agents.runs.jobs import JOBS
from agents.runs.launch import Setup
from agents.runs.next_steps import NextStep, admin_url, button
from agents.runs.snapshot.language import language_for
from analysis.phrases import count
from annotation.errors import InputError
from annotation.languages.tags import is_english, name_of
from annotation.limits import SEED
from annotation.models import Claim, Study, Topic
from annotation.models.studies import MAX_ANNOTATORS
from annotation.studies.life_cycle import unused_seed, unused_slug

CHECK_FIELDS = ["check_facts", "toxicity", "max_toxicity"]
DETOXIFY_LANGUAGES = (
    f"“{DEFAULT_MODELS[TOXICITY]}” knows {known_in_words(DEFAULT_MODELS[TOXICITY])}, and "
    f"“{MULTILINGUAL[TOXICITY]}” {known_in_words(MULTILINGUAL[TOXICITY])}."
)


class ModelNameField(forms.CharField):
    """A model that runs on this machine, by hub name or folder."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=300, **kwargs)


def check_model_name(form: LaunchForm, name: str, setup: Setup) -> None:
    """Loading a checkpoint can run code that it holds."""
    if form.from_command or not (name and names_folder(name)):
        return
    if not get_user_model().objects.filter(is_superuser=True, pk=setup.user_id or 0).exists():
        raise InputError("Only a superuser can load a model from a folder on the server.")


class PostsForm(LaunchForm):
    """Starts a run on a file of posts."""

    permissions: ClassVar[Sequence[str]] = (SENSITIVE,)
    flags = {"posts": Flag("--posts", help="default: the topic's latest import")}

    posts = forms.ModelChoiceField(PostSet.objects.none(), empty_label=None)

    def prepare(self) -> dict[str, Any]:
        if not self.topic.post_sets.exists():
            raise InputError(
                f"{self.topic} has no posts yet. Upload some on its pipeline page, or with: "
                "cnstudy import_posts"
            )
        self.limit_choices(posts=self.topic.post_sets.all())
        return {}


class ConditionsForm(LaunchForm):
    """Starts a run on a topic's texts. Its command takes `--from-run` for the kind's other form."""

    # Whether the run needs each claim's wording.
    shows_claims: ClassVar[bool] = False
    flags: ClassVar[Mapping[str, Flag | None]] = {
        "conditions": Flag("--condition", choices=None, metavar="NAME", help="default: all"),
        "claims": Flag("--claim", default=[], help="default: all"),
    }

    conditions = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, error_messages={"required": "Tick at least one."}
    )
    claims = forms.ModelMultipleChoiceField(
        Claim.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )

    def prepare(self) -> dict[str, Any]:
        texts, left_out = usable_texts(self.topic, self.shows_claims)
        sizes = Counter(text.condition for text in texts)
        covered = Counter(name for name, _ in {(text.condition, text.claim_id) for text in texts})
        field: Any = self.fields["conditions"]
        field.choices = [
            (name, f"{name} ({count(size, 'text')} on {count(covered[name], 'claim')})")
            for name, size in sizes.items()
        ]
        field.initial = list(sizes)
        known = [name.replace("%", "%%") for name in sizes]
        field.error_messages["invalid_choice"] = no_such_condition("%(value)s", known)
        if left_out:
            field.help_text = f"Left out: {left_out_in_words(left_out)}."
        claims = self.topic.claims.filter(pk__in={text.claim_id for text in texts})
        self.limit_choices(claims=claims)
        return {"claims": claims}


def selection_values(selection: Selection) -> dict[str, Any]:
    """The values of a ConditionsForm's fields that would repeat a run."""
    conditions = [condition.given for condition in selection.conditions]
    return {"conditions": conditions, "claims": selection.claim_ids}


class StudyDraftForm(LaunchForm):
    """Starts a run that drafts a study from another run."""

    needs_parent = True
    permissions = (ADD_STUDY,)
    flags: ClassVar[Mapping[str, Flag | None]] = {
        "name": None,
        "study_seed": None,
        "slug": Flag("slug"),
        "annotators": Flag("--annotators", required=True, default=None, help=None),
        "allocation": Flag("--allocation", choices=Study.Allocation.values),
        "approve": Flag(
            "--approve", action="store_true", help="accept the texts unread, and open the study"
        ),
    }

    name = forms.CharField(max_length=200, label="Study name")
    annotators = forms.IntegerField(initial=2, min_value=1, max_value=MAX_ANNOTATORS)
    allocation = forms.ChoiceField(
        choices=Study.READY_PAIR_ALLOCATIONS,
        initial=Study.Allocation.OVERLAP,
        help_text="You can change these in the draft, before anyone sees it.",
    )
    study_seed = forms.IntegerField(
        required=False,
        **SEED.bounds,
        label="The study's seed",
        help_text="Sets the order and sides of its pairs. Empty uses the run's seed.",
    )

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        """Only the admin prefills, so commands and the API keep a seed that they can repeat."""
        return {"study_seed": unused_seed(), **super().prefill(query)}

    @property
    def approve(self) -> bool:
        return self.cleaned_data.get("approve", False)


def described_study(data: Mapping[str, Any], seed: int) -> Study:
    """Unsaved, from a StudyDraftForm's options. A page gives its name, and a command its slug."""
    return Study(
        name=data.get("name") or data["slug"],
        slug=data["slug"] if "slug" in data else unused_slug(data["name"]),
        annotator_count=data["annotators"],
        allocation=data["allocation"],
        seed=seed if data.get("study_seed") is None else data["study_seed"],
    )


class ChecksForm(LaunchForm):
    """Starts a run that checks its texts."""

    flags: ClassVar[Mapping[str, Flag | None]] = {
        "check_facts": Flag("--no-facts"),
        "toxicity": Flag("--toxicity", metavar="MODEL"),
        "max_toxicity": Flag("--max-toxicity", default=None),
    }

    check_facts = forms.BooleanField(
        initial=True,
        required=False,
        label="Check facts",
        help_text="Against each claim's sources, at one call a text. It skips a claim with none.",
    )
    toxicity = ModelNameField(
        required=False,
        label="Toxicity model",
        help_text=(
            f"It runs on this machine, and is downloaded at its first use. {DETOXIFY_LANGUAGES} "
            "Empty leaves toxicity unchecked."
        ),
    )
    max_toxicity = forms.FloatField(
        initial=Checks.max_toxicity,
        required=False,
        min_value=0,
        max_value=1,
        label="Toxicity threshold",
        help_text="A text that scores higher, on a scale from 0 to 1, fails. A civil reply can "
        "too, if it repeats a hateful claim's words, so read what is blocked.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in CHECK_FIELDS:
            self.fields[name] = self.fields.pop(name)
        # The toxicity model that the page filled in, unasked.
        self._suggested: str | None = None

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        """Only the admin prefills, so commands and the API check toxicity only when asked."""
        values = super().prefill(query)
        if "toxicity" in values or "toxicity" in self.initial:
            return values
        self._suggested, note = _suggestion(language_for(self.topic, self.parent))
        if self._suggested and self._writes:
            note = "A rehearsal goes without this default, since it writes only placeholders."
        field = self.fields["toxicity"]
        field.help_text = f"{field.help_text} {note}".strip()
        return {"toxicity": self._suggested, **values}

    def typed(self) -> dict[str, Any]:
        """A suggestion is made afresh, since the lab may have its first real model by then."""
        values = super().typed()
        if values["toxicity"] == self._suggested:
            del values["toxicity"]
        return values

    @property
    def _writes(self) -> bool:
        return any(role.writes for role in JOBS[self.kind].roles_after(self.parent))

    def checks(self, setup: Setup) -> Checks:
        facts, model, threshold = (self.cleaned_data[name] for name in CHECK_FIELDS)
        if (
            model == self._suggested
            and self._writes
            and setup.profile
            and setup.profile.is_rehearsal
        ):
            model = ""
        # A folder that a run of this topic has used was named by someone who may.
        earlier = _checks_of(self.topic.runs.all()) if model and names_folder(model) else ()
        if all(checks.toxicity_model != model for checks in earlier):
            check_model_name(self, model, setup)
        return Checks(facts, model, Checks.max_toxicity if threshold is None else threshold)


def _suggestion(language: str) -> tuple[str, str]:
    """The toxicity model that turns the gate on, or none and what the page says of that."""
    if not models_installed():
        return "", "It needs the models extra, which is not installed: run “make install-models”."
    # As in the demo, where nobody has asked for a large download.
    only_rehearses = all(profile.is_rehearsal for profile in ModelProfile.objects.all())
    if only_rehearses or not settings.TOXICITY_GATE:
        return "", ""
    if is_english(language):
        return DEFAULT_MODELS[TOXICITY], ""
    if able := multilingual_for(TOXICITY, language):
        return able, ""
    return "", f"Neither reads {name_of(language)}, so name a model that does."


def check_values(run: Run) -> dict[str, Any]:
    """The values of a ChecksForm's fields that would repeat the run's checks."""
    inputs = CheckedInputs.of(run)
    if "checks" not in inputs.model_fields_set:
        return {}
    # Nobody chose that a rehearsal had no toxicity model, or that one could not be loaded.
    off = {} if run.is_rehearsal or is_left_out(run, TOXICITY) else {"toxicity": ""}
    return {"check_facts": inputs.checks.facts, **off, **_toxicity_values(inputs.checks)}


def usual_toxicity(topic: Topic) -> dict[str, Any]:
    """The form's values for toxicity, as the topic's latest finished run that checked had them."""
    latest = next(_checks_of(topic.runs.filter(status=Run.Status.DONE)), None)
    return _toxicity_values(latest) if latest else {}


def _toxicity_values(checks: Checks) -> dict[str, Any]:
    named = {"toxicity": checks.toxicity_model} if checks.toxicity_model else {}
    return {**named, "max_toxicity": checks.max_toxicity}


def _checks_of(runs: QuerySet[Run]) -> Iterator[Checks]:
    """The latest first. Inputs can be large, so each run's are loaded only when it is reached."""
    kinds = [kind for kind, job in JOBS.items() if issubclass(job.inputs, CheckedInputs)]
    # A simulation's checks are its refinement's, or none.
    for run in runs.filter(kind__in=kinds).exclude(kind="simulation").defer("inputs", "results"):
        if "checks" in (inputs := CheckedInputs.of(run)).model_fields_set:
            yield inputs.checks


def upload_posts_button(topic: Topic) -> NextStep:
    """For a topic that lacks the posts which a PostsForm needs."""
    address = admin_url("upload_posts", topic=topic.slug)
    return button("Upload posts", address, SENSITIVE, "agents.add_postset")
