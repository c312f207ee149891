"""What a report's reader must know about how the study went."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from analysis.document import Caution
from analysis.phrases import count, some_of
from annotation.allocation import APPROVED, design_pairs
from annotation.allocation.material import skipped_pairs
from annotation.allocation.shares import ShareState, judged_again, shares_of
from annotation.judging.enrolment import vacant_places
from annotation.models import Assignment, Pair, Study
from annotation.models.counting import ParticipantQuerySet
from annotation.models.scales.words import words_of
from annotation.reports.background import background_warnings
from annotation.reports.scales.describing import scale_warnings
from annotation.studies.life_cycle import is_rehearsal, paired_texts

REHEARSAL_WARNING = (
    "Rehearsal: this study has placeholder texts from a dry run. Its results say nothing about "
    "refinement or about any real model."
)
SIMULATED_WARNING = (
    "Simulated: a program made these judgments, and no person took part. The results say nothing "
    "about these texts, techniques or styles."
)
SIMULATED_ANSWERS = (
    "Simulated: a program made these answers, and no person took part. The results say nothing "
    "about these texts."
)
# What a study of systems or of replies is told in their place.
WITHOUT_TECHNIQUES = {
    REHEARSAL_WARNING: REHEARSAL_WARNING.replace("about refinement or about", "about"),
    SIMULATED_WARNING: SIMULATED_WARNING.replace("texts, techniques or styles", "texts"),
}


def study_warnings(study: Study) -> list[str]:
    warnings = [REHEARSAL_WARNING] if is_rehearsal(study) else []
    if study.simulated:
        warnings.append(SIMULATED_ANSWERS if study.uses_scales else SIMULATED_WARNING)
    warnings += _exclusions(study)
    if study.opened_at:
        warnings += _withdrawn_texts(study)
    if study.opened_at and study.uses_scales:
        warnings += scale_warnings(study)
    elif study.opened_at:
        warnings += [*_missing_pairs(study), *_missing_annotators(study), *_adaptation(study)]
    return warnings + background_warnings(study)


def _exclusions(study: Study) -> Iterator[str]:
    by_reason = defaultdict(list)
    person = words_of(study).person
    # Naming them would tell how each answered a background question.
    if ineligible := study.participants.filter(ineligible=True).count():
        yield f"Screened out by a background question: {count(ineligible, person)}."
    excluded = study.participants.excluded_from_reports().filter(ineligible=False)
    for name, reason in excluded.values_list("pseudonym", "exclusion_reason"):
        by_reason[reason or "No reason was recorded"].append(name)
    for reason, names in by_reason.items():
        yield f"Excluded: {count(len(names), person)} ({some_of(names, 10)}). Reason: {reason}"


def _withdrawn_texts(study: Study) -> Iterator[str]:
    given = "Answers given" if study.uses_scales else "Judgments made"
    withdrawn = paired_texts(study).exclude(withdrawal_reason="").exclude(status=APPROVED)
    for text in withdrawn.select_related("claim").order_by("pk"):
        yield (
            f"Text {text.key} of claim {text.claim.key} was withdrawn. {given} before "
            f"that still count. Reason: {text.withdrawal_reason}"
        )


def _missing_pairs(study: Study) -> Iterator[str]:
    pairs = design_pairs(study)
    if dropped := pairs.exclude(Exists(Assignment.objects.filter(pair=OuterRef("pk")))).count():
        yield (
            f"{dropped} of {pairs.count()} pairs were never shown, because a researcher "
            "rejected one of their texts. The results hold for the approved texts only."
        )
    if skipped := skipped_pairs(study).count():
        yield (
            f"Pairs skipped as distressing: {skipped:,}. They have no judgment, so the most "
            "upsetting texts may be judged less often than others."
        )


def _missing_annotators(study: Study) -> Iterator[str]:
    people = study.participants.filter(ineligible=False)
    if study.is_pool:
        # A place that nobody took is not an annotator.
        people = people.exclude(consented_at=None)
        if vacant := vacant_places(study).count():
            yield f"Nobody has taken {count(vacant, 'place')}, whose pairs are unjudged."
    of_all = f"of {people.count()} annotators"
    if withdrawn := people.exclude(withdrawn_at=None).count():
        yield (
            f"{withdrawn} {of_all} withdrew, and their judgments were deleted. Pairs that only "
            "they had are missing from the design, unless passed on."
        )
    if study.is_paid:
        yield from _paid_shares(study, people)
        return
    if people.counted().filter(redone=True).exists() and (again := judged_again(study)):
        yield Caution(
            f"Pairs judged by more annotators than planned: {again:,}. They were passed on from "
            "someone whose own judgments count too, so they weigh more."
        )
    if left := people.filter(cut_short=True, withdrawn_at=None).count():
        yield f"{left} {of_all} did not finish, and their other pairs were passed on."
    queued = Exists(Assignment.objects.filter(participant=OuterRef("pk"), done=False))
    if waiting := people.filter(queued, withdrawn_at=None, screened_out_at=None).count():
        yield Caution(f"{waiting} {of_all} have not finished their pairs.")


def _paid_shares(study: Study, people: ParticipantQuerySet) -> Iterator[str]:
    """In a paid crowd a newcomer gets a whole share, and whoever left it keeps what they did."""
    theirs = Assignment.objects.filter(participant=OuterRef("pk"))
    unfinished = Q(cut_short=True) | Exists(theirs.filter(done=False))
    if partial := people.counted().filter(unfinished, Exists(theirs.counted())).count():
        yield (
            f"{partial:,} of {people.count():,} annotators have judged only part of their share. "
            "Those judgments count."
        )
    if again := judged_again(study):
        yield (
            f"Pairs judged by more annotators than planned: {again:,}. Each newcomer got a whole "
            "share, even one that someone else had begun. All these judgments count, so such "
            "pairs weigh more."
        )
    shares = shares_of(study)
    if left := sum(share.state != ShareState.FINISHED for share in shares):
        yield Caution(
            f"Unfinished shares: {left:,} of {len(shares):,}. So some pairs "
            "have fewer judgments than planned, or none."
        )


def _adaptation(study: Study) -> Iterator[str]:
    if study.allocation != Study.Allocation.ADAPTIVE:
        return
    judged = Assignment.objects.counted().filter(participant__study=study)
    if stand_ins := judged.filter(provisional=True).count():
        chosen = judged.filter(pair__pair_type=Pair.Type.ADAPTIVE).count()
        yield (
            f"{chosen:,} of {judged.count():,} judged pairs were chosen adaptively. For "
            f"{stand_ins:,} more no refit had a pair ready, so balanced ones stood in."
        )
