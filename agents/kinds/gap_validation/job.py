"""Drafting a by-gap validation study, as a kind of run. It calls no model."""

from agents.kinds.gap_validation import steps
from agents.kinds.gap_validation.form import GapForm
from agents.kinds.gap_validation.inputs import GapInputs
from agents.kinds.gap_validation.launch import KIND
from agents.kinds.gap_validation.report import (
    SHORTFALL_COLUMNS,
    document,
    methods,
    report,
    shortfalls,
)
from agents.kinds.refinement.follow_up.claims import claim_values
from agents.kinds.refinement.follow_up.pairs import PAIRS_EXPORT
from agents.kinds.refinement.follow_up.parent import has_iterations, offer
from agents.permissions import ADD_STUDY
from agents.runs.jobs import Export, Job

JOB = Job(
    steps.step,
    steps.progress,
    label="Validation by score gap",
    inputs=GapInputs,
    report=report,
    document=document,
    methods=methods,
    exports={
        "pairs": PAIRS_EXPORT,
        "shortfalls": Export("Shortfalls", SHORTFALL_COLUMNS, shortfalls),
    },
    offers=lambda run: (
        offer(run, KIND, "Validate by score gap", ADD_STUDY) if has_iterations(run) else []
    ),
    form=GapForm,
    clone=lambda run: {"pairs_each": GapInputs.of(run).pairs_each} | claim_values(run),
)
