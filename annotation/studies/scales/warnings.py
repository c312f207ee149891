"""What a researcher should know of a saved experiment or rating study."""

from analysis.phrases import listed
from analysis.ratings.shares import weakness
from annotation.models import Study
from annotation.studies.life_cycle.scale_rules import Uncorrected, kept_stimuli, uncorrected_claims
from annotation.studies.scales.power import power_of


def design_warnings(study: Study) -> dict[str, str]:
    """By what each is about."""
    if study.is_experiment:
        found = {"size": power_of(study).warning}
    else:
        texts = kept_stimuli(study).count()
        found = {"size": weakness(texts, study.annotator_count, study.ratings_per_text or 1)}
    if names := [f"“{scale}”" for scale in study.scales.filter(aim="")]:
        found["aim"] = (
            f"Nobody has said which end of {listed(names)} is good, so the report calls no result "
            "there good or bad. End its line with “| higher is better” or “| lower is better”."
        )
    return {about: warning for about, warning in found.items() if warning}


def draft_warnings(study: Study) -> list[str]:
    """With what still keeps an experiment from opening."""
    uncorrected = uncorrected_claims(study) if study.is_experiment else []
    return [*design_warnings(study).values(), *[str(Uncorrected(uncorrected))] * bool(uncorrected)]
