from copy import deepcopy

import pytest

from tests.agents.providers.samples import EVALUATOR, KEY, make_request
from tests.loopback import Answer, Loopback, Raw


def test_the_system_part_is_marked_for_caching(connect):
    provider, server = connect("anthropic", "{}", "{}")
    provider.complete(make_request(system="Stable"))
    provider.complete(make_request(system=""))
    marked, blank = (call.body for call in server.calls)
    assert marked["system"] == [
        {"type": "text", "text": "Stable", "cache_control": {"type": "ephemeral"}}
    ]
    assert "system" not in blank


def test_ranges_become_descriptions_in_a_copy_of_the_schema(connect):
    provider, server = connect("anthropic", "{}")
    schema = deepcopy(EVALUATOR)
    provider.complete(make_request(schema=schema))
    sent = server.calls[0].schema["properties"]["shareability"]["properties"]
    assert sent["score"] == {"type": "integer", "description": "{minimum: 0, maximum: 100}"}
    assert "maxItems" not in sent["good"]
    assert schema == EVALUATOR


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        ("model_context_window_exceeded", "truncated"),
        ("a_reason_yet_to_come", "truncated"),
        ("schema_enforcement_failed", "complete"),
    ],
)
def test_rarer_stop_reasons(connect, reason, finish):
    provider, _ = connect("anthropic", Answer("{", reason))
    assert provider.complete(make_request()).finish == finish


def test_thinking_is_left_out_of_the_text(connect):
    content = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "{}"}]
    usage = {"input_tokens": 5, "output_tokens": 80, "cache_read_input_tokens": None}
    body = {"model": "m", "content": content, "stop_reason": "end_turn", "usage": usage}
    provider, _ = connect("anthropic", Raw(body))
    reply = provider.complete(make_request())
    assert (reply.text, reply.output_tokens, reply.cache_read_tokens) == ("{}", 80, 0)


def test_the_profile_outranks_the_sdks_own_variables(connect, monkeypatch):
    with Loopback(str) as elsewhere:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", elsewhere.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "ambient")
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "ambient")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "authorization: ambient\nX-Api-Key: ambient")
        provider, server = connect("anthropic", "{}")
        provider.complete(make_request())
    assert KEY in str(server.calls[0].headers)
    assert "ambient" not in str(server.calls[0].headers)
    assert elsewhere.calls == []
