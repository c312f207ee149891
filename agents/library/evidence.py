"""Each claim's evidence, kept in memory until the data change."""

from django.core.cache import cache

import agents
from agents.library.rankings import Evidence
from agents.library.sources import EvidenceSources
from annotation.models import Claim, Task
from annotation.reports.kept_files.values import Computed
from annotation.reports.version import source_version
from annotation.studies.version import digest
from annotation.worker import tasks

KEPT_SECONDS = 24 * 3600


def kept_evidence(claim: Claim, sources: EvidenceSources) -> Evidence | None:
    return cache.get(_key(claim, sources))


def evidence_of(claim: Claim, sources: EvidenceSources) -> Evidence:
    from agents.library.fitting import fit_evidence

    if (evidence := kept_evidence(claim, sources)) is None:
        evidence = fit_evidence(claim, sources)
        cache.set(_key(claim, sources), evidence, KEPT_SECONDS)
    return evidence


def ask_evidence(claim: Claim, sources: EvidenceSources, since: float) -> Evidence | Task:
    """For a page. The worker fits it, if one runs."""
    if not tasks.can_hand_over():
        return evidence_of(claim, sources)
    return Computed(_evidence, _version, (claim.pk,)).ask(since)


def _evidence(claim_id: int) -> Evidence:
    claim = Claim.objects.get(pk=claim_id)
    return evidence_of(claim, EvidenceSources.of(claim.topic))


def _version(claim_id: int) -> str:
    topic = Claim.objects.get(pk=claim_id).topic
    return digest(source_version(agents), EvidenceSources.of(topic))


def _key(claim: Claim, sources: EvidenceSources) -> str:
    """Of all the sources, which were read a moment after their data version."""
    return f"library/{claim.pk}/{digest(sources)}"
