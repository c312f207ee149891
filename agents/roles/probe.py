"""One small call that shows whether a profile works."""

import time
from dataclasses import replace

from agents.providers.base import ModelSettings, ProviderError, Request
from agents.providers.registry import build_provider
from agents.roles.replies import TEXT, InvalidReply, object_of, read_json

# Someone is waiting for the answer.
MOST_SECONDS = 30
REQUEST = Request(
    role="probe",
    system='Answer in JSON, with one word under "reply".',
    user="Say hello.",
    schema=object_of({"reply": TEXT}),
    max_words=3,
    seed=0,
)


def probe(settings: ModelSettings) -> str:
    """What answered, in a sentence. It tries once, and raises ProviderError on any failure."""
    hurried = replace(settings, timeout_seconds=min(settings.timeout_seconds, MOST_SECONDS))
    provider = build_provider(hurried)
    started = time.monotonic()
    reply = provider.complete(REQUEST)
    seconds = time.monotonic() - started
    try:
        read_json(reply, REQUEST.schema)
    except InvalidReply as problem:
        advice = "Raise max tokens." if reply.finish == "truncated" else "Try another model."
        raise ProviderError(
            f"The model answered, but its reply could not be used. {problem} {advice}"
        ) from None
    if settings.provider == "rehearsal":
        return "The rehearsal model works. It is a dry run, so nothing was contacted."
    return f"{reply.model or 'The model'} answered in {seconds:.1f} seconds, with valid JSON."
