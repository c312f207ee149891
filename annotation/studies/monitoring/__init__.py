"""How a study's people are getting on: progress, pace, checks, and signs of not reading."""

from annotation.studies.monitoring.pairs import Tally, add_repeats
from annotation.studies.monitoring.progress import EXPECTED, AnnotatorProgress
from annotation.studies.monitoring.queues import (
    add_pace,
    counted_judgments,
    progress_among,
    progress_of,
    queued,
)

__all__ = [
    "EXPECTED",
    "AnnotatorProgress",
    "Tally",
    "add_pace",
    "add_repeats",
    "counted_judgments",
    "progress_among",
    "progress_of",
    "queued",
]
