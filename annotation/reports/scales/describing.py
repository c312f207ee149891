"""The design of such a study, and what its report's reader must know about how it went."""

from collections.abc import Iterator

from analysis.conventions import CONTROL
from analysis.document import Caution
from analysis.phrases import count
from analysis.presentation.scale_methods import ScaleDesign
from annotation.models import TAKING_PART, Item, Study, work_left
from annotation.models.judgments import PASSED_OVER

STOPPING_WARNING = (
    "This experiment has not closed. Stopping when the result looks good inflates it, so close it "
    "at the planned {planned:,} participants, whatever it shows. So far {finished:,} have finished."
)
STOPPED_EARLY = (
    "This experiment closed with {finished:,} of the planned {planned:,} participants. If it was "
    "stopped because the result looked good, the effects are inflated."
)
OVERRAN = (
    "More people have finished than were planned: {counted:,} against {planned:,}. If recruiting "
    "went on until the result looked good, the effects are inflated."
)


def scale_design(study: Study) -> ScaleDesign:
    arms = study.arms.exclude(name=CONTROL).values_list("name", flat=True)
    return ScaleDesign(
        arms=tuple(arms) if study.is_experiment else None,
        claims=study.claims.count(),
        texts=study.stimuli.count(),
        scales=tuple((one.name, one.wording, one.in_words()) for one in study.scales.all()),
        asks_before=study.asks_before,
        ratings_per_text=study.ratings_per_text,
        assigned=study.allotments.count(),
    )


def scale_warnings(study: Study) -> Iterator[str]:
    """Of a study that has opened. An experiment's drop-outs are in its section on attrition."""
    assigned = study.participants.exclude(allotment=None)
    staying = assigned.filter(withdrawn_at=None)
    if study.is_experiment:
        finishers = staying.filter(cut_short=False).exclude(work_left(study))
        yield from _stopping(study, finishers.count())
        # On Prolific, the number is set there, so no change to the study shows that it was raised.
        if (counted := finishers.counted().count()) > study.annotator_count:
            yield Caution(OVERRAN.format(counted=counted, planned=study.annotator_count))
        return
    if withdrawn := assigned.count() - staying.count():
        yield f"{count(withdrawn, 'annotator')} withdrew, and their ratings were deleted."
    pages = Item.objects.filter(participant__study=study).exclude(PASSED_OVER)
    if skipped := pages.filter(skipped=True).count():
        yield (
            f"Texts skipped as distressing: {skipped:,}. They have no rating, so the most "
            "upsetting texts may be rated less often than others."
        )
    if waiting := study.participants.filter(TAKING_PART, work_left(study)).count():
        yield Caution(
            f"Places whose ratings are not all in: {waiting:,}. So some texts have fewer ratings "
            "than planned."
        )


def _stopping(study: Study, finished: int) -> Iterator[str]:
    counts = {"finished": finished, "planned": study.annotator_count}
    if study.status != Study.Status.CLOSED:
        yield Caution(STOPPING_WARNING.format(**counts))
    elif study.allotments.count() < study.annotator_count:
        yield Caution(STOPPED_EARLY.format(**counts))
