"""Statistics, pair designs and report documents. Needs no Django. See docs/notebook.md."""

from importlib import import_module
from typing import Any

from analysis.old_paths import MOVED

# Loaded on first use, so that a judging request, which imports `designs`, gets no pandas.
_HOMES = {
    "build_report": "report",
    "build_leaderboard": "report",
    "build_experiment_report": "scale_report",
    "build_ratings_report": "scale_report",
    "Report": "report",
    "SECTIONS": "report",
    "JudgmentsError": "judgments",
    "recommend": "recommendations",
    "plan_study": "design.planning",
    "Spreads": "design.planning",
    "Tastes": "design.planning",
    "World": "design.simulated_studies",
    "Text": "design.adaptive.evidence",
    "weigh_evidence": "design.adaptive.evidence",
    "propose_pairs": "design.adaptive.proposals",
    "leader_verdict": "design.adaptive.verdict",
    "latex_table": "rendering.latex",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if f"analysis.{name}" in MOVED:
        return import_module(f"analysis.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
