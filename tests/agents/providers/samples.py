"""Requests shaped like those of the five roles."""

from agents.providers.base import Request

KEY = "made-up-Zq81xT0vLm42Rw9yUb"
KPIS = ("persuasiveness", "emotional-engagement", "shareability")
TEXT = {"type": "string", "description": "Plain prose."}


def record(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array(items, fewest, most):
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}


def integer(lowest, highest):
    return {"type": "integer", "minimum": lowest, "maximum": highest}


RATING = record(good=array(TEXT, 1, 3), bad=array(TEXT, 1, 3), score=integer(0, 100))
PICKS = record(good=array(integer(1, 12), 3, 3), bad=array(integer(1, 7), 3, 3))
GENERATOR = record(reply=TEXT)
EVALUATOR = record(**dict.fromkeys(KPIS, RATING))
MEDIATOR = record(**dict.fromkeys(KPIS, PICKS))


def make_request(**changes):
    fields = {
        "role": "generator",
        "system": "You answer false claims truthfully and politely, in JSON.",
        "user": "Claim: goldfish remember things for only three seconds.",
        "schema": GENERATOR,
        "max_words": 35,
        "seed": 7,
    }
    return Request(**fields | changes)


def prose(words):
    sentence = ["Fish", "learn", "where", "their", "food", "comes", "from", "and", "go", "there."]
    return " ".join(sentence[place % len(sentence)] for place in range(words))
