"""A calibration's report is that of any model as judge."""

from agents.kinds.judge.report import report

__all__ = ["report"]
