"""Finding the one JSON answer in a reply that has thinking or other words around it."""

import json
import re
from typing import Any

_TAGS = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(
    rf"(?P<opens><(?:{_TAGS})>|\[think\]|<\|channel\|>analysis|<\|channel>thought)"
    rf"|(?P<closes></(?:{_TAGS})>|\[/think\]|<\|channel\|>final|<channel\|>)"
    # Also an object that is not quite JSON, since it may be the answer that was meant.
    r"""|(?P<object>\{\s*(?:["']|[\w-]+\s*:))""",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_MOST_OBJECTS = 200


class AmbiguousAnswer(ValueError):
    """It could be read in more than one way."""


def json_in(text: str, repeated_keys: bool = False) -> Any:
    """Raises ValueError unless there is exactly one answer. Nothing in the thinking is one."""
    decoder = json.JSONDecoder(object_pairs_hook=None if repeated_keys else _without_repeats)
    try:
        return decoder.decode(text)
    except json.JSONDecodeError:
        return _among_words(text, decoder)


def _among_words(text: str, decoder: json.JSONDecoder) -> Any:
    # Since the last thinking that had no opening tag. None is an object that is not valid.
    objects: list[tuple[Any, str] | None] = []
    afterword, thinking, at = "", False, 0
    while (found := _LANDMARK.search(text, at)) and len(objects) < _MOST_OBJECTS:
        if not thinking:
            afterword += text[at : found.start()]
        at = found.end()
        if found["closes"]:
            # A server's template may have opened the thinking, before the reply began.
            objects, thinking = objects if thinking else [], False
        elif found["opens"]:
            thinking = True
        elif not thinking:
            try:
                content, at = decoder.raw_decode(text, found.start())
            except ValueError:
                objects.append(None)
            else:
                objects.append((content, text[found.start() : at]))
            afterword = ""
    if thinking or not objects or objects[0] is None:
        raise ValueError("No finished answer.")
    content, source = objects[0]
    # A new number after the answer may be a change of mind.
    numbers = set(_NUMBER.findall(afterword + text[at:])) - set(_NUMBER.findall(source))
    if len(objects) > 1 or numbers:
        raise AmbiguousAnswer
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs) and any(content[name] != value for name, value in pairs):
        raise AmbiguousAnswer
    return content
