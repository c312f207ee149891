"""A study, with its questions and the versions of its consent."""

from analysis.design.feasibility import MAX_ANNOTATORS
from annotation.models.studies.enrolment_settings import CODE, new_token
from annotation.models.studies.frozen import ConsentVersion, OpeningPlan, Question
from annotation.models.studies.study import (
    DEFAULT_CHECK,
    DEFAULT_CONSENT,
    MAX_ASSIGNMENTS,
    SIZE,
    Study,
)
from annotation.models.topics import LANGUAGE

__all__ = [
    "CODE",
    "DEFAULT_CHECK",
    "DEFAULT_CONSENT",
    "LANGUAGE",
    "MAX_ANNOTATORS",
    "MAX_ASSIGNMENTS",
    "SIZE",
    "ConsentVersion",
    "OpeningPlan",
    "Question",
    "Study",
    "new_token",
]
