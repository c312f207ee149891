"""Turn a choice of a topic's texts into a simulation, with a copy of all that it will use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from agents.kinds.conditions import select
from agents.kinds.readers import distinct_names, quality_of, typical_tokens
from agents.kinds.simulation.inputs import RatedClaim, SimulationInputs
from agents.kinds.simulation.launch import (
    KIND,
    SCORE_TOKENS,
    check_questions,
    panel_readers,
    planned_ratings,
)
from agents.kinds.simulation.roles import RATER, default_question
from agents.models import Panel, Run, SimulationText
from agents.runs.launch import Setup, plan, queue
from agents.runs.workload import Demand, Workload, tokens_in
from analysis.conventions import CONTROL
from annotation.errors import InputError
from annotation.models import Claim, Kpi

MOST_RATINGS = 250_000


@dataclass(frozen=True)
class Choice:
    """Each is all of the topic's, where it is empty."""

    conditions: Sequence[str] = ()
    claims: Sequence[Claim] = ()
    kpis: Sequence[Kpi] = ()
    # By KPI slug: what raters are asked about a claim.
    questions: Mapping[str, str] = field(default_factory=dict)


def launch_on_texts(panel: Panel, setup: Setup, choice: Choice) -> Run:
    topic = panel.topic
    selection, texts = select(
        topic, choice.conditions, choice.claims, shows_claims=True, taken=[CONTROL]
    )
    kpis = [kpi for kpi in topic.kpis.all() if kpi in choice.kpis or not choice.kpis]
    if not kpis:
        raise InputError(f"{topic} has no KPI to ask about. Add one in its settings.")
    claims = sorted({text.claim for text in texts}, key=lambda claim: claim.pk)
    inputs = SimulationInputs(
        selection=selection,
        claims=[RatedClaim(claim.pk, claim.key, claim.text, topic.stance) for claim in claims],
        questions=[
            (kpi.slug, choice.questions.get(kpi.slug, default_question(kpi.slug, kpi.name)))
            for kpi in kpis
        ],
        kpi_names=distinct_names(list(map(quality_of, kpis))),
        panel=str(panel),
        panel_id=panel.pk,
        readers=panel_readers(panel, setup),
    )
    run = plan(KIND, topic, setup, inputs)
    check_questions(run)
    if (ratings := planned_ratings(run)) > MOST_RATINGS:
        raise InputError(
            f"A simulation makes at most {MOST_RATINGS:,} ratings, and this would be {ratings:,}. "
            "Choose fewer claims, conditions or KPIs, or a smaller panel."
        )
    run.unsaved.rows.extend(
        SimulationText(run=run, claim_id=text.claim_id, number=place, text=text.text)
        for place, text in enumerate(texts, start=1)
    )
    return queue(run, setup)


def estimate(run: Run) -> Workload:
    inputs = SimulationInputs.of(run)
    claims = {claim.id: claim.text for claim in inputs.claims}
    shown = [(each.claim_id, each.text) for each in run.rows(SimulationText)]
    shown += [(pk, "") for pk in claims]
    typical = fmean(tokens_in(claims[pk], text) for pk, text in shown)
    typical += fmean(tokens_in(question) for _, question in inputs.questions)
    prompt = tokens_in(*RATER.templates.values()) + typical_tokens(inputs.readers) + round(typical)
    demand = Demand(RATER.name, planned_ratings(run), prompt, SCORE_TOKENS)
    return Workload([demand], longest_chain=len(claims))
