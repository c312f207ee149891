"""What a researcher should know of a saved experiment or rating study."""

from analysis.ratings.shares import weakness
from annotation.models import Study
from annotation.studies.life_cycle.scale_rules import Uncorrected, kept_stimuli, uncorrected_claims
from annotation.studies.scales.power import power_of


def size_warning(study: Study) -> str:
    """Empty if it is large enough."""
    if study.is_experiment:
        return power_of(study).warning
    texts = kept_stimuli(study).count()
    return weakness(texts, study.annotator_count, study.ratings_per_text or 1)


def draft_warnings(study: Study) -> list[str]:
    uncorrected = uncorrected_claims(study) if study.is_experiment else []
    found = [size_warning(study), str(Uncorrected(uncorrected)) if uncorrected else ""]
    return list(filter(None, found))
