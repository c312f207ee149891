"""The questions that a study can start from. Another one is an entry in `QUESTIONS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from django.db.models import Count
from django.urls import reverse

from annotation.admin.actions import Action
from annotation.admin.studies.design.drawn_forms import (
    RepliesForm,
    SystemsForm,
    TechniquesForm,
)
from annotation.admin.studies.design.forms import QuestionForm
from annotation.admin.studies.design.scales.experiment_form import ExperimentForm
from annotation.admin.studies.design.scales.forms import RatingForm
from annotation.allocation import pilot_texts
from annotation.allocation.systems.lineup import system_texts, systems_by_claim
from annotation.models import Study, Topic
from annotation.studies.scales.drafting import EXPERIMENT_STEM, RATINGS_STEM


@dataclass(frozen=True)
class Material:
    """What a topic's approved texts allow."""

    has_pairs: bool
    has_labels: bool
    has_systems: bool
    # Each system has one text for a claim, as in a sheet with a column for each.
    is_lineup: bool

    @classmethod
    def of(cls, topic: Topic) -> "Material":
        texts = pilot_texts().filter(claim__topic=topic)
        labels = texts.aggregate(Count("technique", distinct=True), Count("style", distinct=True))
        sizes = list(map(len, systems_by_claim(topic).values()))
        return cls(
            has_pairs=texts.values("claim").annotate(n=Count("pk")).filter(n__gt=1).exists(),
            has_labels=max(labels.values()) > 1,
            has_systems=max(sizes, default=0) > 1,
            is_lineup=sum(sizes) == system_texts().filter(claim__topic=topic).count(),
        )


@dataclass(frozen=True)
class ResearchQuestion:
    compares: Study.Compares
    about: str
    form: type[QuestionForm]
    # Its studies are named by this and a number.
    stem: str
    works: Callable[[Material], bool]
    # Why it does not work yet.
    needs: str
    # Of those that work, the highest is suggested.
    fit: Callable[[Material], int]

    def unused_name(self, topic: Topic) -> str:
        taken = set(topic.studies.values_list("name", flat=True))
        earlier = topic.studies.filter(kind=self.form.kind, compares__in=(self.compares, ""))
        names = (f"{self.stem} {number}" for number in count(earlier.count() + 1))
        return next(name for name in names if name not in taken)

    def has_named(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{self.stem} \d+", name))


QUESTIONS = {
    question.compares.value: question
    for question in [
        ResearchQuestion(
            Study.Compares.REPLIES,
            "Ranks the replies to each claim.",
            RepliesForm,
            stem="Replies",
            works=lambda has: has.has_pairs,
            needs="It needs a claim with two approved replies.",
            fit=lambda has: 0,
        ),
        ResearchQuestion(
            Study.Compares.TECHNIQUES,
            "Finds the best ways to write a reply, across claims. Refinement can start from them.",
            TechniquesForm,
            stem="Pilot",
            works=lambda has: has.has_pairs and has.has_labels,
            needs="It needs approved replies of at least two techniques, or two styles.",
            fit=lambda has: 2,
        ),
        ResearchQuestion(
            Study.Compares.SYSTEMS,
            "Gives a leaderboard of whoever wrote the replies, such as experts and two models.",
            SystemsForm,
            stem="Systems",
            works=lambda has: has.has_systems,
            needs="It needs approved replies to one claim from two systems, each named as its "
            "text's condition.",
            fit=lambda has: 3 if has.is_lineup else 1,
        ),
        ResearchQuestion(
            Study.Compares.BELIEF,
            "A randomised experiment: people rate a claim after reading it with a reply, or alone.",
            ExperimentForm,
            stem=EXPERIMENT_STEM,
            works=lambda has: True,
            needs="",
            fit=lambda has: -1,
        ),
        ResearchQuestion(
            Study.Compares.RATINGS,
            "Scores single replies on labelled scales. It suits a rubric, or one reply a claim.",
            RatingForm,
            stem=RATINGS_STEM,
            works=lambda has: True,
            needs="",
            fit=lambda has: -1 if has.has_pairs else 1,
        ),
    ]
}


@dataclass(frozen=True)
class Choice:
    question: ResearchQuestion
    works: bool
    suggested: bool


def question_of(study: Study, material: Material) -> ResearchQuestion:
    """The one that a draft asks, or else that suits the texts best."""
    possible = [one for one in QUESTIONS.values() if not study.pk or one.form.kind == study.kind]
    return max(
        possible,
        key=lambda one: (one.compares == study.compares, one.works(material) * one.fit(material)),
    )


def questions_for(study: Study) -> dict[str, ResearchQuestion]:
    """A saved study stays on pairs, or on scales."""
    return {
        name: one
        for name, one in QUESTIONS.items()
        if not study.pk or (name in Study.ON_SCALES) == study.uses_scales
    }


def choices(study: Study, material: Material) -> list[Choice]:
    best = question_of(Study(), material)
    return [
        Choice(one, one.works(material), one is best and one.works(material))
        for one in questions_for(study).values()
    ]


def ways_out(topic: Topic) -> list[Action]:
    """To texts that a question needs."""
    upload = f"{reverse('admin:import_texts')}?topic={topic.slug}"
    listed = reverse("admin:annotation_counternarrative_changelist")
    return [
        Action("Import texts", upload, ["annotation.add_counternarrative"]),
        Action(
            "Label the texts that you have",
            f"{listed}?claim__topic__id__exact={topic.pk}",
            ["annotation.change_counternarrative"],
        ),
    ]
