"""Statistics, pair designs and report documents. Needs no Django. See docs/notebook.md."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a judging request, which imports `designs`, gets no pandas.
_HOMES = {
    "build_report": "report",
    "Report": "report",
    "SECTIONS": "report",
    "JudgmentsError": "judgments",
    "recommend": "recommendations",
    "plan_study": "planning",
    "Spreads": "planning",
    "World": "simulation",
    "Text": "adaptive.evidence",
    "weigh_evidence": "adaptive.evidence",
    "propose_pairs": "adaptive.proposals",
    "leader_verdict": "adaptive.verdict",
    "latex_table": "latex",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
