"""The studies and annotators that a topic's evidence can come from."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

from django.db.models import Count, Exists, OuterRef, Subquery

from annotation.models import Assignment, Participant, Question, Study, Topic
from annotation.studies.version import data_version

# With more answered pairs than this in the topic, no request fits its rankings.
RANKED_AT_ONCE = 10_000


class Annotator(NamedTuple):
    pk: int
    study_id: int
    pseudonym: str
    full_pseudonym: str
    imported: bool
    simulated: bool
    excluded: bool
    consented_at: datetime | None
    withdrawn_at: datetime | None
    answered: int


@dataclass(frozen=True)
class EvidenceSources:
    annotators: tuple[Annotator, ...]
    # The question that was asked, by study and KPI.
    questions: dict[tuple[int, int], str]
    # No person's judgment counts in this topic, and simulated ones stand in.
    simulated: bool
    # Changes with anything that changes a ranking. It reads no judgment, so it is quick.
    version: str

    @classmethod
    def of(cls, topic: Topic) -> Self:
        studies = topic.studies.exclude(compares__in=Study.ON_SCALES).in_bulk()
        # First, so that no later change is taken for part of it. Drafts have no answers.
        unopened = (Study.Status.BUILDING, Study.Status.DRAFT)
        version = data_version(*(each for each in studies.values() if each.status not in unopened))
        done = Assignment.objects.filter(participant=OuterRef("pk"), done__in=[True])
        answered = done.values("participant").annotate(total=Count("*")).values("total")
        people = Participant.objects.filter(study__in=studies).annotate(answered=Subquery(answered))
        annotators = []
        for person in people:
            person.study = study = studies[person.study_id]
            if not (person.answered or person.withdrawn_at):
                continue
            annotators.append(
                Annotator(
                    pk=person.pk,
                    study_id=study.pk,
                    pseudonym=person.pseudonym,
                    full_pseudonym=person.full_pseudonym,
                    imported=study.kind == Study.Kind.IMPORTED,
                    simulated=study.simulated,
                    excluded=not person.counts,
                    consented_at=person.consented_at,
                    withdrawn_at=person.withdrawn_at,
                    answered=person.answered or 0,
                )
            )
        asked = Question.objects.filter(study__in=studies).order_by("study_id", "kpi_id")
        questions = {(each.study_id, each.kpi_id): " ".join(each.wording.split()) for each in asked}
        simulated = any(each.simulated for each in annotators) and not _people_have_judged(topic)
        return cls(tuple(annotators), questions, simulated, version)

    @property
    def answered(self) -> int:
        return sum(annotator.answered for annotator in self.annotators)


def _people_have_judged(topic: Topic) -> bool:
    judged = Assignment.objects.counted().filter(participant=OuterRef("pk"))
    people = Participant.objects.filter(study__topic=topic, study__simulated=False)
    return people.filter(Exists(judged)).exists()
