"""The shape that a reply must have, and the check that it does."""

import re
import textwrap
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from agents.providers.base import Reply
from agents.roles.reading.answers import AmbiguousAnswer, json_in
from agents.roles.reading.coercion import coerced

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
CODE_FENCE = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL)
# JSON escapes can spell these, and databases refuse some of them.
UNSTORABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# Saved calls hold these words, so they must not change.
_NOT_JSON, _MISFIT = "It was not valid JSON.", "It did not fit the format at"


class InvalidReply(Exception):
    """The message is a sentence, which both the model and the researcher are shown."""


def object_of(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(items: Schema, at_most: int, at_least: int = 1) -> Schema:
    return {"type": "array", "items": items, "minItems": at_least, "maxItems": at_most}


def whole_number(lowest: int, highest: int) -> Schema:
    return {"type": "integer", "minimum": lowest, "maximum": highest}


def read_json(reply: Reply, schema: Schema) -> dict[str, Any]:
    """Providers do not all enforce ranges and counts, so every reply is checked here."""
    if reply.finish == "refused":
        raise InvalidReply(reply.problem or "The model refused.")
    if reply.finish == "truncated":
        raise InvalidReply("It was cut short at the token limit.")
    # A run reads a saved reply as it first did, however reading has changed since. Otherwise the
    # calls that it saved later, such as ratings, would pass to another text.
    if reply.problem.startswith((_NOT_JSON, _MISFIT)):
        raise InvalidReply(reply.problem)
    fenced = CODE_FENCE.fullmatch(reply.text.strip())
    try:
        found = json_in(fenced[1] if fenced else reply.text, repeated_keys=reply.replayed)
    except AmbiguousAnswer:
        raise InvalidReply(f"{_NOT_JSON} Give one JSON object, and nothing else.") from None
    except (ValueError, RecursionError):
        raise InvalidReply(_NOT_JSON) from None
    content = coerced(found, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(content)):
        cause = textwrap.shorten(one_line(error.message), 200)
        raise InvalidReply(f"{_MISFIT} {error.json_path}: {cause}.")
    return content


def one_line(text: str) -> str:
    return " ".join(UNSTORABLE.sub(" ", text).split())


def wording(text: str) -> str:
    if line := one_line(text):
        return line
    raise InvalidReply("It held an empty text.")
