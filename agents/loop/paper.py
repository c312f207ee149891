"""Algorithm 1 of Kronfeld et al. (2026): follow every rewrite, and keep the best text's prompt."""

from collections.abc import Sequence
from dataclasses import replace

from agents.loop.history import FinishedIteration, History, Prompt, best_index, should_stop
from agents.loop.iteration import iterate
from agents.loop.strategy import Search
from agents.roles.crew import Crew


class Paper:
    def turn(self, crew: Crew, search: Search, history: History) -> History:
        prompt = history.prompts[-1]
        finished = iterate(
            crew,
            search.plan,
            search.name,
            search.brief,
            prompt.guidance,
            history.iterations,
            search.gate,
            search.human_feedback,
        )
        rewritten = []
        if finished.rewrite is not None and finished.rewrite != prompt.guidance:
            rewritten.append(Prompt(prompt.number + 1, prompt.number, finished.rewrite))
        return History(rewritten, [replace(finished, prompt=prompt.number)])

    def is_over(self, search: Search, history: History) -> bool:
        means, blocked = _scores(search, history.iterations)
        return should_stop(means, search.plan.rules, blocked)

    def best(self, search: Search, history: History) -> int:
        """The prompt that produced the best text, not the rewrite after it.

        The first stands where a rewrite only restores its wording, or no text passed the gate.
        """
        index = best_index(*_scores(search, history.iterations))
        best = history.iterations[index or 0]
        return 1 if best.guidance == history.prompts[0].guidance else best.prompt


def _scores(search: Search, done: Sequence[FinishedIteration]) -> tuple[list[float], set[int]]:
    means = [each.scores[search.brief.target].mean for each in done]
    return means, {index for index, each in enumerate(done) if each.failures}
