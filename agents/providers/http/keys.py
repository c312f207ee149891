"""Reading a profile's key, and keeping it out of messages."""

import os
import re

from agents.providers.base import ModelSettings, ProviderError

_REVEALING_LENGTH = 8
# The HTTP library would reject any other header, with an error that quotes it.
KEY_PATTERN = r"[!-~]+"
LOST_KEY = (
    "The API key must be pasted again: backups leave keys out, and a new secret key cannot read "
    "the old ones. A superuser can paste it under Models."
)


def key_of(settings: ModelSettings) -> str:
    """Empty for a server that wants none."""
    if settings.key is None:
        return read_key(settings.key_env) if settings.key_env else ""
    # Never the variable in its place, which may bill another account.
    if not settings.key:
        raise ProviderError(LOST_KEY, fault="key")
    return settings.key.get_secret_value()


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise ProviderError(
            f"The model has no API key: none was pasted, and the environment variable {variable} "
            "is not set. A superuser can paste one under Models. Or set the variable, then "
            "restart cnstudy and its workers."
        )
    if not re.fullmatch(KEY_PATTERN, key):
        raise ProviderError(
            f"The environment variable {variable} holds a space or another character that no "
            "API key has. Set it to the key alone, then restart cnstudy and its workers."
        )
    return key


def redact(text: str, key: str) -> str:
    """Hide each word that shows part of the key: servers echo it shortened or escaped, too."""
    if not key:
        return text
    length = min(len(key), _REVEALING_LENGTH)
    pieces = {key[start : start + length] for start in range(len(key) - length + 1)}
    return re.sub(
        r"\S+",
        lambda word: "[key]" if any(piece in word[0] for piece in pieces) else word[0],
        text,
    )
