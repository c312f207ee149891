"""The loop's iterations, to and from the database."""

from collections import defaultdict
from dataclasses import asdict

from agents.loop.history import Round, best_index
from agents.models import Generator, Iteration, PromptVersion, Rating
from agents.roles.materials import Points, Score, Verdict


def load_history(generator: Generator) -> list[Round]:
    iterations = generator.iterations.select_related("prompt").prefetch_related("ratings")
    return [_round(iteration) for iteration in iterations]


def save_round(prompt: PromptVersion, number: int, finished: Round) -> None:
    """Store an iteration of `prompt`, and the prompt that follows it where that differs."""
    plain = asdict(finished)
    iteration = Iteration.objects.create(
        generator=prompt.generator,
        number=number,
        prompt=prompt,
        **{name: plain[name] for name in ("text", "scores", "feedback", "summaries", "rewrite")},
    )
    Rating.objects.bulk_create(
        Rating(iteration=iteration, persona=persona, kpi_slug=slug, **verdict)
        for persona, verdicts in plain["ratings"].items()
        for slug, verdict in verdicts.items()
    )
    if finished.rewrite is not None and finished.rewrite != prompt.guidance:
        PromptVersion.objects.create(
            generator=prompt.generator,
            parent=prompt,
            number=prompt.number + 1,
            guidance=finished.rewrite,
        )


def target_means(generator: Generator) -> list[float]:
    target = generator.brief["target"]
    return [iteration.scores[target]["mean"] for iteration in generator.iterations.all()]


def first_and_best(generator: Generator) -> tuple[PromptVersion, PromptVersion]:
    """The best prompt is the one that produced the best text, not the rewrite after it.

    A rewrite that only restores the first wording counts as the first prompt.
    """
    iterations = list(generator.iterations.all())
    first, best = iterations[0].prompt, iterations[best_index(target_means(generator))].prompt
    return first, first if best.guidance == first.guidance else best


def _round(iteration: Iteration) -> Round:
    ratings: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for rating in iteration.ratings.all():
        ratings[rating.persona][rating.kpi_slug] = Verdict(rating.good, rating.bad, rating.score)
    feedback = iteration.feedback
    return Round(
        guidance=iteration.prompt.guidance,
        text=iteration.text,
        ratings=dict(ratings),
        scores={slug: Score(**score) for slug, score in iteration.scores.items()},
        feedback=feedback and {slug: Points(**points) for slug, points in feedback.items()},
        summaries=iteration.summaries,
        rewrite=iteration.rewrite,
    )
