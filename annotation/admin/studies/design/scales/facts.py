"""The design of an experiment or a rating study, for its page and for the page that opens it."""

from math import ceil
from typing import Any

from django.db.models import Count, Q

from annotation.allocation.scales.queues import expected_seconds, queue_length
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle.scale_rules import kept_stimuli, uncorrected_claims
from annotation.studies.scales.power import power_of


def design_facts(study: Study) -> dict[str, Any]:
    """For admin/pages/scale_design.html."""
    kept = ~Q(stimuli__text__status=CounterNarrative.Status.REJECTED)
    arms = study.arms.annotate(texts=Count("stimuli", filter=kept)).order_by("pk")
    facts = {
        "scales": study.asked_scales(),
        "arms": arms.prefetch_related("earlier_results"),
        "texts": kept_stimuli(study).count(),
    }
    if study.kind == Study.Kind.IMPORTED:
        return facts
    is_planning = study.is_experiment and study.status == Study.Status.DRAFT
    return facts | {
        "pages": queue_length(study),
        "minutes": ceil(expected_seconds(study) / 60),
        "power": power_of(study) if study.is_experiment else None,
        "uncorrected": uncorrected_claims(study) if is_planning else [],
    }
