"""When an adaptive study is refitted, and what the refit says of its leaders."""

import logging
from dataclasses import asdict, dataclass
from typing import Any

from annotation.allocation import pilot_texts
from annotation.models import Assignment, Pair, Study, Task
from annotation.outages.causes import outage_of
from annotation.reports.study_report import judgment_frame
from annotation.studies.life_cycle import paired_texts
from annotation.studies.version import data_version, digest
from annotation.worker import tasks

# The basis of a closed study that has had its last refit.
FINAL = "final"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Leaders:
    verdicts: list[dict[str, Any]]
    problem: str
    # Whether the verdicts rest on all the data that there is now.
    current: bool
    adaptive_pairs: int

    @property
    def settled(self) -> bool:
        return self.current and bool(self.verdicts) and all(v["settled"] for v in self.verdicts)


def leaders(study: Study) -> Leaders:
    """As the last refit found them. No sweep watches a closed study, so this asks for its next."""
    chosen = Assignment.objects.filter(pair__study=study, pair__pair_type=Pair.Type.ADAPTIVE)
    found = Leaders(
        study.refit.get("verdicts", []),
        study.refit.get("problem", ""),
        current=study.refit.get("basis") == data_version(study),
        adaptive_pairs=chosen.counted().count(),
    )
    if study.status == Study.Status.CLOSED and (found.problem or not found.current):
        tasks.request(Task.REFIT, study.pk)
    return found


def request_due_refits() -> None:
    """The worker's sweep finds new answers, so that no judging request has to tell of them."""
    adaptive = Study.objects.filter(allocation=Study.Allocation.ADAPTIVE).exclude(opened_at=None)
    for study in adaptive.exclude(status=Study.Status.CLOSED, refit_basis=FINAL).defer("refit"):
        if study.refit_basis != _basis(study, data_version(study)):
            tasks.request(Task.REFIT, study.pk)


def refit_if_needed(lease: tasks.TaskLease) -> None:
    study = Study.objects.get(pk=lease.task.subject)
    version = data_version(study)
    basis, found = _basis(study, version), study.refit
    needs_pairs = study.status == Study.Status.OPEN and basis != study.refit_basis
    if needs_pairs or found.get("basis") != version or "problem" in found:
        try:
            found = {"verdicts": refit(study)}
        except Exception as error:
            if outage_of(error):
                raise
            # Kept with its basis, or every sweep would try again.
            logger.exception("Could not refit the study %s", study.slug)
            found = {"problem": f"The last refit failed ({type(error).__name__}); see the log."}
    with lease.fenced():
        Study.objects.filter(pk=study.pk).update(
            refit_basis=basis, refit=found | {"basis": version}
        )


def refit(study: Study) -> list[dict[str, Any]]:
    """Choose the next pairs. Returns a verdict on the leader of each claim and KPI."""
    from analysis.design.adaptive.evidence import Text, weigh_evidence
    from analysis.design.adaptive.verdict import leader_verdict
    from annotation.adaptive.swapping import swap_in_better_pairs

    offered = _offered(study)
    if not offered:
        return []
    kpis = dict(study.questions.values_list("kpi__slug", "kpi__name"))
    texts = {pk: Text(*labels) for pk, *labels in offered}
    evidence = weigh_evidence(texts.values(), judgment_frame(study), list(kpis))
    if study.status == Study.Status.OPEN:
        swap_in_better_pairs(study, evidence, texts)
    return [
        asdict(leader_verdict(evidence, claim, slug, study.seed, annotators=study.annotator_count))
        | {"kpi_name": name}
        for claim in dict.fromkeys(text.claim for text in texts.values())
        for slug, name in kpis.items()
    ]


def _offered(study: Study) -> list[tuple[Any, ...]]:
    """Texts enter a study through its design or through added pairs, never through a refit."""
    texts = pilot_texts().filter(pk__in=paired_texts(study)).order_by("claim_id", "pk")
    return list(texts.values_list("pk", "claim__key", "key", "technique__key", "style__key"))


def _basis(study: Study, version: str) -> str:
    """With the status, since pairs are chosen only while a study is open."""
    return FINAL if study.status == Study.Status.CLOSED else digest(study.status, version)
