"""A calibration's steps are those of any model as judge."""

from agents.kinds.judge.steps import progress, step

__all__ = ["progress", "step"]
