"""The sections that a report can have. A new one needs a line here, and nothing else."""

from importlib import import_module

from analysis.sections.spec import SectionSpec

# Each module has a `SECTION`.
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


def section_specs() -> dict[str, SectionSpec]:
    """By key, in the order of computing: as listed, but the slow ones last."""
    specs = [import_module(module).SECTION for module in MODULES]
    return {spec.key: spec for spec in sorted(specs, key=lambda spec: spec.slow)}


def in_document_order() -> list[SectionSpec]:
    return sorted(section_specs().values(), key=lambda spec: spec.order)
