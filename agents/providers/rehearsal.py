"""A dry run: valid replies made by a seeded random generator, with no model behind them."""

import json
import random
from typing import Any

from agents.providers.base import ModelSettings, Reply, Request

LABEL = "[Rehearsal]"
ENDINGS = {
    "generator": "A real model would answer the claim here. No model wrote this.",
    "evaluator": "A persona's comment would stand here.",
    "summariser": "A summary of earlier ratings would stand here.",
    "manager": "Rewritten guidance would stand here.",
}


class RehearsalProvider:
    """Its scores ignore the text, so a rehearsal shows what no real gain looks like."""

    def __init__(self, settings: ModelSettings) -> None:
        pass

    def complete(self, request: Request) -> Reply:
        content = _fill(request.schema, request, random.Random(request.seed))
        return Reply(json.dumps(content), "complete", "rehearsal")


def _fill(schema: dict[str, Any], request: Request, rng: random.Random) -> Any:
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema["type"]:
        case "boolean":
            return rng.random() < 0.5
        case "object":
            return {name: _fill(part, request, rng) for name, part in schema["properties"].items()}
        case "array":
            # A list that may be empty holds findings, such as a checker's, and there are none.
            length = schema["minItems"] and rng.randint(schema["minItems"], schema["maxItems"])
            return [_fill(schema["items"], request, rng) for _ in range(length)]
        case "integer":
            return round(rng.triangular(schema["minimum"], schema["maximum"]))
        case "string":
            text = (
                f"{LABEL} Placeholder {rng.randrange(10_000):04}. {ENDINGS.get(request.role, '')}"
            )
            return " ".join(text.split()[: request.max_words])
    raise ValueError(f"The rehearsal model cannot fill a schema of type {schema['type']!r}.")
