"""A simulation's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.kinds.condition_reports import selection_methods
from agents.kinds.readers import personas_in_words, posts_gap
from agents.kinds.refinement.follow_up.claims import NAMED_CLAIMS, count_claims
from agents.kinds.refinement.follow_up.generators import count_unchanged
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.simulation.blocking import gate_methods
from agents.kinds.simulation.by_condition.report import compared
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.report import generators_rated, guiding_personas
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.phrases import count, listed, some_of


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, names = SimulationInputs.of(run), kpi_names(parent_of(run))
    generators = generators_rated(run)
    yield from _panel(inputs, names, len({each.claim_id for each in generators}))
    yield (
        "A claim was shown alone (control), or with a text presented only as further arguments. "
        f"A model wrote {count(inputs.texts_each, 'vanilla text')} for each claim, of at most "
        f"{inputs.max_characters:,} characters from a plain prompt, rated on every KPI, and as "
        f"many refined texts for each claim and KPI, from the best prompts of run {run.parent_id}, "
        "rated on their own KPI."
    )
    if len(inputs.claims) < (total := count_claims(parent_of(run))):
        keys = some_of([claim.key for claim in inputs.claims], NAMED_CLAIMS)
        yield f"We started from {len(inputs.claims):,} of that run's {total:,} claims: {keys}."
    yield from gate_methods(run, report)
    if unchanged := count_unchanged(generators):
        yield f"For {unchanged:,} of {count(len(generators), 'generator')}, the best was the first."
    yield f"Of the personas, {guiding_personas(run) or 'none'} had also guided that refinement."
    yield from _analysis(run, report)
    yield posts_gap(inputs.readers)


def methods_by_condition(run: Run, report: Report) -> Iterator[str]:
    inputs, chosen = SimulationInputs.of(run), compared(run)
    yield from _panel(inputs, inputs.kpi_names, len(chosen.claim_ids))
    yield "These readers were simulated, and no person rated a claim."
    yield from selection_methods(chosen)
    yield (
        "Each persona saw each claim alone (control), and once with each of its texts, presented "
        "only as further arguments. We compared each condition with the control and with every "
        "other, on the claims that both covered, with a claim's texts averaged."
    )
    yield from _analysis(run, report)
    if chosen.is_uneven:
        yield f"Those tests used the {count(report['n_common_claims'], 'claim')} that all covered."
    yield (
        "The intervals had one degree of freedom less than the number of personas or of claims, "
        "whichever was smaller."
    )
    yield posts_gap(inputs.readers)


def _panel(inputs: SimulationInputs, names: dict[str, str], claims: int) -> Iterator[str]:
    asked = [f"{names[slug].lower()} (“{question}”)" for slug, question in inputs.questions]
    yield (
        f"We ran the simulated experiment of {PAPER}. A panel of "
        f"{personas_in_words(inputs.readers)}, played by a model with no memory, scored "
        f"{count(claims, 'claim')} from 0 to 100, with one question a call, on "
        f"{listed(asked)}."
    )


def _analysis(run: Run, report: Report) -> Iterator[str]:
    valid = sum(row["n"] for row in report["conditions"])
    missing = run.claim_ratings.filter(score=None).count()
    left_out = f", and leaves out {missing:,} with no valid response" if missing else ""
    yield f"The analysis rests on {count(valid, 'rating')}{left_out}."
    yield (
        "Differences were taken within each persona and claim. Their 95% intervals and p-values "
        "treat personas and claims as crossed random effects, and a difference counts as shown at "
        "p < 0.05 after Holm's adjustment over all contrasts and KPIs. The paper's Kruskal-Wallis "
        "and Dunn tests (with Bonferroni's adjustment) are reported too, but take ratings as "
        "independent, so no verdict rests on them."
    )
