"""The calls and tokens of a refinement that never stops early."""

from collections import defaultdict
from statistics import fmean

from agents.checks.gates import checking_demand
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import human_feedback
from agents.models import Generator, Quote, Run
from agents.roles.generator import fixed_fields
from agents.roles.materials import Brief
from agents.roles.refining.evaluator import MAX_POINTS, POINT_WORDS
from agents.roles.refining.manager import GUIDANCE_WORDS
from agents.roles.refining.mediator import PICKS
from agents.roles.refining.summariser import SUMMARY_WORDS
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in

# Models write about this share of the words and points that they are allowed.
FILL = 0.75
# A rating's JSON and its schema, for one KPI.
RATING_FRAME, SCHEMA = 15, 80


def workload(run: Run) -> Workload:
    inputs = RefinementInputs.of(run)
    plan, templates = inputs.plan, inputs.templates
    rules, panel, kpis = plan.rules, len(plan.readers), len(plan.qualities)
    generators = run.rows(Generator)
    briefs = [Brief(**each.brief) for each in generators]
    iterations = len(briefs) * rules.iterations
    fresh = len(briefs) * 2 * rules.confirmation_texts
    for_study = 2 * inputs.texts_each if run.study else 0
    claim_ids = [each.claim_id for each in generators]
    folds = rules.iterations // rules.summary_every

    def frame(role: str) -> int:
        return tokens_in(templates[f"{role}.system"], templates[f"{role}.user"])

    def demand(role: str, calls: int, given: float, written: float) -> Demand:
        typical, least, most = (round(frame(role) + each) for each in (given, *extremes[role]))
        return Demand(role, calls, typical, round(written), most, least)

    fixed_parts = [tokens_in(*map(str, fixed_fields(brief).values())) for brief in briefs]
    fixed = fmean(fixed_parts)
    claim = fmean(tokens_in(brief.claim) for brief in briefs)
    text = tokens_for(briefs[0].max_words, inputs.topic_language)
    guidance, summary = (tokens_for(FILL * words) for words in (GUIDANCE_WORDS, SUMMARY_WORDS))
    point = tokens_for(FILL * POINT_WORDS)
    ratings = kpis * (2 * FILL * MAX_POINTS * point + RATING_FRAME)
    personas = [
        tokens_in(reader.summary, *reader.own_posts, *reader.contrasting_posts)
        for reader in plan.readers
    ]
    persona = fmean(personas)
    qualities = tokens_in(*(each.slug + each.name + each.definition for each in plan.qualities))
    rating = persona + qualities + claim + text + kpis * SCHEMA
    past = range(rules.iterations)
    memories = [
        (n % rules.summary_every) * (text + ratings) + (n >= rules.summary_every) * summary
        for n in past
    ]
    # The first summary has none before it.
    folding = rules.summary_every * (text + ratings) + summary * (1 - 1 / max(folds, 1))
    writing = fixed + claim + guidance
    coaching = frame("generator") + fixed + text + kpis * 2 * PICKS * point
    rewrites = [(1 + min(n, rules.manager_memory)) * guidance for n in past]
    quotes = defaultdict(list)
    for quote in run.rows(Quote, "generator__run"):
        quotes[quote.generator.number].append(quote)
    told = (human_feedback(each, quotes[each.number]) for each in generators)
    people = fmean(tokens_in(*each.fields().values()) if each else 0 for each in told)
    longest_rating = rating - persona + max(personas)
    longest_writing = writing - fixed + max(fixed_parts)
    # What a role's longest prompt holds, in a small context and with no limit.
    extremes = {
        "generator": (longest_writing, longest_writing + past[-1] * text),
        "evaluator": (longest_rating + summary + text, longest_rating + max(memories)),
        "summariser": (summary + text, folding),
        "mediator": (claim + text + kpis * 2 * point, 0),
        "manager": (
            frame("generator") + longest_writing + text + kpis * 2 * point,
            coaching - fixed + max(fixed_parts) + max(rewrites) + people,
        ),
    }
    demands = [
        demand("generator", iterations, writing + fmean(past) * text, text),
        demand("generator", fresh + len(briefs) * for_study, writing, text),
        demand("evaluator", iterations * panel, rating + fmean(memories), ratings),
        demand("evaluator", fresh * len(plan.confirmers), rating, ratings),
        demand("summariser", len(briefs) * folds * panel, folding, summary),
        demand("mediator", iterations, panel * ratings + kpis * SCHEMA, kpis * 6 * PICKS),
        demand("manager", iterations, coaching + fmean(rewrites) + people, guidance),
        checking_demand(
            run, claim_ids, rules.iterations + 2 * rules.confirmation_texts + for_study
        ),
    ]
    return Workload(demands, 4 * rules.iterations + 2 * rules.confirmation_texts + for_study)
