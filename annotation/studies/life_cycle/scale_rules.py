"""What the design of an experiment or a rating study must keep to, and what opening freezes."""

from collections import Counter
from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from analysis.conventions import CONTROL
from analysis.phrases import count, some_of
from analysis.ratings.shares import refusal
from annotation.errors import InputError, validate
from annotation.languages.shipped import default_keys
from annotation.models import Claim, CounterNarrative, EarlierResult, Scale, Stimulus, Study
from annotation.models.studies import MAX_ASSIGNMENTS
from annotation.models.topics import KEY_LENGTH

# Beside the control.
MAX_ARMS = 100
MAX_SCALES = 20
MAX_TEXTS = 20_000
# One participant's rows then fit in one short transaction.
MAX_CLAIMS_EACH = 100

SOURCE_LENGTH = 300
WITH_OTHERS = ", with texts that this experiment left out"

Arms = Mapping[str, Sequence[CounterNarrative]]


class Uncorrected(InputError):
    """It keeps the claims, so that a page can link to them."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        named = some_of([f"claim {claim.key}" for claim in claims])
        super().__init__(
            "An experiment shows its claims to people, so each needs a correction for the debrief. "
            f"There is none for {named}. Write each on its claim's page, or import the claims "
            "again with a column “correction”."
        )
        self.claims = claims


def kept_stimuli(study: Study) -> QuerySet[Stimulus]:
    """A text that is rejected after drafting is left out."""
    return study.stimuli.exclude(text__status=CounterNarrative.Status.REJECTED)


def arms_of(study: Study) -> dict[str, list[CounterNarrative]]:
    """Without the control."""
    arms: dict[str, list[CounterNarrative]] = {
        arm.name: [] for arm in study.arms.all() if not arm.is_control
    }
    for stimulus in kept_stimuli(study).select_related("arm", "text__claim"):
        if stimulus.arm:
            arms[stimulus.arm.name].append(stimulus.text)
    return arms


def earlier_of(study: Study, arms: Arms) -> dict[str, list[EarlierResult]]:
    """Its earlier results, once its arms are these.

    An arm that gains a text loses its results. Those of an arm that loses one say so.
    """
    found = {}
    for arm in study.arms.exclude(earlier_results=None) if study.pk else ():
        had = set(arm.stimuli.values_list("text", flat=True))
        if arm.name in arms and (has := {text.pk for text in arms[arm.name]}) <= had:
            results = arm.earlier_results.all()
            found[arm.name] = list(map(_with_others, results) if has < had else results)
    return found


def _with_others(result: EarlierResult) -> EarlierResult:
    if not result.source.endswith(WITH_OTHERS):
        result.source = result.source[: SOURCE_LENGTH - len(WITH_OTHERS)] + WITH_OTHERS
    return result


def require_experiment(study: Study, claims: Sequence[Claim], arms: Arms, scales: int) -> None:
    """`arms` hold texts of these claims alone."""
    _require_arms(arms)
    if not claims:
        raise InputError("Choose at least one claim that has a text in every arm.")
    for name, texts in arms.items():
        answered = {text.claim_id for text in texts}
        if missing := [f"claim {claim.key}" for claim in claims if claim.pk not in answered]:
            raise InputError(
                f"The arm “{name}” has no text for {some_of(missing)}. Every claim needs a text in "
                "every arm, or the arms would differ in their claims too. Leave out the arm or "
                f"{'those claims' if missing[1:] else 'that claim'}, or add texts."
            )
    _require_few(sum(map(len, arms.values())))
    if study.annotator_count <= len(arms):
        raise InputError(
            f"{count(len(arms) + 1, 'arm')}, the control among them, need at least as many "
            f"participants, and the experiment has {study.annotator_count:,}."
        )
    each = study.claims_each(len(claims))
    if each > MAX_CLAIMS_EACH:
        raise InputError(
            f"Each participant would see {each:,} claims, and the limit is {MAX_CLAIMS_EACH}. "
            "Set a smaller number of claims for each participant."
        )
    _require_total(study.annotator_count * each * scales, "participants, claims each or measures")


def require_ratings(study: Study, texts: int, scales: int) -> None:
    _require_few(texts)
    each = study.ratings_per_text or 1
    if reason := refusal(texts, study.annotator_count, each):
        raise InputError(reason)
    _require_total(texts * each * scales, "texts, ratings of each or scales")


def require_scales(study: Study, scales: Sequence[Scale]) -> None:
    noun = "measure" if study.is_experiment else "scale"
    if not 0 < len(scales) <= MAX_SCALES:
        raise InputError(f"Choose from 1 to {MAX_SCALES} {noun}s. The study has {len(scales):,}.")
    for field in ("slug", "name"):
        names = Counter(getattr(scale, field).casefold() for scale in scales)
        if twice := [name for name, n in names.items() if n > 1]:
            raise InputError(f"Two {noun}s are named “{twice[0]}”. Give each a name of its own.")
    for scale in scales:
        if scale.lowest is None or scale.highest is None or not scale.wording:
            raise InputError(f"The {noun} “{scale}” needs a question, and both ends.")
        try:
            validate(scale, exclude=["study"])
        except InputError as error:
            raise InputError(f"The {noun} “{scale}” cannot be used. {error}") from error
        if len(scale.labels) not in (2, scale.highest - scale.lowest + 1):
            raise InputError(f"The {noun} “{scale}” needs a label for each point, or for each end.")


def require_ready_on_scales(draft: Study) -> None:
    """Texts may have been rejected, and claims deleted, since it was saved."""
    scales = draft.scales.count()
    if not draft.is_experiment:
        require_ratings(draft, kept_stimuli(draft).count(), scales)
        return
    require_experiment(draft, list(draft.claims.all()), arms_of(draft), scales)
    _require_corrections(draft)


def _require_corrections(draft: Study) -> None:
    if draft.is_experiment and (uncorrected := uncorrected_claims(draft)):
        raise Uncorrected(uncorrected)


def uncorrected_claims(study: Study) -> list[Claim]:
    return [claim for claim in study.claims.all() if not claim.correction.strip()]


def freeze(draft: Study) -> None:
    """With the draft locked, as it opens."""
    # Whoever is emptying a correction is waited for, and whoever comes later finds it open.
    list(Claim.objects.filter(studies=draft).select_for_update(of=["self"], no_key=True))
    _require_corrections(draft)
    if rejected := draft.stimuli.filter(text__status=CounterNarrative.Status.REJECTED):
        results = EarlierResult.objects.filter(arm__in=rejected.values("arm"))
        EarlierResult.objects.bulk_update(map(_with_others, results), ["source"])
        rejected.delete()
    draft.claims.remove(*draft.claims.exclude(pk__in=draft.stimuli.values("text__claim")))
    Scale.objects.bulk_update(draft.asked_scales(), ["wording", "labels"])


def thawed_scales(study: Study) -> list[Scale]:
    """As a draft holds them: a default is in English again, and so follows the study's language."""
    scales = list(study.scales.all())
    if study.opened_at:
        english = {study.phrasebook.as_shown(text): text for text in default_keys()}
        for scale in scales:
            scale.wording = english.get(scale.wording, scale.wording)
            scale.labels = [english.get(label, label) for label in scale.labels]
    return scales


def is_control(name: str) -> bool:
    return name.strip().casefold() == CONTROL


def _require_arms(arms: Arms) -> None:
    if not 0 < len(arms) <= MAX_ARMS:
        raise InputError(
            f"An experiment has from 1 to {MAX_ARMS} arms beside the control, and this one has "
            f"{len(arms):,}. Choose the conditions or texts to test."
        )
    seen: dict[int, str] = {}
    for name, texts in arms.items():
        if is_control(name):
            raise InputError(
                f"No arm with texts can be named “{name}”: the control is the arm that reads no "
                "reply. Leave it out, or give its texts another condition."
            )
        if not name.strip() or len(name) > KEY_LENGTH:
            raise InputError(f"An arm needs a name of at most {KEY_LENGTH} characters.")
        for text in texts:
            if seen.setdefault(text.pk, name) != name:
                raise InputError(
                    f"{text} of claim {text.claim.key} is in the arms “{seen[text.pk]}” and "
                    f"“{name}”. A text can be in one arm only."
                )


def _require_few(texts: int) -> None:
    if texts > MAX_TEXTS:
        raise InputError(
            f"The study would have {texts:,} texts, and the limit is {MAX_TEXTS:,}. "
            "Choose fewer claims or conditions."
        )


def _require_total(answers: int, what: str) -> None:
    if answers > MAX_ASSIGNMENTS:
        raise InputError(
            f"The study would collect {answers:,} answers, and the limit is {MAX_ASSIGNMENTS:,}. "
            f"Ask for fewer {what}."
        )
