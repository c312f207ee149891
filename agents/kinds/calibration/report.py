"""A calibration's JSON report and tables: the panel's stored ratings, and people's live choices."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from agents.kinds.calibration.inputs import CalibrationInputs, Wording, kpi_names
from agents.kinds.calibration.people import choices_on
from agents.kinds.calibration.validity import (
    changes_since,
    has_edited_prompt,
    is_simulated,
    redefined_kpis,
    why_not_real,
)
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Caution
from analysis.evaluation.calibration.terms import CLAIMS_TO_CLUSTER
from analysis.phrases import count, listed
from annotation.models import Pair, Study
from annotation.models.counting import LEFT_CHOSEN

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

CHOICE_COLUMNS = ("annotator", "claim", "kpi", "left", "right", "left_chosen", "pair_type")
RATING_COLUMNS = (
    "persona",
    "claim",
    "kpi",
    "left",
    "right",
    "left_score",
    "right_score",
    "left_chosen",
)
PAIR_COLUMNS = (
    "kpi",
    "claim",
    "first",
    "second",
    "n_people",
    "people_first",
    "people_agreement",
    "n_personas",
    "gap",
    "votes_first",
    "agreement",
)
SIMULATED_WARNING = (
    "Simulated judgments: no person made the choices in this study. The verdicts show how "
    "calibration works, and say nothing about whether the panel judges as people do."
)


def report(run: Run) -> Report:
    from analysis.evaluation.calibration.measures import calibration
    from analysis.results import as_json

    inputs, choices = CalibrationInputs.of(run), _choices(run)
    pairs = _pair_table(run, choices)
    found = as_json(calibration(pairs, list(kpi_names(run))))
    panel = run.topic.panels.filter(pk=inputs.panel_id).first()
    changes, redefined = changes_since(run, panel, run.profile), redefined_kpis(run)
    for row in found["verdicts"]:
        row |= _validity(run, current=not changes and row["kpi"] not in redefined)
    if redefined:
        names = [kpi_names(run)[slug] for slug in redefined]
        changes.append(f"the definition of {listed(names)} has changed")
    return found | {
        "study": run.study.slug if run.study else None,
        "simulated": is_simulated(run),
        "panel": inputs.panel,
        "n_personas": len(inputs.readers),
        "n_annotators": int(choices["annotator"].nunique()),
        "n_pairs": len(inputs.pairs),
        "pairs_available": inputs.pairs_available,
        "changed_since": changes,
        "warnings": [*_validity_warnings(run, changes), *_data_warnings(run, choices, pairs)],
    }


def verdicts_and_warnings(run: Run) -> tuple[list[Row], list[str]]:
    """What the rule gives and what limits it, without the rest of the report."""
    from analysis.evaluation.calibration.measures import verdicts

    choices = _choices(run)
    pairs = _pair_table(run, choices)
    warnings = [*_validity_warnings(run, []), *_data_warnings(run, choices, pairs)]
    return _records(verdicts(pairs, list(kpi_names(run)))), warnings


def pair_table(run: Run) -> "pd.DataFrame":
    return _pair_table(run, _choices(run))


def pair_rows(run: Run) -> list[Row]:
    return _records(pair_table(run))


def rating_rows(run: Run) -> Iterator[Row]:
    """With the sides as they were shown."""
    inputs = CalibrationInputs.of(run)
    stored = run.pair_ratings.values_list(
        "pair", "persona", "swapped", "kpi_slug", "left_score", "right_score", "left_chosen"
    )
    for number, persona, swapped, kpi, left_score, right_score, left_chosen in stored:
        pair = inputs.pairs[number - 1]
        left, right = (pair.second, pair.first) if swapped else (pair.first, pair.second)
        yield {
            "persona": inputs.readers[persona - 1].pseudonym,
            "claim": pair.claim.key,
            "kpi": kpi,
            "left": left.key,
            "right": right.key,
            "left_score": left_score,
            "right_score": right_score,
            "left_chosen": None if left_chosen is None else int(left_chosen),
        }


def _texts(run: Run) -> dict[int, tuple[str, Wording]]:
    """By id: the key of its claim, and its own key and wording, all as they were at the launch."""
    return {
        text.id: (pair.claim.key, text)
        for pair in CalibrationInputs.of(run).pairs
        for text in (pair.first, pair.second)
    }


def _choices(run: Run) -> "pd.DataFrame":
    import pandas as pd

    sample = {(pair.first.id, pair.second.id) for pair in CalibrationInputs.of(run).pairs}
    texts, rows = _texts(run), []
    choices = choices_on(run.study, sample) if run.study else []
    for who, kpi, left, right, preference, kind in choices:
        (claim, one), (_, other) = texts[left], texts[right]
        rows.append((who, claim, kpi, one.key, other.key, LEFT_CHOSEN[preference], kind))
    return pd.DataFrame(rows, columns=CHOICE_COLUMNS)


def _pair_table(run: Run, choices: "pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd

    from analysis.evaluation.calibration.pairs import pair_table as join

    lengths = {(claim, text.key): len(text.text) for claim, text in _texts(run).values()}
    return join(choices, pd.DataFrame(rating_rows(run), columns=RATING_COLUMNS), lengths)


def _records(table: "pd.DataFrame") -> list[Row]:
    from analysis.results import Result, as_json

    return as_json(Result({"rows": table}, ()))["rows"]


def _validity(run: Run, *, current: bool) -> Row:
    """A run has no verdict until it is done, or stopping at a lucky moment would earn one."""
    decided = {} if run.status == Run.Status.DONE else {"verdict": None, "reason": "unfinished"}
    return decided | {"real": not why_not_real(run), "current": current}


def _validity_warnings(run: Run, changes: list[str]) -> Iterator[str]:
    if is_simulated(run):
        yield SIMULATED_WARNING
    if run.model_changes:
        yield Caution("The model changed midway, so the verdicts hold for none. Calibrate again.")
    if has_edited_prompt(run):
        yield Caution("The judge's prompt was edited, so the verdicts hold for no evaluator.")
    if changes:
        yield Caution(f"Out of date: since this run, {listed(changes)}. Calibrate again.")
    if run.study and run.study.status in (Study.Status.OPEN, Study.Status.PAUSED):
        yield Caution("The study has not closed, so these figures will move as more people judge.")


def _data_warnings(run: Run, choices: "pd.DataFrame", pairs: "pd.DataFrame") -> Iterator[str]:
    inputs = CalibrationInputs.of(run)
    if unusable := inputs.pairs_unusable:
        yield (
            f"Left out of the sample: {count(unusable, 'judged pair')} with a text that has no "
            "wording or was withdrawn."
        )
    if missing := run.pair_ratings.filter(left_chosen=None).count() // len(inputs.qualities):
        yield (
            f"{count(missing, 'judgment')} by the panel had no valid reply. A persona counts on a "
            "pair only where it answered in both orders."
        )
    lost = len(inputs.pairs) - len(pairs.drop_duplicates(["claim", "first", "second"]))
    if lost and run.study and run.status == Run.Status.DONE:
        yield (
            f"Left out of every figure: {count(lost, 'sampled pair')} whose annotators have since "
            "withdrawn or been excluded, or that no persona judged in both orders."
        )
    kinds = set(choices["pair_type"])
    if kinds & {Pair.Type.HIGH, Pair.Type.LOW}:
        yield Caution(
            "Validation pairs are made to differ much or little, so agreement on them need not "
            "hold for other pairs. Read it by score gap."
        )
    if Pair.Type.ADAPTIVE in kinds:
        yield "Adaptive pairs tend to be close, which lowers everyone's agreement."
    if 0 < (claims := pairs["claim"].nunique()) < CLAIMS_TO_CLUSTER:
        yield (
            f"The pairs come from {count(claims, 'claim')}, so the intervals do not show how the "
            "panel would do on others."
        )
