"""What experiments measured of single replies, from their reports."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

import agents
from annotation.models import Claim, CounterNarrative, Response, Study, Task, Topic
from annotation.reports.kept_files.values import Computed
from annotation.reports.store import Store
from annotation.reports.study_report import study_report
from annotation.reports.version import source_version, version_of
from annotation.studies.life_cycle import is_rehearsal
from annotation.studies.version import digest
from annotation.tables.text import tidy

HUMAN, SIMULATED, REHEARSAL = "human", "simulated", "rehearsal"
TABLE = "text_effects"
# On a scale of at most so many points, a tenth of one is too coarse.
SHORT_SCALE = 20


class Measured(NamedTuple):
    """A text's shrunk effect on an experiment's first measure, in points against the control."""

    claim_id: int
    # Two studies may each have a copy of one simulated text, so its wording names it.
    wording: str
    effect: float
    low: float | None
    high: float | None
    n: int
    measure: str
    measure_name: str
    study_id: int
    study: str
    study_name: str
    evidence: str
    # People can still take part, so the figures can change.
    is_open: bool
    digits: int

    @property
    def figures(self) -> list[str]:
        """The effect, and the ends of its interval where it has one."""
        known = (each for each in (self.effect, self.low, self.high) if each is not None)
        return [f"{each:+z.{self.digits}f}" for each in known]


class Effects:
    def __init__(self, found: Iterable[Measured]) -> None:
        self._by_text: dict[tuple[int, str], list[Measured]] = {}
        for one in sorted(found, key=lambda one: (one.evidence != HUMAN, one.is_open, -one.n)):
            self._by_text.setdefault((one.claim_id, one.wording), []).append(one)

    def of(self, text: CounterNarrative) -> list[Measured]:
        """The weightiest first. Where people have been measured, dry runs are left out."""
        found = self._by_text.get((text.claim_id, tidy(text.text)), [])
        return [one for one in found if one.evidence == HUMAN] or found


def answered_experiments(topic: Topic, claim: Claim | None = None) -> QuerySet[Study]:
    responses = Response.objects.filter(participant__study=OuterRef("pk"))
    responses = responses.exclude(after=None).filter(text__text__gt="")
    responses = responses.filter(claim=claim) if claim else responses
    return topic.studies.filter(Exists(responses), compares=Study.Compares.BELIEF)


def effects_in(topic: Topic) -> Effects:
    """Computed here, where no report is stored."""
    return Effects(one for study in answered_experiments(topic) for one in _measured(study.pk))


def ask_effects(claim: Claim, since: float) -> tuple[Effects, list[Task]]:
    """For a page: those that are known, and the worker's tasks for the rest."""
    found, waiting = list[Measured](), list[Task]()
    for study in answered_experiments(claim.topic, claim):
        asked = Computed(_measured, _version, (study.pk,), study.pk).ask(since)
        if isinstance(asked, Task):
            waiting.append(asked)
        else:
            found += asked
    return Effects(found), waiting


def _version(study_id: int) -> str:
    about = Study.objects.values_list("name", "status").get(pk=study_id)
    return digest(source_version(agents), version_of(study_id), about)


def _measured(study_id: int) -> list[Measured]:
    study, stored = Study.objects.get(pk=study_id), Store(study_id).load()
    if stored and stored.stamp.complete and stored.stamp.version == version_of(study_id):
        report = stored.report
    else:
        report = study_report(study, [TABLE])
    table = report.tables.get(TABLE)
    return [] if table is None else list(_rows(study, table.to_dict("records")))


def _rows(study: Study, rows: Iterable[dict[Any, Any]]) -> Iterator[Measured]:
    main = study.scales.earliest("pk")
    texts = CounterNarrative.objects.shown_in(study).worded()
    by_key = {(text.claim.key, text.key): text for text in texts.select_related("claim")}
    evidence = SIMULATED if study.simulated else REHEARSAL if is_rehearsal(study) else HUMAN
    for row in rows:
        text = by_key.get((row["claim"], row["text"]))
        if text and row["measure"] == main.slug and math.isfinite(row["shrunk"]):
            low, high = row["shrunk_low"], row["shrunk_high"]
            yield Measured(
                claim_id=text.claim_id,
                wording=tidy(text.text),
                effect=row["shrunk"],
                low=low if math.isfinite(low) else None,
                high=high if math.isfinite(high) else None,
                n=row["n"],
                measure=main.slug,
                measure_name=main.name,
                study_id=study.pk,
                study=study.slug,
                study_name=study.name,
                evidence=evidence,
                is_open=study.status != Study.Status.CLOSED,
                digits=1 if (main.highest or 0) - (main.lowest or 0) > SHORT_SCALE else 2,
            )
