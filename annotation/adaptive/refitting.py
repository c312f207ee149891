"""When an adaptive study is refitted, and what the refit says of its leaders."""

import logging
from dataclasses import asdict, dataclass
from typing import Any

from annotation.allocation import pilot_texts
from annotation.models import Assignment, Pair, Study
from annotation.reports.study_report import judgment_frame
from annotation.reports.version import digest
from annotation.studies.life_cycle import paired_texts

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
    chosen = Assignment.objects.filter(pair__study=study, pair__pair_type=Pair.Type.ADAPTIVE)
    return Leaders(
        study.refit.get("verdicts", []),
        study.refit.get("problem", ""),
        current=study.refit.get("basis") == _basis(study),
        adaptive_pairs=chosen.counted().count(),
    )


def refit_changed_studies() -> None:
    adaptive = Study.objects.filter(allocation=Study.Allocation.ADAPTIVE).exclude(opened_at=None)
    for study in adaptive:
        basis = _basis(study)
        row = Study.objects.filter(pk=study.pk)
        # Of several workers, the one that moves the basis on does the work.
        unclaimed = row.filter(refit_basis=study.refit_basis)
        if basis == study.refit_basis or not unclaimed.update(refit_basis=basis):
            continue
        try:
            found: dict[str, Any] = {"verdicts": refit(study)}
        except Exception as error:
            # One study's fault must not stop the others' refits.
            logger.exception("Could not refit the study %s", study.slug)
            found = {"problem": f"The last refit failed ({type(error).__name__}); see the log."}
        row.filter(refit_basis=basis).update(refit=found | {"basis": basis})


def release_claims() -> None:
    """At a worker's start: a refit that a crash cut short is due again."""
    Study.objects.exclude(refit_basis="").update(refit_basis="")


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
        asdict(leader_verdict(evidence, claim, slug, study.seed)) | {"kpi_name": name}
        for claim in dict.fromkeys(text.claim for text in texts.values())
        for slug, name in kpis.items()
    ]


def _offered(study: Study) -> list[tuple[Any, ...]]:
    """Texts enter a study through its design or through added pairs, never through a refit."""
    texts = pilot_texts().filter(pk__in=paired_texts(study)).order_by("claim_id", "pk")
    return list(texts.values_list("pk", "claim__key", "key", "technique__key", "style__key"))


def _basis(study: Study) -> str:
    """Cheap enough to read every few seconds. Any answer or undo moves an `active_at`."""
    people = study.participants.values_list("excluded", "withdrawn_at", "active_at")
    texts = pilot_texts().filter(claim__studies=study).values_list("pk", "technique", "style")
    return digest(study.status, list(people), list(texts))
