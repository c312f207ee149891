"""A refinement's tables."""

from collections.abc import Iterator
from typing import Any

from agents.models import Iteration, Run
from agents.refinement.records import findings_of
from agents.runs.jobs import Export


def _scores(run: Run) -> Iterator[dict[str, Any]]:
    iterations = Iteration.objects.filter(generator__run=run)
    for iteration in iterations.select_related("generator__claim", "prompt"):
        generator = iteration.generator
        findings = findings_of(iteration)
        for slug, score in iteration.scores.items():
            yield {
                "generator": generator.number,
                "claim": generator.claim.key,
                "target_kpi": generator.brief["target"],
                "iteration": iteration.number,
                "prompt": iteration.prompt.number,
                "text": iteration.text,
                "kpi": slug,
                **score,
                "gate": (" ".join(findings.failures()) or "passed") if findings else "not checked",
            }


EXPORTS = {
    "iterations": Export(
        "Iterations",
        (
            "generator",
            "claim",
            "target_kpi",
            "iteration",
            "prompt",
            "text",
            "kpi",
            "mean",
            "sd",
            "n",
            "gate",
        ),
        _scores,
    )
}
