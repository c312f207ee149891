"""The columns of a file of responses, and of one of ratings."""

from annotation.imports import hints
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import Layout

COVARIATE, BACKGROUND = "covariate", "background"

_SHARED = (
    "question",
    "scale_min",
    "scale_max",
    "aim",
    "claim_text",
    "wording",
    "origin",
    "excluded",
    "seconds",
    "submitted_at",
    "rehearsal",
    "simulated",
)
_ALIASES = {"claim_id": "claim", "text_id": "text"}
_PERSON = "participant, respondent, subject, annotator, rater, worker, coder, response id, user"
_CONDITION = "condition, arm, treatment, group, system, model"
_TEXT = "reply id, message id, stimulus, message, reply, counter narrative, counterspeech, output"

RESPONSES = file_kind(
    "responses",
    Layout(
        required=("participant", "claim", "condition", "after"),
        optional=("before", "text", "measure", "measure_name", "withdrawn", *_SHARED),
        aliases=_ALIASES | {"participant_id": "participant"},
        prefixes=(COVARIATE, BACKGROUND),
        hints={
            "participant": f"{_PERSON}, pid, id",
            "condition": _CONDITION,
            "before": "before, pre, pretest, baseline, t1",
            "after": "after, post, posttest, outcome, dv, t2, belief, rating, score",
            "claim": "claim, myth, issue, item, topic, statement, narrative, rumour, rumor",
            "text": _TEXT,
            "measure": "measure, scale, kpi, variable",
        },
        fillable=("claim", "measure_name", "question", "scale_min", "scale_max"),
        unread_advice="To adjust for one, name it with --covariate.",
    ),
)

RATINGS = file_kind(
    "ratings",
    Layout(
        required=("annotator", "claim", "text", "kpi", "rating"),
        optional=("condition", "kpi_name", *_SHARED),
        stand_ins={"text": ("wording", "condition")},
        aliases=_ALIASES | {"annotator_id": "annotator"},
        prefixes=(BACKGROUND,),
        hints={
            "annotator": f"{_PERSON}, judge, evaluator",
            "rating": "rating, score, grade, value, label, answer",
            "condition": _CONDITION,
            "text": _TEXT,
            "claim": f"{hints.CLAIM}, item",
            "kpi": hints.KPI,
        },
        fillable=("annotator", "claim", "kpi", "question", "scale_min", "scale_max"),
        proposed_values={"kpi": "Overall quality"},
    ),
)
