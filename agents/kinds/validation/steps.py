"""A validation's steps are those with which a later round of refinement writes its own study."""

from agents.kinds.refinement.follow_up.by_source import (
    KEPT,
    anything_left,
    keep_paid,
    progress,
    step,
)

__all__ = ["KEPT", "anything_left", "keep_paid", "progress", "step"]
