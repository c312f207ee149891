"""Topics, texts, studies, annotators and their judgments. `counting` says which of those count."""

from annotation.models.counting import Preference
from annotation.models.judgments import Assignment, Judgment, Revision
from annotation.models.members import Membership
from annotation.models.pairs import Pair
from annotation.models.participants import TAKING_PART, Bonus, Participant, RetiredLink
from annotation.models.scales import (
    Allotment,
    Arm,
    EarlierResult,
    Item,
    Rating,
    Response,
    Scale,
    Stimulus,
)
from annotation.models.scales.progress import work_left
from annotation.models.studies import ConsentVersion, OpeningPlan, Question, Study
from annotation.models.tasks import LargeImport, Task
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Claim, Kpi, Style, Technique, Theme, Topic

__all__ = [
    "TAKING_PART",
    "Allotment",
    "Arm",
    "Assignment",
    "Bonus",
    "Claim",
    "ConsentVersion",
    "CounterNarrative",
    "EarlierResult",
    "Item",
    "Judgment",
    "Kpi",
    "LargeImport",
    "Membership",
    "OpeningPlan",
    "Pair",
    "Participant",
    "Preference",
    "Question",
    "Rating",
    "Response",
    "RetiredLink",
    "Revision",
    "Scale",
    "Stimulus",
    "Study",
    "Style",
    "Task",
    "Technique",
    "Theme",
    "Topic",
    "work_left",
]
