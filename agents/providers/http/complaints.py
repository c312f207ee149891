"""What a server's error says, in whichever of the usual shapes it comes."""

import json
import re
from typing import Any

_TOO_LARGE = re.compile(
    r"request too large|context[ _](length|size|window)|prompt is too long|input token count"
    r"|max(imum)?[ _]model[ _]len|tokens?'? is too large",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"(?:Limit |context length is(?: only)? |context size \()(\d{1,9})\b")


def is_too_large(status: int, message: str) -> bool:
    """Whether the prompt, max tokens or both together are over a limit."""
    if status == 429:
        # Any other names a count of tokens that waiting will clear.
        return "request too large" in message.lower()
    return status == 413 or (status in {400, 422} and bool(_TOO_LARGE.search(message)))


def limit_in(message: str) -> int | None:
    """In tokens, if the complaint names one."""
    found = _LIMIT.search(message)
    return int(found[1]) if found else None


def error_message(body: str) -> str:
    error = _error(body)
    if not isinstance(error, dict) or "message" not in error:
        return body
    # OpenRouter passes on its provider's own words there.
    metadata = error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return f"{error['message']} {error_message(str(raw))}" if raw else str(error["message"])


def status_within(body: str) -> int | None:
    """A gateway that has already sent 200 puts the real status in the body."""
    error = _error(body) if '"error"' in body else None
    status = error.get("code") if isinstance(error, dict) else None
    return status if isinstance(status, int) and 400 <= status < 600 else None


def _error(body: str) -> Any:
    try:
        content = json.loads(body)
        # Gemini wraps it in a list, and some vLLM versions in nothing.
        content = content[0] if isinstance(content, list) else content
        if content.get("choices"):
            return content.get("error") or content["choices"][0].get("error")
        return content.get("error", content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
