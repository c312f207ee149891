"""A simulation's texts as the arms of an experiment, each with its simulated effect."""

import math
from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING

from django.db.models import Avg, QuerySet

from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.simulation.by_condition.report import compared
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.report import shown_texts
from agents.kinds.simulation.study.comparison import save_texts
from agents.kinds.simulation.texts import text_step
from agents.models import ClaimRating, Run, SimulationText
from analysis.conventions import REFINED, VANILLA
from analysis.phrases import count
from annotation.errors import InputError
from annotation.models import CounterNarrative, EarlierResult, Study
from annotation.models.topics import KEY_LENGTH
from annotation.studies.life_cycle.scale_rules import MAX_ARMS, MAX_SCALES
from annotation.studies.scales.proposals import (
    Arms,
    Proposal,
    can_be_shown,
    choose_arms,
    unshowable_note,
)
from annotation.tables.text import tidy

if TYPE_CHECKING:
    import pandas as pd

# A text as personas saw it, with its arm, and as people would. None where it is deleted.
Candidate = tuple[SimulationText, str, CounterNarrative | None]


def source_of(run: Run) -> str:
    personas = count(len(SimulationInputs.of(run).readers), "persona")
    model = run.model_settings["model_id"]
    return f"the simulation in run {run.pk}: {personas}, played by the model {model}"


def propose(run: Run) -> Proposal:
    if not run.claim_ratings.exists():
        raise InputError(f"{run} rated no text, so it has nothing to test on people.")
    inputs = SimulationInputs.of(run)
    candidates = _written(run) if run.parent_id else _of_the_topic(run)
    wordings = {claim.id: tidy(claim.text) for claim in inputs.claims}
    offered: Arms = {name: [] for _, name, _ in candidates}
    # By identity, since a text with no row yet has no hash.
    rated: dict[int, SimulationText] = {}
    for row, name, text in candidates:
        now = text and (text.claim_id, tidy(text.claim.text), tidy(text.text))
        then = row.claim_id, wordings[row.claim_id], tidy(row.text)
        if text and can_be_shown(text) and now == then:
            offered[name].append(text)
            rated[id(text)] = row
    names = kpi_names(parent_of(run)) if run.parent_id else inputs.kpi_names
    names = {slug: names[slug] for slug, _ in inputs.questions}
    arms, notes = choose_arms(offered, MAX_ARMS)
    rows = {name: [rated[id(text)] for text in texts] for name, texts in arms.items()}
    kpis = {kpi.slug: kpi for kpi in run.topic.kpis.all()}
    return Proposal(
        run.topic,
        f"Simulated texts of run {run.pk}, on people",
        source_of(run),
        arms,
        {name: simulated_effects(run, own, names) for name, own in rows.items()},
        [*notes, *unshowable_note(len(candidates) - len(rated))],
        [kpis[slug] for slug in names if slug in kpis][: MAX_SCALES - 1],
        partial(_save_new_texts, run, arms, rated) if run.parent_id else None,
    )


def simulated_effects(
    run: Run, texts: Collection[SimulationText], kpi_names: Mapping[str, str]
) -> list[EarlierResult]:
    """Against the control, as the run's report gives them, but of these texts alone."""
    from analysis.inference.differences import over_personas_and_claims

    claims = {text.claim_id for text in texts}
    beside = _cells(run.claim_ratings.filter(text__in=texts))
    alone = _cells(run.claim_ratings.filter(text=None, claim__in=claims))
    found = {
        kpi: over_personas_and_claims(beside[kpi] - alone[kpi])
        for kpi in kpi_names
        if kpi in beside and kpi in alone
    }
    return [
        EarlierResult(
            kind=EarlierResult.Kind.SIMULATED,
            kpi=kpi,
            kpi_name=kpi_names[kpi],
            value=effect.value,
            low=None if effect.reason else effect.low,
            high=None if effect.reason else effect.high,
            rehearsal=run.is_rehearsal,
        )
        for kpi, effect in found.items()
        if not math.isnan(effect.value)
    ]


def _cells(ratings: QuerySet[ClaimRating]) -> "dict[str, pd.DataFrame]":
    """By KPI: each persona's mean score for each claim."""
    import pandas as pd

    keys = ["kpi_slug", "persona", "claim"]
    means = ratings.exclude(score=None).order_by().values_list(*keys).annotate(Avg("score"))
    frame = pd.DataFrame(list(means), columns=[*keys, "score"])
    return {
        str(kpi): own.pivot(index="persona", columns="claim", values="score")
        for kpi, own in frame.groupby("kpi_slug")
    }


def _of_the_topic(run: Run) -> list[Candidate]:
    kept, claims = SimulationInputs.of(run).chosen.texts, compared(run).claim_ids
    now = CounterNarrative.objects.select_related("claim").in_bulk([text.id for text in kept])
    return [
        (row, kept[row.number - 1].condition, now.get(kept[row.number - 1].id))
        for row in run.simulation_texts.filter(claim__in=claims)
    ]


def _written(run: Run) -> list[Candidate]:
    """Refined texts were written and rated for one KPI, so each KPI's are an arm of their own.

    A text that an earlier study took from this run is shared, with its review.
    """
    inputs = SimulationInputs.of(run)
    saved = {each.step: each.text for each in run.generations.select_related("text__claim")}
    names: dict[str | None, str] = {None: VANILLA}
    for slug, _ in inputs.questions:
        own = f"{REFINED} for {slug.replace('_', ' ')}"[:KEY_LENGTH]
        names[slug] = own if inputs.questions[1:] else REFINED
    shown = shown_texts(run)
    rows = [r for r in run.simulation_texts.select_related("claim", "generator") if r.pk in shown]
    return [
        (
            row,
            name,
            saved.get(text_step(inputs, row)) or CounterNarrative(claim=row.claim, text=row.text),
        )
        for kpi, name in names.items()
        for row in rows
        if (row.generator and row.generator.brief["target"]) == kpi
    ]


def _save_new_texts(run: Run, arms: Arms, rated: dict[int, SimulationText], study: Study) -> Arms:
    study.rehearsal = run.is_rehearsal
    new = [rated[id(text)] for texts in arms.values() for text in texts if text.pk is None]
    saved = save_texts(run, study, new)
    return {name: [saved.get(rated[id(t)], t) for t in texts] for name, texts in arms.items()}
