"""The sections that a report can have. A new one needs a line here, and nothing else."""

from importlib import import_module

from analysis.sections.data import BELIEF, RATINGS
from analysis.sections.spec import SectionSpec

# Each module has a `SECTION`. These suit every kind of study.
AUDIENCE_MODULES = (
    "analysis.sections.audiences.participants",
    "analysis.sections.audiences.audiences",
)
MODULES = (
    "analysis.sections.reliability.consistency",
    "analysis.sections.reliability.concordance",
    "analysis.sections.ranking.rankings",
    "analysis.sections.evaluation.validation",
    "analysis.sections.reliability.split_half",
    "analysis.sections.reliability.agreement",
    "analysis.sections.reliability.position",
    "analysis.sections.ranking.strengths",
    "analysis.sections.ranking.effects",
    "analysis.sections.ranking.prediction",
    "analysis.sections.ranking.influence",
    "analysis.sections.ranking.lasso",
    "analysis.sections.systems.leaderboard",
    "analysis.sections.systems.head_to_head",
)
EXPERIMENT_MODULES: tuple[str, ...] = (
    "analysis.sections.experiments.condition_effects",
    "analysis.sections.experiments.text_effects",
    "analysis.sections.experiments.attrition",
    "analysis.sections.experiments.balance",
    "analysis.sections.experiments.earlier_results",
)
RATING_MODULES: tuple[str, ...] = (
    "analysis.sections.ratings.ratings",
    "analysis.sections.ratings.texts",
    "analysis.sections.ratings.agreement",
    "analysis.sections.ratings.annotators",
)


def section_specs(compares: str = "") -> dict[str, SectionSpec]:
    """Those for a study's question, by key, in the order of computing: the slow ones last."""
    modules = {BELIEF: EXPERIMENT_MODULES, RATINGS: RATING_MODULES}.get(compares, MODULES)
    specs = [import_module(module).SECTION for module in (*modules, *AUDIENCE_MODULES)]
    return {spec.key: spec for spec in sorted(specs, key=lambda spec: spec.slow)}


def every_spec() -> list[SectionSpec]:
    return [spec for asked in ("", BELIEF, RATINGS) for spec in section_specs(asked).values()]


def in_document_order(compares: str = "") -> list[SectionSpec]:
    return sorted(section_specs(compares).values(), key=lambda spec: spec.order)
