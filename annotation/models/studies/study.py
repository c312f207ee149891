"""A study's design, settings and state."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from analysis.design.adaptive.fixed_share import FIXED_SHARE, TOP
from analysis.design.feasibility import MAX_ANNOTATORS
from analysis.phrases import count
from annotation.background import has_screening, validate_questions
from annotation.errors import InputError
from annotation.languages.own import checked
from annotation.languages.phrasebook import Phrasebook
from annotation.languages.shipped import ENGLISH, Phrase, default_text
from annotation.languages.tags import name_of, same_language
from annotation.limits import SEED, Limit, stored_past_limits
from annotation.models.studies.allocation_faults import allocation_faults
from annotation.models.studies.enrolment_settings import EnrolmentSettings
from annotation.models.studies.scale_faults import faults_of_kind
from annotation.models.studies.scale_settings import ScaleSettings
from annotation.models.topics import LANGUAGE, Claim, Topic
from annotation.models.unstaged import Unstaged
from annotation.models.wording import UNOPENED
from annotation.tables.text import tidy

if TYPE_CHECKING:
    from annotation.models.scales import Scale
    from annotation.models.studies.frozen import Question

MAX_ASSIGNMENTS = 1_000_000
# No study has more pairs or claims than assignments.
SIZE = Limit(1, MAX_ASSIGNMENTS)
DEFAULT_CONSENT = default_text("consent")
DEFAULT_CHECK = default_text("check")


class Study(EnrolmentSettings, ScaleSettings):
    class Kind(models.TextChoices):
        PILOT = "pilot"
        VALIDATION = "validation"
        PAIRS = "pairs", "Ready-made pairs"
        IMPORTED = "imported"
        SYSTEMS = "systems", "Comparison of systems"
        EXPERIMENT = "experiment"
        RATINGS = "ratings", "Rating study"

    class Compares(models.TextChoices):
        """The researcher's question, which gives the report its words."""

        REPLIES = "replies", "Which reply is best?"
        TECHNIQUES = "techniques", "Which technique and style work?"
        SYSTEMS = "systems", "Which system is best?"
        BELIEF = "belief", "Does a reply change belief?"
        RATINGS = "ratings", "How does each reply rate?"

    # Their answers lie on scales. An imported study is known for one by this alone.
    ON_SCALES = (Compares.BELIEF, Compares.RATINGS)
    ON_PAIRS = (Compares.REPLIES, Compares.TECHNIQUES, Compares.SYSTEMS)

    class Status(models.TextChoices):
        BUILDING = "building", "Texts unfinished"
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Allocation(models.TextChoices):
        DISJOINT = "disjoint", "Disjoint: each pair goes to one annotator"
        OVERLAP = "overlap", "Full overlap: every annotator judges every pair"
        SHARED = "shared", "Shared: each pair goes to several annotators"
        ANCHORED = "anchored", "Anchored: disjoint, plus a few pairs that everyone judges"
        ADAPTIVE = "adaptive", "Adaptive: later pairs are chosen from the answers so far"

    READY_PAIR_ALLOCATIONS = [choice for choice in Allocation.choices if choice[0] != "adaptive"]

    class Aim(models.TextChoices):
        RANKING = "ranking", "The whole ranking"
        BEST = "best", "The best few texts"

    class Writers(models.TextChoices):
        PEOPLE = "people", "People wrote them all"
        AI = "ai", "AI wrote them all"
        BOTH = "both", "People wrote some, and AI wrote some"

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="studies")
    name = models.CharField(max_length=200, help_text="Annotators do not see it.")
    slug = models.SlugField(
        "short name", max_length=100, unique=True, help_text="Names the study in commands."
    )
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.PILOT)
    # Empty where nobody said, as in an imported study. The report then goes by the texts' labels.
    compares = models.CharField(max_length=20, choices=Compares, blank=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    claims = models.ManyToManyField(Claim, blank=True, related_name="studies")
    conditions = models.JSONField(
        "systems",
        default=list,
        blank=True,
        help_text="In a comparison of systems, those that take part. With none named, all do.",
    )
    allocation = models.CharField(max_length=20, choices=Allocation, default=Allocation.DISJOINT)
    annotator_count = models.PositiveIntegerField(
        "annotators",
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_ANNOTATORS)],
        help_text="With open enrolment, the number of places. On Prolific, set the same there.",
    )
    pairs_per_claim = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=SIZE.validators,
        help_text="How many pairs each annotator judges for each claim.",
    )
    claims_per_annotator = models.PositiveIntegerField(
        "claims for each annotator",
        null=True,
        blank=True,
        validators=SIZE.validators,
        help_text="Each annotator sees only this many of the claims. Leave empty for no limit.",
    )
    ties = models.BooleanField(
        "allow ties",
        default=False,
        help_text="Offers “No preference” beside A and B. It counts as half a win for each.",
    )
    judges_per_pair = models.PositiveIntegerField(
        "annotators a pair", default=2, validators=Limit(2, MAX_ANNOTATORS).validators
    )
    anchor_pairs = models.PositiveIntegerField(
        "anchor pairs per claim",
        default=5,
        validators=SIZE.validators,
        help_text="Everyone judges these, which lets the report measure agreement.",
    )
    adaptive_aim = models.CharField("aim", max_length=20, choices=Aim, default=Aim.RANKING)
    best_few = models.PositiveSmallIntegerField(
        "how many count as the best few",
        default=TOP,
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
    )
    fixed_percent = models.PositiveSmallIntegerField(
        "per cent of pairs fixed in advance",
        default=round(100 * FIXED_SHARE),
        validators=[MinValueValidator(1), MaxValueValidator(99)],
        help_text="Consistency and concordance are computed on these alone.",
    )
    seed = models.PositiveBigIntegerField(
        default=0,
        validators=SEED.validators,
        help_text="The same seed and texts give the same pairs, order and sides.",
    )

    practice_pairs = models.PositiveSmallIntegerField(
        default=0, validators=Limit(0, 20).validators, help_text="Their answers are not stored."
    )
    check_pairs = models.PositiveSmallIntegerField(
        "attention checks",
        default=0,
        validators=Limit(0, 100).validators,
        help_text="For each annotator, on top of their pairs. Reports leave them out.",
    )
    check_text = models.TextField(
        "wording of an attention check",
        default=DEFAULT_CHECK,
        help_text="It stands in place of one reply. Choosing it fails the check. "
        "Left as it is, it is shown in the study's language.",
    )
    # That wording in the study's language, as opening froze it. Empty means `check_text` itself.
    frozen_check = models.TextField(blank=True, editable=False)
    screen_out_after = models.PositiveSmallIntegerField(
        "failed checks that screen an annotator out",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="Leave empty to let everyone finish.",
    )
    repeat_pairs = models.PositiveSmallIntegerField(
        "repeated pairs",
        default=0,
        validators=Limit(0, 100).validators,
        help_text="For each annotator: shown again with the sides swapped. Reports leave them out.",
    )
    min_seconds = models.PositiveSmallIntegerField(
        "seconds under which a pair counts as speeding",
        default=4,
        validators=Limit(0, 3600).validators,
        help_text="For the dashboard only. Nobody is held back.",
    )

    consent_text = models.TextField(
        default=DEFAULT_CONSENT,
        help_text="Left as it is, it is shown in the study's language. Notices about who wrote "
        "the replies, offensive claims and withdrawal are added.",
    )
    instructions = models.TextField(
        blank=True, help_text="Shown after consent, and at hand beside every pair."
    )
    background_questions = models.TextField(
        blank=True,
        validators=[validate_questions],
        help_text="One a line, with any choices after bars. Markers are optional and never shown: "
        "Age [required] | Under 18 [screen out] | 18-39 | 40 or over",
    )
    debrief = models.TextField(
        blank=True, help_text="Shown at the end, above the corrections of the claims."
    )
    language = models.CharField(
        max_length=35,
        blank=True,
        validators=[LANGUAGE],
        help_text="Of the texts and pages, as a tag such as de or zh-Hans. Empty is the topic's.",
    )
    # The study's own wording of phrases on the annotator's pages, by their keys.
    phrases = models.JSONField(default=dict, blank=True)
    # What they were written in. Empty is whatever language the study has.
    phrases_language = models.CharField(max_length=35, blank=True, editable=False)
    written_by = models.CharField(
        "who wrote the replies",
        max_length=20,
        choices=Writers,
        blank=True,
        help_text="Annotators are told. Replies marked as generated always count as AI's.",
    )
    hides_source = models.BooleanField(
        "tell who wrote the replies only at the end",
        default=False,
        help_text="For a study where knowing it would sway the answers.",
    )

    rehearsal = models.BooleanField(
        default=False, editable=False, help_text="Some texts came from the rehearsal model."
    )
    simulated = models.BooleanField(
        default=False,
        editable=False,
        help_text="Its judgments were made by a program, not by people.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)
    # No lease runs out while a study is paused: each starts again from here.
    resumed_at = models.DateTimeField(null=True, blank=True, editable=False)
    # An adaptive study's last refit: a digest of the state that it saw, and what it found.
    refit_basis = models.CharField(max_length=64, blank=True, editable=False)
    refit = models.JSONField(default=dict, blank=True, editable=False)
    # While a large draft's queues are half written: what is to be done. See studies.allocating.
    allocating = models.JSONField(default=dict, blank=True, editable=False)
    # Why that last came to nothing.
    allocation_failure = models.TextField(blank=True, editable=False)

    objects = Unstaged["Study"]()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        answers = "answers" if self.uses_scales else "judgments"
        labels = ["rehearsal"] * self.rehearsal + [f"simulated {answers}"] * self.simulated
        return f"{self.name} ({', '.join(labels)})" if labels else self.name

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        exclude = {*(exclude or ()), *stored_past_limits(self)}
        # An earlier release took questions that are refused now. They stay, in a copy too.
        asked = self.background_questions
        if asked and Study.objects.filter(background_questions=asked).exists():
            exclude.add("background_questions")
        super().clean_fields(exclude)

    def clean(self) -> None:
        faults = faults_of_kind(self) or ({} if self.uses_scales else self.faults_of_allocation())
        if (self.screen_out_after or 0) > (self.check_pairs or 0):
            faults["screen_out_after"] = (
                f"Nobody can fail {self.screen_out_after} of {self.check_pairs} attention checks. "
                "Leave this empty, or make it no larger than the number of checks."
            )
        if self.enrolment == self.Enrolment.PROLIFIC:
            if not self.completion_code:
                faults["completion_code"] = "A Prolific study needs its completion code."
            elif self.screens_out and self.screen_out_code in ("", self.completion_code):
                faults["screen_out_code"] = "Those who are screened out need a code of their own."
        if faults:
            raise ValidationError(faults)

    def faults_of_allocation(self) -> dict[str, str]:
        return allocation_faults(self)

    def compare_systems(self, conditions: Iterable[str] = (), judges: int | None = None) -> None:
        """Make it a comparison of those systems, or of all."""
        self.kind, self.conditions = self.Kind.SYSTEMS, sorted(set(conditions))
        self.compares = self.compares or self.Compares.SYSTEMS
        if judges is not None:
            self.set_judges(judges)

    def set_judges(self, judges: int) -> None:
        """Each pair goes to this many annotators."""
        if judges < 1:
            raise InputError("Each pair must go to at least 1 annotator.")
        if judges == 1:
            self.allocation = self.Allocation.DISJOINT
        else:
            self.allocation, self.judges_per_pair = self.Allocation.SHARED, judges

    def claims_each(self, claims: int) -> int:
        """How many of so many claims one person sees."""
        return min(self.claims_per_annotator or claims, claims)

    def asked_questions(self) -> list["Question"]:
        """A draft's follow their KPIs, since opening takes the wording from there."""
        questions = list(self.questions.select_related("kpi"))
        if self.status in UNOPENED:
            phrasebook = self.phrasebook
            for question in questions:
                question.wording = phrasebook.as_shown(question.kpi.question)
        return questions

    def asked_scales(self) -> list["Scale"]:
        """As people read them. A draft's defaults follow its language, and opening freezes them."""
        scales = list(self.scales.all())
        if self.status in UNOPENED:
            shown = self.phrasebook.as_shown
            for scale in scales:
                scale.wording, scale.labels = shown(scale.wording), list(map(shown, scale.labels))
        return scales

    @property
    def shown_language(self) -> str:
        """A draft with no language follows its topic, and opening writes that down."""
        return self.language or (self.topic.language if self.status in UNOPENED else "")

    @property
    def language_name(self) -> str:
        return name_of(self.shown_language)

    @property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self.shown_language, self.own_phrases)

    @property
    def own_phrases(self) -> dict[str, Phrase]:
        """None while the study is in another language than theirs. They are kept meanwhile."""
        written_in = self.phrases_language
        applies = not written_in or same_language(written_in, self.shown_language)
        return self.phrases if applies else {}

    def set_phrases(self, phrases: object) -> None:
        """Check them, and put them in place of its own. It saves nothing."""
        phrases = checked(phrases, self.shown_language)
        if phrases or self.own_phrases:
            self.phrases = phrases
            self.phrases_language = (self.shown_language or ENGLISH) if phrases else ""

    @property
    def shown_consent(self) -> str:
        return self.phrasebook.as_shown(self.consent_text)

    @property
    def shown_check(self) -> str:
        if self.status in UNOPENED:
            return self.phrasebook.as_shown(self.check_text)
        return self.frozen_check or tidy(self.check_text)

    @property
    def is_experiment(self) -> bool:
        return self.compares == self.Compares.BELIEF

    @property
    def is_rating_study(self) -> bool:
        return self.compares == self.Compares.RATINGS

    @property
    def uses_scales(self) -> bool:
        """Whether its people answer on scales. Those of any other study judge pairs."""
        return self.compares in self.ON_SCALES

    @property
    def kind_in_words(self) -> str:
        if self.uses_scales:
            return "an experiment" if self.is_experiment else "a rating study"
        return "a study of pairs"

    @property
    def draws_pairs(self) -> bool:
        """Whether its pairs follow from its claims' texts. Other studies' come ready-made."""
        return self.kind in (self.Kind.PILOT, self.Kind.SYSTEMS)

    @property
    def deals_claims(self) -> bool:
        """Whether it is designed to give each annotator a few of the claims."""
        return self.kind == self.Kind.SYSTEMS or bool(self.claims_per_annotator)

    @property
    def allocation_in_words(self) -> str:
        if self.kind == self.Kind.SYSTEMS and self.allocation != self.Allocation.OVERLAP:
            judges = self.judges_per_pair if self.allocation == self.Allocation.SHARED else 1
            return f"Each pair goes to {count(judges, 'annotator')}"
        words = self.get_allocation_display()
        return f"{words}, among those who see its claim" if self.claims_per_annotator else words

    @property
    def purpose(self) -> str:
        """Its question or, where nobody gave one, its kind."""
        return self.get_compares_display() or self.get_kind_display()

    @property
    def screens_out(self) -> bool:
        return bool(self.screen_out_after) or has_screening(self.background_questions)

    @property
    def asks_to_share_comments(self) -> bool:
        """Only a validation's comments can guide another round of refinement."""
        return self.kind == self.Kind.VALIDATION
