"""The loop's iterations, to and from the database."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from django.db.models import Prefetch

from agents.loop.gate import Findings
from agents.loop.history import FinishedIteration, Heat, History, Prompt, best_index
from agents.loop.panel import Ratings
from agents.models import Generator, Iteration, PromptVersion, Quote, Rating
from agents.roles.materials import KpiRating, Points, Score
from agents.roles.refining.human_feedback import Comment, FlaggedText, HumanFeedback, Loss


def iterations_with_prompts() -> Prefetch:
    """For generators. A prefetch of the prompts themselves fails on SQLite from 1,000 rows."""
    return Prefetch("iterations", Iteration.objects.select_related("prompt"))


def load_history(generator: Generator) -> History:
    ratings: dict[int, Ratings] = defaultdict(dict)
    # Plain values, since over a thousand of them are read before a late iteration.
    rows = Rating.objects.filter(iteration__generator=generator).values_list(
        "iteration_id", "persona", "kpi_slug", "good", "bad", "score"
    )
    for iteration_id, persona, slug, good, bad, score in rows:
        ratings[iteration_id].setdefault(persona, {})[slug] = KpiRating(good, bad, score)
    iterations = generator.iterations.select_related("prompt")
    prompts = generator.prompts.values_list("number", "parent__number", "guidance")
    return History(
        # In a later round, the first prompt's parent is another generator's.
        [
            Prompt(number, parent if number > 1 else None, words)
            for number, parent, words in prompts
        ],
        [_finished(iteration, ratings[iteration.pk]) for iteration in iterations],
        [Heat(**each) for each in generator.heats],
    )


def load_human_feedback(generator: Generator) -> HumanFeedback:
    return human_feedback(generator, generator.quotes.all())


def human_feedback(generator: Generator, quotes: Iterable[Quote]) -> HumanFeedback:
    told = quotes if generator.testimony else ()
    return HumanFeedback(
        [Loss(**each) for each in generator.testimony.get("losses", [])],
        [FlaggedText(**each) for each in generator.testimony.get("flags", [])],
        [Comment(each.number, each.words, each.reply_a, each.reply_b) for each in told],
    )


def save_turn(generator: Generator, before: History, added: History) -> None:
    """Store its prompts and iterations. Its heats are stored when the generator is saved."""
    ids = dict(generator.prompts.values_list("number", "pk"))
    for prompt in added.prompts:
        ids[prompt.number] = generator.prompts.create(
            number=prompt.number, parent_id=ids.get(prompt.parent or 0), guidance=prompt.guidance
        ).pk
    stored = ("text", "scores", "feedback", "summaries", "rewrite", "findings")
    for number, plain in enumerate(map(asdict, added.iterations), len(before.iterations) + 1):
        iteration = generator.iterations.create(
            number=number, prompt_id=ids[plain["prompt"]], **{name: plain[name] for name in stored}
        )
        Rating.objects.bulk_create(
            Rating(iteration=iteration, persona=persona, kpi_slug=slug, **rating)
            for persona, by_kpi in plain["ratings"].items()
            for slug, rating in by_kpi.items()
        )
    generator.heats = [asdict(each) for each in before.heats + added.heats]


def target_means(generator: Generator) -> list[float]:
    return _means(generator.iterations.all(), generator.brief["target"])


def findings_of(iteration: Iteration) -> Findings | None:
    return iteration.findings and Findings.from_dict(iteration.findings)


def blocked_indexes(generator: Generator) -> list[int]:
    """The places, from 0, of the iterations whose text failed the gate."""
    return _blocked(generator.iterations.all())


def best_iteration(generator: Generator) -> Iteration | None:
    """That of the best text. In a race, that is the best of the best prompt's."""
    iterations = list(generator.iterations.all())
    if generator.heats:
        iterations = [each for each in iterations if each.prompt.number == generator.best_prompt]
    return _best(iterations, generator.brief["target"])


def first_and_best(generator: Generator) -> tuple[PromptVersion, PromptVersion]:
    """Where none is stored, the best is found from the iterations, as by Algorithm 1."""
    iterations = list(generator.iterations.all())
    first = iterations[0].prompt
    if generator.best_prompt:
        return first, next(i.prompt for i in iterations if i.prompt.number == generator.best_prompt)
    best = _best(iterations, generator.brief["target"])
    return first, best.prompt if best and best.prompt.guidance != first.guidance else first


def _means(iterations: Iterable[Iteration], target: str) -> list[float]:
    return [iteration.scores[target]["mean"] for iteration in iterations]


def _blocked(iterations: Iterable[Iteration]) -> list[int]:
    findings = map(findings_of, iterations)
    return [index for index, found in enumerate(findings) if found and found.failures()]


def _best(iterations: list[Iteration], target: str) -> Iteration | None:
    index = best_index(_means(iterations, target), _blocked(iterations))
    return None if index is None else iterations[index]


def _finished(iteration: Iteration, ratings: Ratings) -> FinishedIteration:
    feedback = iteration.feedback
    return FinishedIteration(
        guidance=iteration.prompt.guidance,
        text=iteration.text,
        ratings=ratings,
        scores={slug: Score(**score) for slug, score in iteration.scores.items()},
        feedback=feedback and {slug: Points(**points) for slug, points in feedback.items()},
        summaries=iteration.summaries,
        rewrite=iteration.rewrite,
        findings=findings_of(iteration),
        prompt=iteration.prompt.number,
    )
