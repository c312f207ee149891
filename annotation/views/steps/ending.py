"""The last page: for whoever has finished or left, and while the study is not open."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse

from annotation.background import has_screening
from annotation.judging import flow
from annotation.judging.answers import last_answered
from annotation.judging.codes import earned, hand_out
from annotation.judging.scales.leaving import stop
from annotation.models import Study
from annotation.views.steps.step import Sample, Step, Visit


class Ending(Step):
    def is_due(self, visit: Visit) -> bool:
        return bool(_ending(visit))

    def show(self, visit: Visit) -> HttpResponse:
        name, participant, study = _ending(visit), visit.participant, visit.study
        context: dict[str, Any] = {"note": visit.note, "ineligible": participant.ineligible}
        if name == "withdrawn":
            context["code"] = earned(participant)
        elif name == "screened_out":
            context["code"] = hand_out(participant, earned(participant))
        elif name == "finished":
            may_undo = visit.is_open and not participant.ended and not study.uses_scales
            context["can_undo"] = may_undo and last_answered(participant)
            context["code"] = hand_out(participant, study.completion_code)
        elif study.uses_scales and name == "closed" and study.status == Study.Status.CLOSED:
            # This page has the debrief, and the study may open again.
            stop(participant)
        if participant.consented_at or participant.withdrawn_at:
            context |= {"consented": True, "claims": flow.corrected_claims(participant)}
        return visit.screen.show(name, is_over=name == "finished" or participant.ended, **context)

    def preview(self, study: Study) -> Iterator[Sample]:
        corrected = study.claims.exclude(correction="")
        told = {"consented": True, "is_over": True, "claims": corrected}

        def sample(title: str, name: str, **context: Any) -> Sample:
            return Sample(
                title, lambda screen: screen.show(name, **context), on_the_way=name == "finished"
            )

        # A preview may be passed on, so it does not give the codes away.
        code = "PREVIEW" if study.completion_code else ""
        yield sample("The last page, with the debrief", "finished", code=code, **told)
        told["code"] = "PREVIEW" if study.screen_out_code else ""
        # The other pages repeat the debrief, and one claim shows how.
        told["claims"] = corrected[:1]
        if has_screening(study.background_questions):
            title = "Screened out by a background answer"
            yield sample(title, "screened_out", ineligible=True, **told)
        if study.screen_out_after:
            yield sample("Screened out for failed attention checks", "screened_out", **told)
        told["code"] = ""
        yield sample("Asking to leave", "withdraw", can_stop=study.uses_scales)
        if study.uses_scales:
            yield sample("After stopping", "stopped", **told)
        yield sample("After withdrawing", "withdrawn", **told)
        yield sample("After someone else has got their place", "replaced", **told)


def _ending(visit: Visit) -> str:
    """The name of their last page. Empty while they can go on."""
    participant, status = visit.participant, visit.study.status
    if participant.withdrawn_at:
        return "withdrawn"
    if participant.screened_out_at:
        return "screened_out"
    if participant.stopped_at:
        return "closed" if status == Study.Status.CLOSED else "stopped"
    if participant.cut_short:
        return "replaced"
    work_left = any(step.is_due(visit) for step in visit.steps if step.is_work)
    if participant.consented_at and not work_left:
        return "finished"
    # As when saving, a pause leaves what they have filled in on screen.
    if not visit.is_open and not (status == Study.Status.PAUSED and visit.drafted):
        return "closed"
    return ""
