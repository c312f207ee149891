"""The study plan as opening stores it, and what has changed since."""

from annotation.studies.plan.changes import changes_since_opening
from annotation.studies.plan.facts import store_plan

__all__ = ["changes_since_opening", "store_plan"]
