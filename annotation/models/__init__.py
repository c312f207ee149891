from annotation.models.judgments import Assignment, Judgment, Pair, Participant
from annotation.models.studies import Question, Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Claim, Kpi, Style, Technique, Theme, Topic

__all__ = [
    "Assignment",
    "Claim",
    "CounterNarrative",
    "Judgment",
    "Kpi",
    "Pair",
    "Participant",
    "Question",
    "Study",
    "Style",
    "Technique",
    "Theme",
    "Topic",
]
