"""The columns of a file of judgments."""

from annotation.imports import hints
from annotation.imports.catalog import Description
from annotation.imports.judgments.systems import guess_systems
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import Layout

BOTH = ("left", "right")
ANSWER_COLUMNS = ("left_chosen", "chosen", "choice")
TEXT_FIELDS = Description._fields

LAYOUT = file_kind(
    "judgments",
    Layout(
        required=("annotator", "claim", *BOTH, "kpi", "left_chosen"),
        optional=(
            "chosen",
            "choice",
            *(f"{side}_{field}" for side in BOTH for field in TEXT_FIELDS),
            "claim_text",
            "kpi_name",
            "question",
            "pair_type",
            "gold",
            "note",
            "excluded",
            "seconds",
            "milliseconds",
            "submitted_at",
            "rehearsal",
            "simulated",
        ),
        stand_ins={
            "left_chosen": ("chosen", "choice"),
            **{side: (f"{side}_text", f"{side}_condition") for side in BOTH},
        },
        # The names in the pilot data of Kronfeld et al. (2026).
        aliases={
            "evaluator_id": "annotator",
            "baseclaim_id": "claim",
            "left_narrative_id": "left",
            "right_narrative_id": "right",
            "left_rhetorical_id": "left_technique",
            "right_rhetorical_id": "right_technique",
            "left_style_id": "left_style",
            "right_style_id": "right_style",
            "kpi_id": "kpi",
            "response_time": "seconds",
            "submission_date": "submitted_at",
        },
        ignored=("response_id",),
        hints={
            **hints.PAIR,
            "annotator": "annotator, worker, rater, judge, evaluator, participant, coder, user",
            "choice": (
                "choice, winner, preference, preferred, vote, better, label, selected, answer"
            ),
            "claim": f"{hints.CLAIM}, item, question id",
            "kpi": hints.KPI,
            "milliseconds": "ms, milliseconds",
            "seconds": "work time, seconds, duration, time taken",
            "submitted_at": "submit time, timestamp, tstamp, submitted, date",
        },
        needless_beside={"choice": ANSWER_COLUMNS},
        fillable=("annotator", "claim", "kpi", "question"),
        proposed_values={"kpi": "Overall quality"},
        second_guess=guess_systems,
        refused={
            "judged_by_model": (
                "This file holds a model's verdicts (it has the column judged_by_model), and a "
                "study holds only people's judgments. Read them on the page of the run that made "
                "them."
            )
        },
    ),
)
