"""The calls and tokens of a refinement that never stops early."""

from collections import Counter, defaultdict
from statistics import fmean

from agents.checks.gates import checking_demand
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import human_feedback
from agents.loop.race.schedule import TEXTS_SHOWN, Schedule, personas_a_text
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
# How many texts a race's leader typically has, when it is rewritten.
LEADERS_TEXTS = 2


def workload(run: Run) -> Workload:
    inputs, generators = RefinementInputs.of(run), run.rows(Generator)
    sizes, claim_ids = Sizes(run, inputs, generators), [each.claim_id for each in generators]
    search = (_race if inputs.rules.is_race else _paper)(run, inputs, sizes, claim_ids)
    fresh = 2 * inputs.rules.confirmation_texts
    later = fresh + (2 * inputs.texts_each if run.study else 0)
    confirming = len(generators) * fresh * len(inputs.plan.confirmers)
    demands = [
        *search.demands,
        sizes.generator(len(generators) * later),
        sizes.evaluator(confirming),
        checking_demand(run, claim_ids, later),
    ]
    return Workload(demands, search.longest_chain + later)


class Sizes:
    """The tokens of each role's prompts and replies."""

    def __init__(self, run: Run, inputs: RefinementInputs, generators: list[Generator]) -> None:
        self._templates, self._kpis = inputs.templates, len(inputs.qualities)
        briefs = [Brief(**each.brief) for each in generators]
        self._fixed = [tokens_in(*map(str, fixed_fields(brief).values())) for brief in briefs]
        self._claim = fmean(tokens_in(brief.claim) for brief in briefs)
        self._personas = [
            tokens_in(reader.summary, *reader.own_posts, *reader.contrasting_posts)
            for reader in inputs.readers
        ]
        qualities = (each.slug + each.name + each.definition for each in inputs.qualities)
        self._qualities = tokens_in(*qualities) + self._kpis * SCHEMA
        self._people = _feedback_tokens(run, generators)
        self._guidance = tokens_for(FILL * GUIDANCE_WORDS)
        self._point = tokens_for(FILL * POINT_WORDS)
        self.text = tokens_for(briefs[0].max_words, inputs.topic_language)
        self.summary = tokens_for(FILL * SUMMARY_WORDS)
        self.ratings = self._kpis * (2 * FILL * MAX_POINTS * self._point + RATING_FRAME)

    def generator(self, calls: int, earlier: float = 0, most_earlier: int = 0) -> Demand:
        """It is shown so many of its earlier texts."""
        task = self._claim + self._guidance
        given, least = fmean(self._fixed) + task + earlier * self.text, max(self._fixed) + task
        most = least + most_earlier * self.text
        return self.demand("generator", calls, given, self.text, least, most)

    def evaluator(self, calls: int, memories: tuple[float, ...] = (0,)) -> Demand:
        task = self._qualities + self._claim + self.text
        given, longest = fmean(self._personas) + task + fmean(memories), max(self._personas) + task
        least = longest + (self.summary + self.text) * any(memories)
        return self.demand("evaluator", calls, given, self.ratings, least, longest + max(memories))

    def mediator(self, calls: int, personas: int, texts: int = 1, most_texts: int = 1) -> Demand:
        given, most = (
            n * personas * self.ratings + (n - 1) * self.text + self._kpis * SCHEMA
            for n in (texts, most_texts)
        )
        least = self._claim + most_texts * self.text + self._kpis * 2 * self._point
        return self.demand("mediator", calls, given, self._kpis * 6 * PICKS, least, most)

    def manager(
        self, calls: int, remembered: list[int], texts: int = 1, most_texts: int = 1
    ) -> Demand:
        """`remembered` has the number of earlier rewrites that each call is shown."""
        frame, points = self._frame("generator"), self._kpis * 2 * self._point
        task = frame + PICKS * points + self._guidance + self._people
        longest = max(self._fixed) + most_texts * self.text
        given = task + fmean(self._fixed) + texts * self.text + fmean(remembered) * self._guidance
        least = frame + longest + self._claim + self._guidance + points
        most = task + longest + max(remembered) * self._guidance
        return self.demand("manager", calls, given, self._guidance, least, most)

    def demand(
        self, role: str, calls: int, given: float, written: float, least: float, most: float
    ) -> Demand:
        """`least` and `most` are the longest prompt, in a small context and with no limit."""
        given, least, most = (round(self._frame(role) + each) for each in (given, least, most))
        return Demand(role, calls, given, round(written), most, least)

    def _frame(self, role: str) -> int:
        return tokens_in(self._templates[f"{role}.system"], self._templates[f"{role}.user"])


def _paper(run: Run, inputs: RefinementInputs, sizes: Sizes, claim_ids: list[int]) -> Workload:
    rules, panel = inputs.rules, len(inputs.readers)
    iterations, past = len(claim_ids) * rules.iterations, range(rules.iterations)
    every, rated, summary = rules.summary_every, sizes.text + sizes.ratings, sizes.summary
    memories = tuple((n % every) * rated + (n >= every) * summary for n in past)
    folds = rules.iterations // every
    # The first summary has none before it.
    folding = every * rated + summary * (1 - 1 / max(folds, 1))
    summaries = len(claim_ids) * folds * panel
    demands = [
        sizes.generator(iterations, fmean(past), past[-1]),
        sizes.evaluator(iterations * panel, memories),
        sizes.demand("summariser", summaries, folding, summary, summary + sizes.text, folding),
        sizes.mediator(iterations, panel),
        sizes.manager(iterations, [min(n, rules.manager_memory) for n in past]),
        checking_demand(run, claim_ids, rules.iterations),
    ]
    return Workload(demands, 4 * rules.iterations)


def _race(run: Run, inputs: RefinementInputs, sizes: Sizes, claim_ids: list[int]) -> Workload:
    demands, chain, personas = [], 0, personas_a_text(inputs.plan)
    # Where facts are checked, the same calls pay for fewer texts.
    for checked, generators in Counter(bool(inputs.sources.get(pk)) for pk in claim_ids).items():
        schedule = Schedule.of(inputs.plan, checked)
        heats = schedule.heats()
        # Too few for a text, but retries or other heats may use them.
        spare = schedule.calls - sum(map(schedule.cost, heats))
        texts, rewrites = sum(each.texts for each in heats), sum(each.rewrites for each in heats)
        mediations = sum(bool(each.rewrites) for each in heats)
        remembered = [min(n, inputs.rules.manager_memory) for n in range(rewrites or 1)]
        demands += [
            sizes.generator(generators * texts),
            sizes.evaluator(generators * (texts * personas + spare)),
            sizes.mediator(generators * mediations, personas, LEADERS_TEXTS, TEXTS_SHOWN),
            sizes.manager(generators * rewrites, remembered, LEADERS_TEXTS, TEXTS_SHOWN),
            checking_demand(run, claim_ids, texts * checked),
        ]
        # A heat with rewrites tests twice: the new prompts, and then the contenders.
        chain = max(chain, (2 + checked) * (len(heats) + mediations) + 2 * mediations)
    return Workload(demands, chain)


def _feedback_tokens(run: Run, generators: list[Generator]) -> float:
    quotes = defaultdict(list)
    for quote in run.rows(Quote, "generator__run"):
        quotes[quote.generator.number].append(quote)
    told = (human_feedback(each, quotes[each.number]) for each in generators)
    return fmean(tokens_in(*each.fields().values()) if each else 0 for each in told)
