"""Keeping a prompt out of the error that a server answers it with."""

import re

from agents.providers.base import Request

# In letters and digits. A shorter match is more likely chance than a quotation.
_REVEALING_LENGTH = 20
# Not the n of an escaped line break.
_LETTER = re.compile(r"(?<!\\)\w|[^\Wnrt]")


def without_prompt(message: str, request: Request) -> str:
    """More people may see why a run stopped than may see its prompts, which hold personas."""
    prompt = "".join(_LETTER.findall(f"{request.system} {request.user}"))
    found = list(_LETTER.finditer(message))
    letters = "".join(letter[0] for letter in found)
    pieces: list[str] = []
    shown_from = 0
    for start in range(len(found) - _REVEALING_LENGTH + 1):
        end = start + _REVEALING_LENGTH
        if letters[start:end] in prompt:
            if not pieces or found[start].start() > shown_from:
                pieces += [message[shown_from : found[start].start()], "[prompt]"]
            shown_from = found[end - 1].end()
    return "".join(pieces) + message[shown_from:]
