"""The section that sets what led to an experiment beside what it measured."""

from collections.abc import Iterator

import pandas as pd

from analysis.document import Figure, Section, Table
from analysis.experiments.conclusions import LOWERED, RAISED
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t
from analysis.rendering.forest import Effect, Panel, forest_plot
from analysis.results import Result, stacked
from analysis.sections.data import ReportData, StudyData
from analysis.sections.experiments.outcome import CONDITION, MAX_DRAWN, Outcome, outcomes
from analysis.sections.parts import Labels, Written, empty_section, low_and_high
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "earlier_results", "Beside the earlier results"
_COLUMNS = ("condition", "kind", "source", "kpi", "kpi_name", "value", "low", "high", "rehearsal")
_SIMULATED = "simulated"
_REHEARSAL = "REHEARSAL: the earlier figures are from a dry run, and are not a result."
_PARAGRAPHS = {
    True: (
        "A simulated effect is how far a model's ratings moved when it played readers. It is in "
        "points of the simulation's own scale, and no person gave it."
    ),
    False: (
        "A preference is a strength in log odds, from choices between two replies. It has no "
        "control and is not in points, so only the order of the arms can be compared."
    ),
}
_PICKED = (
    "The earlier figures are as they stood when the experiment was drafted. An arm that was picked "
    "for doing well there is likely to do less well when it is measured again."
)


def compute(study: StudyData) -> Result:
    table = stacked([] if study.earlier is None else [study.earlier], _COLUMNS)
    figures = dict.fromkeys(("value", "low", "high"), float)
    return Result({_KEY: table.astype(figures | {"rehearsal": bool})}, ())


def write(report: ReportData, labels: Labels) -> Written:
    findings, figures, tables, kinds = [], [], [], []
    for outcome, both in _beside(report.tables[_KEY], list(outcomes(report, labels))):
        kinds.append(both["kind"].iloc[0] == _SIMULATED)
        findings.append(_finding(outcome, both))
        figures.append(_figure(outcome, both))
        tables.append(_table(outcome, both))
    if not tables:
        return empty_section(_KEY, _TITLE, "No arm with answers has an earlier result.")
    paragraphs = (*(_PARAGRAPHS[kind] for kind in dict.fromkeys(kinds)), _PICKED)
    return Written(
        Section(_KEY, _TITLE, paragraphs, tuple(figures), tuple(tables), tuple(findings))
    )


def _beside(earlier: pd.DataFrame, each: list[Outcome]) -> Iterator[tuple[Outcome, pd.DataFrame]]:
    """Each kind and KPI with the measure that asks the same, or else with the first measure."""
    earlier = earlier.rename(columns={"low": "earlier_low", "high": "earlier_high"})
    for (kind, kpi, _), rows in earlier.groupby(["kind", "kpi", "rehearsal"], sort=False):
        for outcome in [outcome for outcome in each if outcome.slug == kpi] or each[:1]:
            both = outcome.arms.merge(rows, on="condition")
            if both["effect"].notna().any():
                if kind != _SIMULATED:
                    both = both.sort_values("value", ascending=False, kind="stable")
                yield outcome, both


def _label(both: pd.DataFrame) -> str:
    first = both.iloc[0]
    what = "Simulated effect" if first["kind"] == _SIMULATED else "Preference"
    return f"{'REHEARSAL. ' * bool(first['rehearsal'])}{what} on {first['kpi_name']}"


def _finding(outcome: Outcome, both: pd.DataFrame) -> str:
    first, measured = both.iloc[0], both.dropna(subset="effect")
    parts = [_REHEARSAL] * bool(first["rehearsal"])
    if first["kind"] != _SIMULATED:
        lead, name = measured.to_dict("records")[0], first["kpi_name"]
        # Strengths are relative to those ranked with them.
        if len(measured) > 1 and both["source"].nunique() == 1:
            said = f"Of these arms, “{lead['condition']}” had the highest strength on {name}. Its"
        else:
            said = f"“{lead['condition']}” had a strength of {lead['value']:z.2f} on {name}. Its"
        parts.append(f"{said} measured effect on {outcome.noun} is {outcome.signed(lead)}.")
        parts.append("Being preferred and changing a mind are different things.")
    elif first["kpi"] != outcome.slug:
        parts.append(
            f"The simulation rated {first['kpi_name']} and the experiment measured {outcome.noun}. "
            "Those are different questions, so neither figure confirms the other."
        )
    else:
        sure = measured[measured["conclusion"].isin((LOWERED, RAISED))]
        same = int((sure["effect"] * sure["value"] > 0).sum())
        parts.append(
            f"The experiment shows an effect on {outcome.noun} for {len(sure):,} of "
            f"{count(len(measured), 'simulated arm')}."
        )
        if len(sure):
            parts.append(f"The simulation had the same direction for {same or 'none'} of those.")
    return " ".join(parts)


def _figure(outcome: Outcome, both: pd.DataFrame) -> Figure:
    rows, simulated = both.head(MAX_DRAWN), both["kind"].iloc[0] == _SIMULATED
    keys = "condition", "value", "earlier_low", "earlier_high"
    earlier = Panel(
        [Effect(*(row[key] for key in keys)) for row in rows.to_dict("records")],
        "Simulated points against the control" if simulated else "Strength, in log odds",
        _label(both),
        1 if simulated else 2,
    )
    caption = (
        f"Above: {_label(both)}, from {some_of(list(both['source'].unique()))}. Below: the "
        f"measured effect on {outcome.noun}. Each has its own axis, and bars are 95% intervals."
    )
    caption += f" These are the first {MAX_DRAWN} arms." * (len(both) > MAX_DRAWN)
    measured = outcome.panel(rows, title=f"Measured effect on {outcome.noun}")
    return Figure(forest_plot([earlier, measured], description=caption, true_size=True), caption)


def _table(outcome: Outcome, both: pd.DataFrame) -> Table:
    unit = "Simulated effect" if both["kind"].iloc[0] == _SIMULATED else "Strength"
    ends = [
        t.KeyField(f"Earlier {field.title}", field.source, field.as_text)
        for field in low_and_high(prefix="earlier_")
    ]
    return t.frame_table(
        f"{_label(both)}, and the measured effect on {outcome.noun}",
        both,
        *(CONDITION, t.decimal(unit, "value", 2), *ends),
        *(*outcome.fields("Measured effect"), t.KeyField("Earlier source", "source")),
    )


SECTION = SectionSpec(
    _KEY,
    compute,
    write,
    suits=lambda study: study.earlier is not None and not study.earlier.empty,
    brings=("condition_effects",),
    order=15,
    progress="Setting the earlier results beside the effects",
)
