"""Each claim's evidence, kept in memory until the data change."""

from django.core.cache import cache

from agents.library.rankings import Evidence
from agents.library.sources import EvidenceSources
from annotation.models import Claim
from annotation.studies.version import digest

KEPT_SECONDS = 24 * 3600


def kept_evidence(claim: Claim, sources: EvidenceSources) -> Evidence | None:
    return cache.get(_key(claim, sources))


def evidence_of(claim: Claim, sources: EvidenceSources) -> Evidence:
    from agents.library.fitting import fit_evidence

    if (evidence := kept_evidence(claim, sources)) is None:
        evidence = fit_evidence(claim, sources)
        cache.set(_key(claim, sources), evidence, KEPT_SECONDS)
    return evidence


def _key(claim: Claim, sources: EvidenceSources) -> str:
    """Of all the sources, which were read a moment after their data version."""
    return f"library/{claim.pk}/{digest(sources)}"
