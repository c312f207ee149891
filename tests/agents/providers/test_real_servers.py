"""How real servers differ, a class for each, replayed through the real SDKs.

The errors have the status, codes and telling words that these servers document or are reported to
send. What a whole run makes of them is in tests/agents/runs/test_server_surprises.py.
"""

import json

import pytest
from pydantic import SecretStr

from agents.providers.base import ProviderError
from agents.providers.http.faults import Filtered, PromptCut
from agents.providers.retry import complete_with_retries
from agents.roles.replies import InvalidReply, read_json
from tests.agents.providers.samples import KEY, RATING, make_request, prose, record
from tests.loopback import Answer, Fault, Raw

GOOD = {"good": ["Clear."], "bad": ["Dry."], "score": 72}


def ask(provider, **changes):
    """As a run does, but a wait fails the test."""
    return complete_with_retries(provider, make_request(**changes), pytest.fail)


def stop(provider, **changes):
    with pytest.raises(ProviderError) as caught:
        ask(provider, **changes)
    return caught.value


def completion(message, finish="stop", **rest):
    return Raw({"model": "m", "choices": [{"message": message, "finish_reason": finish}], **rest})


def google_error(status, message, *details):
    return Raw([{"error": {"code": status, "message": message, "details": details}}], status)


def over_quota(quota):
    violation = {"violations": [{"quotaId": f"{quota}PerProjectPerModel-FreeTier"}]}
    message = "You exceeded your current quota, please check your plan and billing details."
    return google_error(429, message, violation, {"retryDelay": "34s"})


class TestGemini:
    @pytest.mark.parametrize(("name", "requests"), [("gemini", 1), ("openai-compatible", 2)])
    def test_it_rejects_a_seed(self, connect, name, requests):
        unknown = google_error(400, 'Invalid JSON payload received. Unknown name "seed"')
        provider, server = connect(name, answer=lambda c: unknown if "seed" in c.body else "{}")
        assert (ask(provider).text, len(server.calls)) == ("{}", requests)

    def test_a_temperature_that_is_ignored_without_a_word_is_still_sent(self, connect):
        provider, server = connect("gemini", "{}", temperature=0.2, reasoning_effort="minimal")
        assert ask(provider).adapted == ()
        body = server.calls[0].body
        assert (body["temperature"], body["reasoning_effort"]) == (0.2, "minimal")

    def test_a_spent_daily_quota_stops_at_once_whatever_wait_it_names(self, connect):
        provider, _ = connect("gemini", over_quota("GenerateRequestsPerDay"))
        error = stop(provider)
        assert error.fault == "quota"
        assert "daily quota for small-1 is used up" in str(error)

    @pytest.mark.parametrize("quota", ["Requests", "GenerateContent input token count limit "])
    def test_a_minutes_quota_is_waited_out(self, connect, quota):
        provider, _ = connect("gemini", over_quota(f"{quota}PerMinute"), "{}")
        waits = []
        assert complete_with_retries(provider, make_request(), waits.append).text == "{}"
        assert waits[0] >= 34

    def test_a_prompt_that_is_counted_but_not_answered_is_an_empty_reply(self, connect):
        reply = ask(connect("gemini", Raw({"model": "m", "usage": {"prompt_tokens": 30}}))[0])
        assert (reply.text, reply.input_tokens) == ("", 30)


def reasoning_model(call):
    if "max_tokens" in call.body:
        message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return Fault(400, message, "unsupported_parameter")
    if "temperature" in call.body:
        return Fault(400, "Unsupported value: 'temperature' does not support 0.2", "unsupported")
    return "{}"


class TestOpenAI:
    def test_reasoning_models_reject_max_tokens_and_a_temperature(self, connect):
        provider, server = connect(
            "openai", answer=reasoning_model, temperature=0.2, reasoning_effort="low"
        )
        assert ask(provider).adapted == ask(provider).adapted == ("max_tokens", "temperature")
        body = server.calls[-1].body
        assert (body["max_completion_tokens"], body["reasoning_effort"]) == (4096, "low")
        assert len(server.calls) == 4

    def test_other_models_reject_a_reasoning_effort(self, connect):
        unknown = Fault(400, "Unrecognized request argument supplied: reasoning_effort")
        provider, server = connect("openai", unknown, "{}", reasoning_effort="low")
        assert ask(provider).adapted == ("reasoning_effort",)
        assert "reasoning_effort" not in server.calls[1].body

    def test_a_prompt_that_is_quoted_back_costs_no_option(self, connect):
        claim = "Claim: the temperature of the sea has not risen since the seed bank opened."
        provider, _ = connect("openai", Fault(400, f"Bad input: {claim}"), temperature=0.2)
        assert "request was rejected" in str(stop(provider, user=claim))

    def test_an_adaptation_that_did_not_help_reaches_no_other_call(self, connect):
        def answer(call):
            if "odd" not in call.user:
                return "{}"
            if len(server.calls) == 2:
                assert ask(provider).adapted == ()
            return Fault(422, f"Unprocessable: {sorted(call.body)}")

        provider, server = connect("openai", answer=answer, temperature=0.2, reasoning_effort="low")
        assert "request was rejected" in str(stop(provider, user="An odd one."))
        assert ask(provider).adapted == ()
        sent = len(server.calls)
        stop(provider, user="An odd one.")
        assert server.calls[sent].body["temperature"] == 0.2

    def test_a_moderated_prompt_is_a_refusal_that_costs_nothing(self, connect):
        provider, _ = connect("openai", Fault(400, "Invalid prompt.", "invalid_prompt"))
        error = stop(provider)
        assert (type(error), error.billed) == (Filtered, "nothing")

    def test_a_request_too_large_for_any_minute_stops_at_once(self, connect):
        message = "Request too large for m on tokens per min (TPM): Limit 30000, Requested 41200."
        provider, _ = connect("openai", Fault(429, message, "rate_limit_exceeded", retry_after=1))
        assert "waiting will not help" in str(stop(provider))

    def test_a_prompt_over_the_context_is_told_so(self, connect):
        message = "This model's maximum context length is 8192 tokens. Your messages had 9000."
        provider, _ = connect("openai", answer=lambda c: Fault(400, message))
        assert "larger context" in str(stop(provider))


class TestOpenRouter:
    @pytest.mark.parametrize("status", [403, 200])
    def test_moderation_is_a_refusal_and_no_fault_of_the_key(self, connect, status):
        flagged = {"reasons": ["hate"], "flagged_input": "Their credit balance is a lie"}
        message = 'm requires moderation on Azure. Your input was flagged for "hate".'
        body = {"error": {"code": 403, "message": message, "metadata": flagged}}
        error = stop(connect("openrouter", Raw(body, status))[0])
        assert (type(error), error.billed) == (Filtered, "nothing")

    @pytest.mark.parametrize(
        ("outcome", "fault"),
        [
            (Fault(403, "Forbidden"), "key"),
            (Raw("<h1>Blocked by the campus content filtering policy</h1>", 403), "other"),
            (Fault(403, "Key limit exceeded (total limit)."), "credit"),
            (Fault(429, "Rate limit exceeded: free-models-per-day."), "quota"),
        ],
    )
    def test_its_other_refusals_keep_their_own_advice(self, connect, outcome, fault):
        assert stop(connect("openrouter", outcome)[0]).fault == fault

    def test_it_passes_on_its_providers_complaint(self, connect):
        raw = json.dumps({"error": {"message": "Unknown field: seed"}})
        error = {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}}
        provider, _ = connect("openrouter", Raw({"error": error}, 400), "{}")
        assert ask(provider).adapted == ("seed",)


@pytest.mark.parametrize("name", ["openai-compatible", "groq"])
class TestAzureAndSomeGroqModels:
    @pytest.mark.parametrize("keyword", ["minimum", "maximum", "minItems", "maxItems"])
    def test_a_rejected_keyword_is_told_in_words_and_still_checked(self, connect, name, keyword):
        def strict(call):
            if keyword in json.dumps(call.schema):
                return Fault(400, f"Invalid schema for response_format: '{keyword}' not permitted.")
            return json.dumps(GOOD | {"score": 140})

        provider, server = connect(name, answer=strict)
        reply = ask(provider, schema=RATING)
        sent = server.calls[1].schema["properties"]
        assert sent["score"] == {"type": "integer", "description": "At least 0. At most 100."}
        assert sent["good"]["description"] == "No fewer items than 1. No more items than 3."
        with pytest.raises(InvalidReply, match="greater than the maximum of 100"):
            read_json(reply, RATING)

    def test_a_model_that_takes_no_schema_at_all_is_a_lasting_fault(self, connect, name):
        provider, _ = connect(name, Fault(400, "This model does not support `json_schema`."))
        assert "supports JSON schema output" in str(stop(provider))


def counted(call):
    return len(f"{call.system} {call.user}".split()) * 13 // 10


def free_plan(call):
    requested = counted(call) + call.body["max_completion_tokens"]
    if requested <= 8000:
        return Answer("{}", input_tokens=counted(call))
    message = f"Request too large on tokens per minute (TPM): Limit 8000, Requested {requested}, "
    return Fault(413, message, "rate_limit_exceeded")


class TestGroq:
    def test_a_413_that_a_shorter_reply_avoids_gets_one(self, connect):
        provider, server = connect("groq", answer=free_plan, reasoning_effort="low")
        adapted = [ask(provider, user=prose(words)).adapted for words in (4000, 4200, 100)]
        assert (adapted, len(server.calls)) == ([("room",), ("room",), ()], 4)
        assert 2000 < server.calls[1].body["max_completion_tokens"] < 2800
        assert server.calls[0].body["reasoning_effort"] == "low"

    def test_a_413_for_the_prompt_alone_stops_at_once(self, connect):
        provider, server = connect("groq", answer=free_plan)
        advice = str(stop(provider, user=prose(7000)))
        assert "higher plan" in advice
        assert advice.endswith("to fit. The limit is 8,000 tokens.")
        assert len(server.calls) == 1

    def test_max_tokens_over_the_models_limit_is_no_fault_of_the_prompt(self, connect):
        message = "`max_completion_tokens` must be less than or equal to `512`, see context_window"
        assert "max tokens is more than" in str(stop(connect("groq", Fault(400, message))[0]))

    def test_a_reply_cut_short_tries_the_full_length_again(self, connect):
        provider, server = connect("groq", answer=free_plan)
        ask(provider, user=prose(4000))
        server.answer = lambda call: Answer("{", "truncated")
        assert [ask(provider, user=prose(4000)).adapted for _ in range(2)] == [("room",), ()]


class TestAnthropic:
    def test_a_key_that_is_tied_to_no_workspace_needs_one(self, connect):
        def answer(call):
            if call.headers.get("anthropic-workspace-id") == "wrkspc_01":
                return "{}"
            return Fault(400, "anthropic-workspace-id is required with this API key")

        without, server = connect("anthropic", answer=answer)
        assert "enter it as the profile's workspace" in str(stop(without))
        assert "anthropic-workspace-id" not in server.calls[0].headers
        assert ask(connect("anthropic", answer=answer, workspace="wrkspc_01")[0]).text == "{}"

    @pytest.mark.parametrize("whose", ["", "workspace "])
    def test_a_spending_limit_may_be_a_workspaces(self, connect, whose):
        limit = Fault(400, f"You have reached your specified {whose}API usage limits.")
        assert "raise the limit" in str(stop(connect("anthropic", limit, workspace="w")[0]))

    def test_an_enums_case_may_vary_after_a_space(self, connect):
        schema = record(verdict={"type": "string", "enum": ["supported", "not covered"]})
        provider, _ = connect("anthropic", '{"verdict": "not Covered"}')
        assert read_json(ask(provider, schema=schema), schema) == {"verdict": "not covered"}

    def test_stop_details_give_a_refusals_reason(self, connect):
        details = {"type": "refusal", "category": "general_harms", "explanation": "It is hateful."}
        body = {"model": "m", "content": [], "stop_reason": "refusal", "stop_details": details}
        reply = ask(connect("anthropic", Raw(body))[0])
        assert reply.text == "It is hateful."
        with pytest.raises(InvalidReply, match=r"^The model refused \(general harms\)\.$"):
            read_json(reply, RATING)

    @pytest.mark.parametrize(("effort", "sent"), [("", None), ("low", "low")])
    def test_it_thinks_at_its_default_effort_unless_told(self, connect, effort, sent):
        provider, server = connect("anthropic", "{}", reasoning_effort=effort)
        ask(provider)
        assert server.calls[0].body["output_config"].get("effort") == sent

    def test_older_models_reject_an_effort(self, connect):
        unknown = Fault(400, "This model does not support the effort parameter.")
        provider, server = connect("anthropic", unknown, "{}", reasoning_effort="low")
        assert ask(provider).adapted == ("reasoning_effort",)
        assert "effort" not in server.calls[1].body["output_config"]

    @pytest.mark.parametrize("workspace", ["", "wrkspc_01"])
    def test_custom_headers_in_the_environment_are_not_sent(self, connect, monkeypatch, workspace):
        names = ("X-Api-Key", "Anthropic-Workspace-Id", "anthropic-version", "X-Team")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "\n".join(f"{n}: ambient" for n in names))
        provider, server = connect("anthropic", "{}", workspace=workspace)
        ask(provider)
        headers = server.calls[0].headers
        assert "ambient" not in str(headers)
        assert headers.get("anthropic-workspace-id", "") == workspace
        assert headers["anthropic-version"] == "2023-06-01"


class TestOllama:
    @pytest.mark.parametrize(
        ("words", "kept", "context"),
        [
            (7500, 4096, None),
            (3300, 2050, None),
            # Too slight for the words to show, but these are the counts that Ollama cuts to.
            (3300, 4096, 4096),
            (3300, 4095, 4096),
        ],
    )
    def test_it_drops_the_start_of_a_long_prompt(self, connect, words, kept, context):
        provider, _ = connect("ollama", Answer("{}", input_tokens=kept), context_tokens=context)
        error = stop(provider, user=prose(words))
        assert (type(error), error.reply.input_tokens) == (PromptCut, kept)
        assert "OLLAMA_CONTEXT_LENGTH" in str(error)

    def test_a_prompt_that_fits_passes(self, connect):
        answer = lambda call: Answer("{}", input_tokens=counted(call))  # noqa: E731
        provider, server = connect("ollama", answer=answer, reasoning_effort="none")
        assert ask(provider, user=prose(2500)).text == "{}"
        assert server.calls[0].body["reasoning_effort"] == "none"


class TestServersOfReasoningModels:
    DRAFT = json.dumps(GOOD | {"score": 15})

    @pytest.mark.parametrize(
        "message",
        [
            {"content": f"<think>Perhaps {DRAFT}</think>\n{json.dumps(GOOD)}"},
            {"content": f"Perhaps {DRAFT}</think>\n{json.dumps(GOOD)}"},
            {"content": json.dumps(GOOD), "reasoning_content": DRAFT},
            {"content": "", "reasoning_content": json.dumps(GOOD)},
            {"content": None, "reasoning": json.dumps(GOOD)},
        ],
    )
    def test_thinking_before_the_json_or_json_in_a_reasoning_field(self, connect, message):
        provider, _ = connect("openai-compatible", completion(message))
        assert read_json(ask(provider), RATING) == GOOD

    @pytest.mark.parametrize(
        ("reasoning", "finish"), [(f"Perhaps {DRAFT}, or more.", "stop"), (DRAFT, "length")]
    )
    def test_a_draft_in_the_reasoning_field_is_no_answer(self, connect, reasoning, finish):
        outcome = completion({"content": "", "reasoning_content": reasoning}, finish)
        reply = ask(connect("openai-compatible", outcome)[0])
        assert self.DRAFT in reply.text
        with pytest.raises(InvalidReply):
            read_json(reply, RATING)

    @pytest.mark.parametrize(
        "wording",
        [
            "This model's maximum context length is 4096 tokens. However, you requested {all} "
            "tokens ({prompt} in the messages, {reply} in the completion).",
            "'max_tokens' or 'max_completion_tokens' is too large: {reply}. This model's maximum "
            "context length is 4096 tokens and your request has {prompt} input tokens",
            "This model's maximum context length is 4096 tokens. However, you requested {reply} "
            "output tokens and your prompt contains at least 1 input tokens.",
            "The request is over the context window.",
        ],
    )
    def test_vllm_refuses_a_prompt_and_max_tokens_over_its_context(self, connect, wording):
        def vllm(call):
            prompt, reply = counted(call), call.body["max_tokens"]
            if prompt + reply <= 4096:
                return Answer("{}", input_tokens=prompt)
            return Fault(400, wording.format(prompt=prompt, reply=reply, all=prompt + reply))

        context = None if "4096" in wording else 4096
        provider, server = connect("openai-compatible", answer=vllm, context_tokens=context)
        assert ask(provider, user=prose(1000)).adapted == ("room",)
        assert server.calls[-1].body["max_tokens"] > 2000
        assert "larger context" in str(stop(provider, user=prose(3200)))


class TestLlamaCpp:
    @pytest.mark.parametrize(
        "counts",
        [
            {"usage": {"prompt_tokens": 2600, "prompt_tokens_details": {"cached_tokens": 2590}}},
            {"usage": {"prompt_tokens": 2600}, "timings": {"cache_n": 2590}},
            {"usage": {"prompt_tokens": 10}, "timings": {"cache_n": 2590}},
        ],
    )
    def test_most_of_a_repeated_prompt_is_cached_and_not_cut(self, connect, counts):
        provider, _ = connect("openai-compatible", completion({"content": "{}"}, **counts))
        reply = ask(provider, user=prose(2000))
        assert (reply.input_tokens, reply.cache_read_tokens) == (10, 2590)

    def test_it_refuses_a_prompt_over_its_context(self, connect):
        message = "request (5200 tokens) exceeds the available context size (4096 tokens)"
        provider, _ = connect("openai-compatible", Fault(400, message), context_tokens=4096)
        assert "larger context" in str(stop(provider, user=prose(4000)))


@pytest.mark.parametrize("name", ["anthropic", "groq", "openai"])
def test_a_pasted_key_is_sent_and_its_refusal_names_no_variable(connect, name):
    pasted = KEY[::-1]
    provider, server = connect(name, Fault(401, f"Wrong key {pasted}"), key=SecretStr(pasted))
    advice = str(stop(provider))
    assert pasted in str(server.calls[0].headers)
    assert "pasted key was refused" in advice
    assert not any(word in advice for word in (pasted[:8], "LOOPBACK_KEY", "restart"))
