"""A judge's JSON report: the model's stored ratings, set beside people's choices as they are now.

Its calibration is part of it, so a run gains one as soon as people judge, with no further call.
"""

from agents.kinds.judge.inputs import JudgeInputs, kpi_names
from agents.kinds.judge.reporting.standings import standings
from agents.kinds.judge.reporting.tables import Judged, Row, records
from agents.kinds.judge.reporting.validity import (
    changes_since,
    is_simulated,
    redefined_kpis,
    why_not_real,
)
from agents.kinds.judge.reporting.warnings import warnings_of
from agents.kinds.judge.stalling import readers_in
from agents.models import Run
from agents.runs.jobs import Report
from analysis.phrases import listed
from annotation.reports.study_report import ReportContext
from annotation.reports.version import report_version


def report(run: Run) -> Report:
    from analysis.evaluation.calibration.biases import biases

    judged = Judged(run)
    inputs, found = judged.given, calibration_of(judged)
    best, notes = standings(judged)
    return {
        "judged_by_model": run.model_name,
        "judge": "panel" if inputs.readers else "rubric",
        **best,
        "biases": records(biases(judged.verdicts, judged.pairs, list(kpi_names(run)))),
        **found,
        "study": run.study.slug if run.study else None,
        "compares": run.study.compares if run.study else "",
        "simulated": is_simulated(run),
        "panel": inputs.panel or None,
        "ties": inputs.ties,
        "n_personas": len(readers_in(run, inputs)),
        "n_annotators": int(judged.choices["annotator"].nunique()),
        "n_pairs": len(inputs.pairs),
        "pairs_available": inputs.pairs_available,
        "pairs_unusable": inputs.pairs_unusable,
        "pairs_unanswered": judged.n_unanswered,
        "pairs_compared": judged.n_compared,
        "warnings": [*warnings_of(judged, found["changed_since"]), *notes],
    }


def rests_on(run: Run) -> object:
    study, texts = run.study, Judged(run).texts_now.values()
    return (
        study and (study.name, study.status, study.ties),
        study and report_version(study, ReportContext.of(study)),
        sorted((text.pk, text.claim.text, text.text, text.condition) for text in texts),
        run.pair_ratings.count(),
        run.model_name,
        _changes(run),
        redefined_kpis(run),
    )


def _changes(run: Run) -> list[str]:
    panel = run.topic.panels.filter(pk=JudgeInputs.of(run).panel_id or 0).first()
    return changes_since(run, panel, run.profile)


def calibration_of(judged: Judged) -> Report:
    """The keys that say how far the judge agrees with people, and whether that still holds."""
    from analysis.evaluation.calibration.measures import calibration

    run = judged.run
    names = kpi_names(run)
    tables = calibration(judged.pairs, list(names)).tables
    found: Report = {key: records(table) for key, table in tables.items()}
    changes, redefined = _changes(run), redefined_kpis(run)
    for row in found["verdicts"]:
        row |= _validity(run, current=not changes and row["kpi"] not in redefined)
    if redefined:
        what = "definition" if judged.given.readers else "definition or question"
        changes.append(f"the {what} of {listed([names[slug] for slug in redefined])} has changed")
    return found | {"changed_since": changes}


def verdicts_and_warnings(run: Run) -> tuple[list[Row], list[str]]:
    """What the rule gives and what limits it, without the rest of the report."""
    from analysis.evaluation.calibration.measures import verdicts

    judged = Judged(run)
    return records(verdicts(judged.pairs, list(kpi_names(run)))), warnings_of(judged, [])


def _validity(run: Run, *, current: bool) -> Row:
    """A run has no verdict until it is done, or stopping at a lucky moment would earn one."""
    decided = {} if run.status == Run.Status.DONE else {"verdict": None, "reason": "unfinished"}
    return decided | {"real": not why_not_real(run), "current": current}
