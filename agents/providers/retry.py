"""The only layer that retries a call: the SDKs' own retries are off."""

import random
import time
from collections.abc import Callable
from contextlib import suppress

from agents.providers.base import Adapted, Provider, ProviderError, Reply, Request, TransientError

MAX_TRIES = 8
# A request that is put otherwise goes at once, and uses up no try.
MAX_ADAPTATIONS = 12
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 300

# Seeding the global generator must not put every worker's retries in step.
_jitter = random.SystemRandom()


def complete_with_retries(
    provider: Provider, request: Request, wait: Callable[[float], None] = time.sleep
) -> Reply:
    """Call until a reply comes. Never raises TransientError; `wait` may raise to interrupt."""
    tries = 0
    while True:
        tries += 1
        try:
            return complete_adapting(provider, request)
        except TransientError as error:
            fault = error
        if tries == MAX_TRIES:
            raise ProviderError(f"No reply after {tries} tries. {fault}") from fault
        if fault.retry_after is not None and fault.retry_after > MAX_RETRY_AFTER_SECONDS:
            raise ProviderError(
                f"The provider asks for a wait of {fault.retry_after / 60:.0f} minutes. "
                f"Try again after that. {fault}"
            ) from fault
        wait(_delay(tries, fault.retry_after))


def complete_adapting(provider: Provider, request: Request) -> Reply:
    for _ in range(MAX_ADAPTATIONS):
        with suppress(Adapted):
            return provider.complete(request)
    return provider.complete(request)


def _delay(failures: int, retry_after: float | None) -> float:
    ceiling = min(2 ** (failures - 1), MAX_BACKOFF_SECONDS)
    backoff = _jitter.uniform(ceiling / 2, ceiling)
    if retry_after is None:
        return backoff
    # Parallel calls are all told the same time, so spread them out after it.
    return max(backoff, retry_after * _jitter.uniform(1, 1.1))
