"""A validation's steps are those with which a later round of refinement writes its own study."""

from agents.kinds.refinement.follow_up.by_source import progress, step

__all__ = ["progress", "step"]
