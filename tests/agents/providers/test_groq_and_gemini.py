"""Where these two differ from the contract that all providers keep."""

import pytest

from agents.providers.base import ModelSettings, TransientError
from agents.providers.registry import build_provider
from tests.agents.providers.samples import KEY, make_request
from tests.loopback import Loopback, Raw, valid_answer


@pytest.mark.parametrize("ending", ["", "/openai/v1/"])
def test_groq_gets_a_strict_schema_at_its_own_path_and_nothing_ambient(monkeypatch, ending):
    with Loopback(valid_answer) as server, Loopback(str) as elsewhere:
        monkeypatch.setenv("GROQ_API_KEY", KEY)
        monkeypatch.setenv("GROQ_BASE_URL", elsewhere.url)
        monkeypatch.setenv("GROQ_CUSTOM_HEADERS", "X-Team: ambient\nauthorization: ambient")
        build_provider(ModelSettings("groq", base_url=server.url + ending)).complete(make_request())
    [call] = server.calls
    assert (call.path, call.body["model"]) == ("/openai/v1/chat/completions", "openai/gpt-oss-120b")
    assert call.body["response_format"]["json_schema"]["strict"] is True
    assert call.headers["user-agent"].startswith("Groq/")
    assert call.headers["authorization"] == f"Bearer {KEY}"
    assert "ambient" not in str(call.headers)
    assert not elsewhere.calls


@pytest.mark.parametrize(
    ("written", "finish"),
    [('{"reply": ', "complete"), ("max completion tokens reached", "truncated")],
)
def test_groqs_400_for_bad_json_is_a_reply_to_count(connect, written, finish):
    error = {"code": "json_validate_failed", "message": "Failed.", "failed_generation": written}
    provider, _ = connect("groq", Raw({"error": error}, 400))
    reply = provider.complete(make_request())
    assert (reply.text, reply.finish) == (written, finish)


def test_gemini_gives_its_wait_in_a_list_in_the_body(connect):
    error = {"code": 429, "message": "Over quota.", "details": [{"retryDelay": "34s"}]}
    provider, _ = connect("gemini", Raw([{"error": error}], 429))
    with pytest.raises(TransientError, match=r"429: Over quota\.$") as caught:
        provider.complete(make_request())
    assert caught.value.retry_after == 34
