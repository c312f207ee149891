"""Who has finished, and the code with which an annotator claims payment."""

from annotation.models import Participant, work_left


def hand_out(participant: Participant, code: str) -> str:
    """At the end of their part. It is noted, since a study's codes and queues can change."""
    finished = participant.has_finished or not participant.screened_out_at
    shown = code or participant.shown_code
    if (finished, shown) != (participant.has_finished, participant.shown_code):
        theirs = Participant.objects.filter(pk=participant.pk)
        theirs.update(has_finished=finished, shown_code=shown)
    return code


def is_finisher(participant: Participant) -> bool:
    """Nothing that happens later takes it away."""
    if participant.has_finished:
        return True
    left = participant.withdrawn_at or participant.screened_out_at or participant.cut_short
    if left or participant.stopped_at or participant.consented_at is None:
        return False
    return not Participant.objects.filter(work_left(participant.study), pk=participant.pk).exists()


def earned(participant: Participant) -> str:
    """The code that is theirs by now, if any."""
    study, code = participant.study, ""
    if participant.withdrawn_at:
        return participant.shown_code
    if is_finisher(participant):
        code = study.completion_code
    elif participant.screened_out_at:
        code = study.screen_out_code
    return code or participant.shown_code
