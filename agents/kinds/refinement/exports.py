"""A refinement's tables."""

from collections.abc import Iterator
from typing import Any

from agents.checks.gates import is_dry
from agents.checks.marks import Marker
from agents.kinds.refinement.records import findings_of
from agents.models import Iteration, Run
from agents.runs import stalls
from agents.runs.jobs import Export

COLUMNS = (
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
)


def _scores(run: Run) -> Iterator[dict[str, Any]]:
    iterations, marker = Iteration.objects.filter(generator__run=run), Marker.of(run)
    gone = stalls.left_out_keys(run)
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
                "gate": marker.verdict(iteration.text, findings, is_dry(run)),
                **({"left_out": int(generator.call_name in gone)} if gone else {}),
            }


def _columns(run: Run) -> tuple[str, ...]:
    return (*COLUMNS, "left_out") if stalls.left_out(run).exists() else COLUMNS


EXPORTS = {"iterations": Export("Iterations", _columns, _scores)}
