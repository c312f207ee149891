"""Which settings go with pairs, and which with scales."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotation.models.studies.study import Study

OF_PAIRS = [
    "conditions",
    "ties",
    "pairs_per_claim",
    "allocation",
    "judges_per_pair",
    "anchor_pairs",
    "adaptive_aim",
    "best_few",
    "fixed_percent",
    "practice_pairs",
    "repeat_pairs",
    "check_text",
]
OF_EXPERIMENTS = ["asks_before", "planned_effect", "planned_sd"]
OF_RATINGS = ["ratings_per_text"]


def foreign_fields(study: "Study") -> list[str]:
    """Those that belong to other kinds of study."""
    if study.is_experiment:
        return OF_PAIRS + OF_RATINGS
    if study.is_rating_study:
        return [*OF_PAIRS, *OF_EXPERIMENTS, "claims_per_annotator"]
    return OF_EXPERIMENTS + OF_RATINGS


def faults_of_kind(study: "Study") -> dict[str, str]:
    stored = type(study)._base_manager.filter(pk=study.pk).first() if study.pk else None
    if stored and stored.uses_scales != study.uses_scales:
        return {
            "compares": f"“{stored.name}” is {stored.kind_in_words}, and cannot become "
            f"{study.kind_in_words}. Start a new study for that question."
        }
    if study.kind == study.Kind.IMPORTED:
        return {}
    experiment, ratings = study.kind == study.Kind.EXPERIMENT, study.kind == study.Kind.RATINGS
    if (experiment, ratings) != (study.is_experiment, study.is_rating_study):
        return {"compares": f"This is not the question of a study of the kind “{study.kind}”."}
    refusal = f"This does not apply to {study.kind_in_words}. Leave it out."
    faults = dict.fromkeys(_set_among(study, foreign_fields(study)), refusal)
    if ratings and not study.ratings_per_text:
        faults["ratings_per_text"] = "Say how many annotators rate each text."
    elif ratings and (study.ratings_per_text or 0) > (study.annotator_count or 0) > 0:
        faults["ratings_per_text"] = (
            f"Each text is to be rated by {study.ratings_per_text:,} people, and the study has "
            f"only {study.annotator_count:,}. Add annotators, or ask for fewer ratings."
        )
    return faults


def clear_foreign_fields(study: "Study") -> None:
    """For a draft whose question changes."""
    for name in foreign_fields(study):
        setattr(study, name, _default(study, name))


def _set_among(study: "Study", names: Sequence[str]) -> list[str]:
    return [name for name in names if getattr(study, name) != _default(study, name)]


def _default(study: "Study", name: str) -> object:
    return next(field for field in study._meta.fields if field.name == name).get_default()
