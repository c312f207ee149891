import pytest

from agents.providers.base import ProviderError, Reply, TransientError
from agents.providers.retry import complete_with_retries
from tests.agents.providers.samples import EVALUATOR, KEY, make_request
from tests.loopback import Answer, Fault, Raw

NAME = "openai-compatible"


def no_wait(seconds):
    pass


def test_the_schema_is_strict_and_sampling_options_are_sent(connect):
    provider, server = connect(NAME, "{}", temperature=0)
    provider.complete(make_request(schema=EVALUATOR, seed=2**40 + 5))
    body = server.calls[0].body
    assert body["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": EVALUATOR},
    }
    assert (body["temperature"], body["seed"]) == (0, 5)


def test_a_blank_temperature_is_left_to_the_server(connect):
    provider, server = connect(NAME, "{}")
    provider.complete(make_request())
    assert "temperature" not in server.calls[0].body


@pytest.mark.parametrize(("key_env", "sent"), [("", None), ("LOOPBACK_KEY", f"Bearer {KEY}")])
def test_nothing_meant_for_openai_reaches_another_server(connect, monkeypatch, key_env, sent):
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Gateway-Key: ambient")
    provider, server = connect(NAME, "{}", key_env=key_env)
    provider.complete(make_request())
    headers = server.calls[0].headers
    assert "ambient" not in str(headers)
    assert headers.get("authorization") == sent


def test_a_keyless_profile_is_told_when_the_server_wants_a_key(connect):
    provider, _ = connect(NAME, Fault(401), key_env="")
    with pytest.raises(ProviderError, match="wants a key"):
        provider.complete(make_request())


def test_options_that_a_server_rejects_are_learnt_once(connect):
    def fussy(call):
        if "max_tokens" in call.body:
            return Fault(400, "Send max_completion_tokens, not max_tokens.")
        return Fault(422, "Unknown field: seed") if "seed" in call.body else "{}"

    provider, server = connect(NAME, answer=fussy, max_tokens=77)
    assert complete_with_retries(provider, make_request(), no_wait).text == "{}"
    assert provider.complete(make_request()).text == "{}"
    assert len(server.calls) == 4
    assert server.calls[-1].body["max_completion_tokens"] == 77


def test_a_limit_rejected_under_both_names_is_a_lasting_fault(connect):
    fault = Fault(400, "max_tokens or max_completion_tokens is too large")
    provider, _ = connect(NAME, fault, fault)
    with pytest.raises(ProviderError, match="too large"):
        complete_with_retries(provider, make_request(), no_wait)


@pytest.mark.parametrize(
    "content", ["{}", [{"type": "thinking", "thinking": []}, {"type": "text", "text": "{}"}]]
)
def test_a_bare_reply_claims_no_usage_or_model(connect, content):
    provider, _ = connect(NAME, Raw({"choices": [{"message": {"content": content}}]}))
    assert provider.complete(make_request()) == Reply("{}", "complete", "")


def test_thinking_counted_only_in_the_total_is_output(connect):
    usage = {"prompt_tokens": 10, "completion_tokens": 0, "total_tokens": 510}
    choice = {"message": {"content": None}, "finish_reason": "length"}
    provider, _ = connect(NAME, Raw({"model": "m", "choices": [choice], "usage": usage}))
    assert provider.complete(make_request()) == Reply("", "truncated", "m", 10, 500)


def test_a_content_filter_is_a_refusal(connect):
    provider, _ = connect(NAME, Answer("", "content_filter"))
    assert provider.complete(make_request()).finish == "refused"


@pytest.mark.parametrize(
    ("outcome", "kind", "message"),
    [
        (Raw({"choices": []}), TransientError, "without a reply"),
        (Raw({"choices": None}), TransientError, "without a reply"),
        (Answer("{", "error"), TransientError, "without a reply"),
        (Raw({"error": "Still loading"}), TransientError, "Still loading"),
        (Raw({"error": {"code": 502, "message": "Upstream"}}), TransientError, "502: Upstream"),
        (Raw({"error": {"code": 402, "message": "Pay"}}), ProviderError, "Add credit"),
    ],
)
def test_faults_sent_with_status_200(connect, outcome, kind, message):
    provider, _ = connect(NAME, outcome)
    with pytest.raises(ProviderError, match=message) as caught:
        provider.complete(make_request())
    assert type(caught.value) is kind
