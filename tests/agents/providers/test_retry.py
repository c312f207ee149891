from unittest.mock import Mock

import pytest

from agents.providers.base import ProviderError, Reply, TransientError
from agents.providers.retry import complete_with_retries
from tests.agents.providers.samples import make_request

REPLY = Reply("{}", "complete", "m")


def provider_giving(*outcomes):
    return Mock(complete=Mock(side_effect=outcomes))


def waits_before_reply(*faults):
    waits = []
    reply = complete_with_retries(provider_giving(*faults, REPLY), make_request(), waits.append)
    assert reply is REPLY
    return waits


def test_a_prompt_reply_needs_no_wait():
    assert waits_before_reply() == []


def test_waits_double_up_to_a_cap_with_jitter():
    faults = [TransientError("busy")] * 7
    waits = waits_before_reply(*faults)
    for wait, ceiling in zip(waits, [1, 2, 4, 8, 16, 32, 60], strict=True):
        assert ceiling / 2 <= wait <= ceiling
    assert waits != waits_before_reply(*faults)


def test_retry_after_is_a_floor():
    long, short = waits_before_reply(TransientError("", 90), TransientError("", 0))
    assert 90 <= long <= 99.1
    assert 1 <= short <= 2


def test_a_very_long_retry_after_stops_at_once():
    wait = Mock()
    with pytest.raises(ProviderError, match="60 minutes") as caught:
        complete_with_retries(provider_giving(TransientError("", 3600)), make_request(), wait)
    assert not isinstance(caught.value, TransientError)
    wait.assert_not_called()


def test_tries_are_bounded_and_the_last_cause_is_kept():
    provider = provider_giving(*(TransientError(f"fault {n}") for n in range(1, 20)))
    wait = Mock()
    with pytest.raises(ProviderError, match=r"after 8 tries\. fault 8") as caught:
        complete_with_retries(provider, make_request(), wait)
    assert not isinstance(caught.value, TransientError)
    assert (provider.complete.call_count, wait.call_count) == (8, 7)


def test_a_lasting_fault_is_not_retried():
    with pytest.raises(ProviderError, match="bad key"):
        complete_with_retries(provider_giving(ProviderError("bad key"), REPLY), make_request())


def test_wait_can_interrupt():
    provider = provider_giving(TransientError("busy"), REPLY)
    with pytest.raises(InterruptedError):
        complete_with_retries(provider, make_request(), Mock(side_effect=InterruptedError))
    assert provider.complete.call_count == 1
