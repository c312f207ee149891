"""The buttons that lead from a run, or from a stage of the pipeline, to the next piece of work."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from agents.models import Run
from agents.permissions import ADD_RUN, ADD_STUDY, VIEW_STUDY
from annotation.studies.scales.proposals import LABEL, made_from


@dataclass(frozen=True)
class NextStep:
    """A button on a run's page."""

    label: str
    url: str
    _: KW_ONLY
    # A sentence to show above the buttons.
    note: str = ""
    post: bool = False
    permissions: Sequence[str] = ()


def launch_url(kind: str, **query: Any) -> str:
    """The launch form. It takes `topic` (a slug), `parent` (a run's id) and its fields' values."""
    address = reverse("admin:run_launch", args=[kind])
    return f"{address}?{urlencode(query, doseq=True)}" if query else address


def button(label: str, url: str, *permissions: str) -> NextStep:
    return NextStep(label, url, permissions=permissions)


def launch_button(label: str, kind: str, *permissions: str, **query: Any) -> NextStep:
    return button(label, launch_url(kind, **query), ADD_RUN, *permissions)


def study_button(study_id: int, note: str = "") -> NextStep:
    url = reverse("admin:study", args=[study_id])
    return NextStep("Go to the study", url, note=note, permissions=[VIEW_STUDY])


def experiment_button(run: Run, source: str, note: str = "") -> NextStep:
    """It drafts the experiment that a run proposes, and from then on leads to it."""
    if study := made_from(run.topic, source).first():
        return button("Go to the experiment", reverse("admin:study", args=[study.pk]), VIEW_STUDY)
    url = reverse("admin:run_test_on_people", args=[run.pk])
    return NextStep(LABEL, url, note=note, post=True, permissions=[ADD_STUDY])


def admin_url(name: str, **query: Any) -> str:
    return f"{reverse(f'admin:{name}')}?{urlencode(query)}"
