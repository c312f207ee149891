"""Import paths that a release offered, and where each is now. Users' scripts still use them.

This serves every package. It is here because a notebook may import `analysis` alone.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A module, a package with all its modules, `module:name`, or `module:*` for all its names.
MOVED = {
    "agents.pilot": "agents.kinds.pilot",
    "agents.runs.commands": "agents.management.base",
    "agents.runs.jobs:launch_url": "agents.runs.next_steps:launch_url",
    "analysis.adaptive": "analysis.design.adaptive",
    "analysis.adaptive.proposals:Pair": "analysis.design.adaptive.proposals:TextPair",
    "analysis.adaptive.share": "analysis.design.adaptive.fixed_share",
    "analysis.adaptive.verdict:Verdict": "analysis.design.adaptive.verdict:LeaderVerdict",
    "analysis.agreement": "analysis.reliability.agreement",
    "analysis.balanced_graphs": "analysis.design.balanced_graphs",
    "analysis.balanced_shares": "analysis.design.balanced_shares",
    "analysis.bradley_terry": "analysis.ranking.bradley_terry",
    "analysis.calibration": "analysis.evaluation.calibration",
    "analysis.calibration.verdict:Verdict": "analysis.evaluation.calibration.verdict:PanelVerdict",
    "analysis.cluster_settings": "analysis.posts.cluster_settings",
    "analysis.clustering": "analysis.posts.clustering",
    "analysis.comparisons": "analysis.ranking.comparisons",
    "analysis.concordance": "analysis.reliability.concordance",
    "analysis.confirmation": "analysis.evaluation.confirmation",
    "analysis.confirmation:benjamini_hochberg": (
        "analysis.inference.multiple_tests:benjamini_hochberg"
    ),
    "analysis.consistency": "analysis.reliability.consistency",
    "analysis.designs": "analysis.design.designs",
    "analysis.designs:UNCHANGED_PROMPT": "analysis.conventions:UNCHANGED_PROMPT",
    "analysis.differences": "analysis.inference.differences",
    "analysis.effects": "analysis.ranking.effects",
    "analysis.exposure": "analysis.evaluation.exposure",
    "analysis.extent": "analysis.sections.extent",
    "analysis.fidelity": "analysis.evaluation.fidelity",
    "analysis.figure_sources": "analysis.rendering.figure_sources",
    "analysis.figures": "analysis.rendering.figures",
    "analysis.gap_pairs": "analysis.design.gap_pairs",
    "analysis.heat_map": "analysis.rendering.heat_map",
    "analysis.ranking.effects.model:MAX_SCALE": "analysis.ranking.effects.scales:MAX_SCALE",
    "analysis.ranking.effects.model:PRIOR_SCALES": "analysis.ranking.effects.scales:PRIOR_SCALES",
    "analysis.influence": "analysis.ranking.influence",
    "analysis.lasso": "analysis.ranking.lasso",
    "analysis.latex": "analysis.rendering.latex",
    "analysis.methods": "analysis.presentation.methods",
    "analysis.planning": "analysis.design.planning",
    "analysis.position": "analysis.reliability.position",
    "analysis.presentation.agreement": "analysis.sections.reliability.agreement",
    "analysis.presentation.concordance": "analysis.sections.reliability.concordance",
    "analysis.presentation.consistency": "analysis.sections.reliability.consistency",
    "analysis.presentation.effects": "analysis.sections.ranking.effects",
    "analysis.presentation.influence": "analysis.sections.ranking.influence",
    "analysis.presentation.lasso": "analysis.sections.ranking.lasso",
    "analysis.presentation.parts": "analysis.sections.parts",
    "analysis.presentation.parts:Field": "analysis.rendering.tabulating:KeyField",
    "analysis.presentation.parts:MAX_OPEN_ROWS": (
        "analysis.rendering.tabulating:MAX_OPEN_FRAME_ROWS"
    ),
    "analysis.presentation.parts:empty": "analysis.sections.parts:empty_section",
    "analysis.presentation.parts:interval": "analysis.sections.parts:low_and_high",
    "analysis.presentation.parts:table": "analysis.rendering.tabulating:frame_table",
    "analysis.presentation.parts:three_places": "analysis.phrases:three_places",
    "analysis.presentation.parts:whole": "analysis.phrases:whole_number",
    "analysis.presentation.parts:yes_no": "analysis.phrases:yes_no",
    "analysis.presentation.position": "analysis.sections.reliability.position",
    "analysis.presentation.rankings": "analysis.sections.ranking.rankings",
    "analysis.presentation.split_half": "analysis.sections.reliability.split_half",
    "analysis.presentation.strengths": "analysis.sections.ranking.strengths",
    "analysis.presentation.validation": "analysis.sections.evaluation.validation",
    "analysis.quality": "analysis.reliability.quality",
    "analysis.quality:FEWEST_PAIRS": "analysis.reliability.quality:FEWEST_FOR_MOST",
    "analysis.rank_tests": "analysis.inference.rank_tests",
    "analysis.rankings": "analysis.ranking.rankings",
    "analysis.recommendations:effects_winners": "analysis.ranking.winners:effects_winners",
    "analysis.recommendations:lasso_winners": "analysis.ranking.winners:lasso_winners",
    "analysis.results:FOLDS": "analysis.inference.resampling:FOLDS",
    "analysis.results:SIGNIFICANCE": "analysis.conventions:SIGNIFICANCE",
    "analysis.results:Z_95": "analysis.conventions:Z_95",
    "analysis.results:batch_sizes": "analysis.inference.resampling:batch_sizes",
    "analysis.results:holm": "analysis.inference.multiple_tests:holm",
    "analysis.results:permutation_p": "analysis.inference.resampling:permutation_p",
    "analysis.results:random_stream": "analysis.inference.resampling:random_stream",
    "analysis.run_figures": "analysis.rendering.run_figures",
    "analysis.safety": "analysis.evaluation.safety",
    "analysis.shares": "analysis.inference.shares",
    "analysis.simulation": "analysis.design.simulated_studies",
    "analysis.split_half": "analysis.reliability.split_half",
    "analysis.svg": "analysis.rendering.svg",
    "analysis.tables": "analysis.evaluation.frames",
    "analysis.tables:as_json": "analysis.results:as_json",
    "analysis.themes": "analysis.evaluation.themes",
    "analysis.validation": "analysis.evaluation.validation",
    "annotation.queue_sql": "annotation.judging.queue_sql",
    "annotation.studies:lock_opened": "annotation.allocation.locks:lock_opened",
    "annotation.studies:*": "annotation.studies.life_cycle:*",
}


def keep_old_names(module_name: str) -> None:
    """Lets a module that has lost or renamed a name, or a package a module, still give it.

    The module itself calls this, since a script can reach it without importing its old path.
    """
    module = sys.modules[module_name]
    rows = {}
    for key in MOVED:
        owner, _, name = key.rpartition(":" if ":" in key else ".")
        if module.__name__ in (owner, _new_path(owner)):
            rows[name] = key

    def moved_name(name: str) -> Any:
        if name == "__all__":
            # What `import *` takes.
            names = {*vars(module), *(name for name, key in rows.items() if ":" in key)}
            if "*" in rows:
                names |= set(vars(import_module(MOVED[rows["*"]].removesuffix(":*"))))
            return sorted(name for name in names if not name.startswith(("_", "*")))
        if name.startswith("_") or not (key := rows.get(name, rows.get("*"))):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        if ":" not in key:
            return import_module(key)
        home, _, new_name = MOVED[key].replace("*", name).partition(":")
        return getattr(import_module(home), new_name)

    # Set from here, so that mypy still rejects the old names in our own code.
    vars(module)["__getattr__"] = moved_name


def _new_path(path: str) -> str | None:
    if path in MOVED:
        return MOVED[path]
    package, _, name = path.rpartition(".")
    moved = package and _new_path(package)
    return f"{moved}.{name}" if moved else None


class _OldPaths(MetaPathFinder, Loader):
    """Gives the moved module itself, so that its classes are the same under both paths."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if _new_path(fullname) else None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        sys.modules[old] = import_module(str(_new_path(old)))
        if any(key.startswith((f"{old}:", f"{old}.")) for key in MOVED):
            keep_old_names(old)


# First, or a moved package's modules would be loaded a second time under their old names.
sys.meta_path.insert(0, _OldPaths())
