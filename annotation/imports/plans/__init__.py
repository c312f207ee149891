"""The shape of every import: read and check a file into a plan, with no lock, then store that."""

from annotation.imports.plans.plan import Plan
from annotation.imports.plans.stage import Stage
from annotation.imports.plans.storing import store, storing

__all__ = ["Plan", "Stage", "store", "storing"]
