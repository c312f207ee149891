"""The section on how well the effects model predicts choices that it has not seen."""

import pandas as pd

from analysis.document import Section, Table
from analysis.inference.resampling import FOLDS
from analysis.phrases import three_places
from analysis.ranking.effects.prediction import MIN_PAIRS, prediction
from analysis.rendering import tabulating as t
from analysis.sections.parts import KPI, Labels, Written, empty_section, low_and_high
from analysis.sections.spec import SectionSpec

_TITLE = "How well the model predicts"
_MODELS = {"effects": "Effects model", "bradley_terry": "Plain Bradley-Terry"}
_PARAGRAPHS = (
    "Each model predicts these annotators' choices of pairs that it was not fitted to. A model "
    "whose log loss is no lower than chance has learnt nothing.",
)


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        reason = f"This needs {MIN_PAIRS} judged pairs of texts that differ in technique or style."
        return empty_section("prediction", _TITLE, reason)
    return Written(Section("prediction", _TITLE, _PARAGRAPHS, tables=(loss_table(rows, labels),)))


def loss_table(rows: pd.DataFrame, labels: Labels) -> Table:
    return t.frame_table(
        f"Prediction of unseen choices ({FOLDS}-fold; lower is better)",
        labels.arranged(rows.assign(model=rows["model"].map(_MODELS))),
        KPI,
        t.text("Model", "model"),
        t.decimal("Log loss", "log_loss", 3),
        *low_and_high(three_places),
        t.decimal("Chance", "chance_log_loss", 3),
    )


SECTION = SectionSpec(
    "prediction",
    compute=lambda study: prediction(study.fits(), seed=study.settings.seed),
    write=lambda report, labels: write(report.tables["prediction"], labels),
    suits=lambda study: (
        study.about_techniques and max(study.extent.techniques, study.extent.styles) > 1
    ),
    slow=True,
    tab="reliability",
    order=115,
    progress="Testing the model on choices that it has not seen",
)
