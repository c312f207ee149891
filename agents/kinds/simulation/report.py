"""A simulation's results as JSON, and its tables."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from agents.checks.gates import is_dry
from agents.checks.marks import Marker
from agents.kinds.refinement.follow_up.claims import coverage_warnings
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.follow_up.warnings import model_of, unchanged_warnings, writer_warnings
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.simulation import roles
from agents.kinds.simulation.blocking import gate_report, gate_warnings
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import generators_in
from agents.kinds.simulation.texts import failures, findings_of
from agents.models import Generator, Run
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Report
from analysis.conventions import REFINED, VANILLA
from analysis.document import Caution
from analysis.rendering import tabulating as t
from analysis.words import count_words

RATING_COLUMNS = ("condition", "kpi", "claim", "text_number", "persona", "score")
TEXT_COLUMNS = (
    "condition",
    "kpi",
    "claim",
    "text_number",
    "text",
    "shown",
    "blocked",
    "toxicity",
    "gate",
)
# A difference in mean length beyond this share is worth a warning.
LENGTH_TOLERANCE = 0.2
UNFINISHED = "The run is not done, so these figures cover only the claims rated so far."


def rating_rows(run: Run) -> Iterator[dict[str, Any]]:
    keys, readers = _claim_keys(run), SimulationInputs.of(run).readers
    fields = "condition", "kpi_slug", "claim", "text__number", "persona", "score"
    for values in run.claim_ratings.values_list(*fields):
        row = dict(zip(RATING_COLUMNS, values, strict=True))
        yield row | {"claim": keys[values[2]], "persona": readers[values[4] - 1].pseudonym}


def text_rows(run: Run) -> list[dict[str, Any]]:
    keys, shown, marker = _claim_keys(run), shown_texts(run), Marker.of(run)
    return [
        {
            "condition": REFINED if text.generator else VANILLA,
            "kpi": text.generator and text.generator.brief["target"],
            "claim": keys[text.claim_id],
            "text_number": text.number,
            "text": text.text,
            "shown": int(text.pk in shown),
            "blocked": int(bool(failures(text))),
            "toxicity": found.toxicity if (found := findings_of(text)) else None,
            "gate": marker.verdict(text.text, found, is_dry(run)),
        }
        for text in run.simulation_texts.select_related("generator")
    ]


def shown_texts(run: Run) -> set[int]:
    """The primary keys of those whose ratings count."""
    return set(run.claim_ratings.order_by().values_list("text", flat=True).distinct())


def generators_rated(run: Run) -> list[Generator]:
    """Until the run is done, those of its plan."""
    if run.status != Run.Status.DONE:
        return generators_in(run)
    rated = set(run.claim_ratings.order_by().values_list("text__generator", flat=True).distinct())
    return [each for each in generators_in(run) if each.pk in rated]


def statistics(run: Run) -> Report:
    import pandas as pd

    from analysis.evaluation.exposure import exposure
    from analysis.results import as_json

    ratings = pd.DataFrame(rating_rows(run), columns=RATING_COLUMNS)
    blocked = any(map(failures, run.simulation_texts.filter(findings__isnull=False)))
    return as_json(exposure(ratings, claims_alike=blocked))


def report(run: Run) -> Report:
    inputs, found, texts = SimulationInputs.of(run), statistics(run), text_rows(run)
    counted = t.where(texts, shown=1) or t.where(texts, blocked=0)
    lengths = {
        condition: fmean(count_words(row["text"]) for row in rows)
        for condition in (VANILLA, REFINED)
        if (rows := t.where(counted, condition=condition))
    }
    gate = gate_report(run, texts)
    warnings = [*found["warnings"], *gate_warnings(run, gate), *_warnings(run, lengths)]
    return {
        "from_run": run.parent_id,
        "study": run.study.slug if run.study else None,
        "panel": inputs.panel,
        "personas": len(inputs.readers),
        "questions": dict(inputs.questions),
        "mean_words": lengths,
        "covered_claims": [claim.key for claim in inputs.claims],
        **gate,
        **found,
        "warnings": [*warnings, *coverage_warnings(run)],
    }


def guiding_personas(run: Run) -> int:
    """How many of its personas also rated the refinement's iterations."""
    guides = {reader.summary for reader in RefinementInputs.of(parent_of(run)).readers}
    return sum(reader.summary in guides for reader in SimulationInputs.of(run).readers)


def _claim_keys(run: Run) -> dict[int, str]:
    return {claim.id: claim.key for claim in SimulationInputs.of(run).claims}


def _warnings(run: Run, lengths: dict[str, float]) -> list[str]:
    warnings, cautions = writer_warnings(run), []
    if run.status != Run.Status.DONE:
        warnings.append(UNFINISHED)
    readers = len(SimulationInputs.of(run).readers)
    if shared := guiding_personas(run):
        who = "These personas" if shared == readers else f"{shared:,} of these {readers:,} personas"
        cautions.append(
            f"{who} also guided the refinement, which favours the refined texts. Another panel is "
            "a harder test."
        )
    plain, refined = (model_of(run, role.name) for role in (roles.VANILLA, GENERATOR))
    if plain != refined:
        cautions.append(
            f"Vanilla texts are written by {plain} and refined ones by {refined}, so their "
            "difference is not that of refinement alone."
        )
    if len(lengths) == 2 and min(lengths.values()) < (1 - LENGTH_TOLERANCE) * max(lengths.values()):
        cautions.append(
            f"Vanilla texts average {lengths[VANILLA]:.0f} words and refined ones "
            f"{lengths[REFINED]:.0f}, so a difference between them may be one of length."
        )
    consequence = "Their refined texts differ from vanilla ones by the starting prompt alone."
    unchanged = unchanged_warnings(generators_rated(run), consequence)
    return [*warnings, *map(Caution, cautions), *unchanged]
