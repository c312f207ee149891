"""What a study's page offers to do, by the state of the study."""

from dataclasses import replace
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from annotation.admin.actions import Action, Actions
from annotation.models import Study
from annotation.studies import invites
from annotation.studies.life_cycle import is_deletable

CHANGE = "annotation.change_study"
Status = Study.Status


def study_actions(study: Study, user: Any, drafted: dict[str, int], judged: bool) -> Actions:
    """`drafted` counts the texts written for it, by status."""
    if study.status == Status.BUILDING:
        steps, beside, more = [], [], []
    elif study.status == Status.DRAFT:
        steps, beside, more = _of_draft(study, drafted)
    else:
        steps, beside, more = _of_opened(study, judged)
    if study.status != Status.BUILDING and study.kind != Study.Kind.IMPORTED:
        preview = Action("Preview as an annotator", invites.preview_path(study), new_tab=True)
        (beside if study.status == Status.DRAFT else more).insert(0, preview)
        if not drafted.get("pending"):
            more.append(_to(study, "Copy the study", "copy", "annotation.add_study"))
    if is_deletable(study):
        more.append(_to(study, "Delete", "delete", "annotation.delete_study"))
    return Actions.allowed(user, steps, beside, more)


_Groups = tuple[list[Action], list[Action], list[Action]]


def _of_draft(study: Study, drafted: dict[str, int]) -> _Groups:
    review = _to(study, "Review texts", "review", "annotation.change_counternarrative")
    step = review if drafted.get("pending") else _to(study, "Open the study", "open", CHANGE)
    more = [review] if drafted and step is not review else []
    more.append(_to(study, "Edit the design", "design", CHANGE))
    more.append(_to(study, "Check the allocation", "allocation"))
    if not study.is_pool:
        more.append(_to(study, "Invite earlier annotators", "invite", CHANGE))
    return [step], [], more


def _of_opened(study: Study, judged: bool) -> _Groups:
    report, dashboard = _to(study, "Report", "report"), _to(study, "Dashboard", "dashboard")
    steps, beside = ([report], [dashboard]) if judged else ([dashboard], [report])
    more = []
    if judged:
        query = urlencode({"topic": study.topic.slug, "study": study.pk})
        launch = f"{reverse('admin:run_launch', args=['calibration'])}?{query}"
        more.append(Action("Calibrate a panel", launch, ["agents.add_run"]))
    if not study.opened_at or study.simulated:
        return steps, beside, more
    more.append(_to(study, "Settings", "settings", CHANGE))
    if study.kind == Study.Kind.PILOT:
        more.append(_to(study, "Add pairs", "add_pairs", CHANGE))
    # With nothing seen, a study that has gone back to draft meanwhile asks first.
    reopen = replace(_to(study, "Open again", "open", CHANGE), post=True, field="seen")
    if study.status == Status.OPEN:
        more.append(replace(_to(study, "Pause", "pause", CHANGE), post=True))
    elif study.status == Status.PAUSED:
        steps, beside = [reopen], [report, dashboard]
    else:
        more.append(reopen)
    if study.status != Status.CLOSED:
        more.append(replace(_to(study, "Close the study", "close", CHANGE), post=True, field="ask"))
    if not judged:
        more.append(_to(study, "Back to draft", "to_draft", CHANGE))
    return steps, beside, more


def _to(study: Study, label: str, page: str, *permissions: str) -> Action:
    return Action(label, reverse(f"admin:study_{page}", args=[study.pk]), permissions)
