"""What each real SDK must do against a loopback server."""

import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from threading import Barrier

import pytest

from agents.providers.base import ModelSettings, ProviderError, Reply, TransientError
from agents.providers.registry import build_provider
from agents.providers.retry import complete_with_retries
from tests.agents.providers.samples import KEY, make_request
from tests.loopback import Answer, Drip, Fault, Hangup, Loopback, Raw


@pytest.fixture(params=["anthropic", "groq", "gemini", "openai-compatible"])
def name(request):
    return request.param


def failure(provider):
    with pytest.raises(ProviderError) as caught:
        provider.complete(make_request())
    return caught.value


def test_a_reply_carries_text_model_and_token_counts(connect, name):
    text = '{"reply": "Poissons rouges \u00e0 m\u00e9moire \U0001f41f"}'
    provider, server = connect(name, Answer(text, "complete", "small-2", 11, 13, 170, 19))
    request = make_request()
    assert provider.complete(request) == Reply(text, "complete", "small-2", 11, 13, 170, 19)
    [call] = server.calls
    assert (call.system, call.user, call.schema) == (request.system, request.user, request.schema)
    limit = "max_completion_tokens" if name == "groq" else "max_tokens"
    assert (call.body["model"], call.body[limit]) == ("small-1", 4096)
    assert call.headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("finish", ["truncated", "refused"])
@pytest.mark.parametrize("text", ["", '{"reply": "Gold'])
def test_an_unfinished_reply_is_returned_with_its_cost(connect, name, finish, text):
    provider, _ = connect(name, Answer(text, finish, output_tokens=9))
    reply = provider.complete(make_request())
    assert (reply.finish, reply.output_tokens) == (finish, 9)


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_passing_fault_is_transient_and_the_sdk_does_not_retry(connect, name, status):
    provider, server = connect(name, Fault(status, "Not now", retry_after=7))
    error = failure(provider)
    assert (type(error), error.retry_after, len(server.calls)) == (TransientError, 7, 1)
    assert f"answered {status}: Not now" in str(error)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"Retry-After": "0.5"}, 0.5),
        ({"Retry-After": "2", "Retry-After-Ms": "1500"}, 1.5),
        ({"Retry-After": "Sat, 01 Jan 2000 00:00:00 GMT"}, 0),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "nan"}, None),
        ({"Retry-After": "-3"}, None),
    ],
)
def test_forms_of_retry_after(connect, name, headers, seconds):
    provider, _ = connect(name, Raw("<h1>Busy</h1>", 503, headers))
    assert failure(provider).retry_after == seconds


def test_retry_after_as_a_future_date(connect, name):
    moment = format_datetime(datetime.now(UTC) + timedelta(hours=2), usegmt=True)
    provider, _ = connect(name, Fault(429, retry_after=moment))
    assert failure(provider).retry_after == pytest.approx(7200, abs=120)


@pytest.mark.parametrize(
    ("outcome", "advice"),
    [
        (Fault(401), "key in LOOPBACK_KEY was refused"),
        (Fault(403), "key in LOOPBACK_KEY was refused"),
        (Fault(400, "Please pass a valid API key"), "key in LOOPBACK_KEY was refused"),
        (Fault(404), "small-1 was not found"),
        (Fault(400, code="model_decommissioned"), "may have been retired"),
        (Fault(402), "Add credit"),
        (Fault(400, "The credit balance is too low"), "Add credit"),
        (Fault(429, code="insufficient_quota"), "Add credit"),
        (Fault(429, code="enforced_spend_limit_reached"), "Add credit"),
        (Fault(400, code="blocked_api_access"), "Add credit"),
        (Fault(429, "Your prepayment credits are depleted."), "Add credit"),
        (Fault(400, "No schemas here"), "answered 400: No schemas here"),
        (Fault(413), "prompt of this length"),
        (Raw("<html>Sign in</html>"), "not of a web page"),
        (Raw(["unexpected"]), "other than a model's reply"),
    ],
)
def test_a_lasting_fault_says_what_to_do(connect, name, outcome, advice):
    provider, server = connect(name, outcome)
    error = failure(provider)
    assert (isinstance(error, TransientError), len(server.calls)) == (False, 1)
    assert advice in str(error)


def test_a_key_does_not_follow_a_redirect_to_another_server(connect, name):
    with Loopback(lambda call: "{}") as elsewhere:
        moved = lambda call: Raw("", 307, {"Location": elsewhere.url + call.path})  # noqa: E731
        provider, server = connect(name, answer=moved)
        with suppress(ProviderError):
            provider.complete(make_request())
    assert KEY in str(server.calls)
    assert KEY not in str(elsewhere.calls)


def test_the_list_of_models_is_asked_for_with_the_key(connect, name):
    provider, server = connect(name)
    status, body = provider.ask_for_models()
    assert (status, "small-1" in body) == (200, True)
    assert KEY in str(server.listings)


def test_silence_times_out(connect, name):
    provider, _ = connect(name, Hangup(after_seconds=60), timeout_seconds=0.2)
    with pytest.raises(TransientError, match=r"within 0\.2 seconds"):
        provider.complete(make_request())


HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"


@pytest.mark.parametrize(
    "drip",
    [Drip(HEAD + b"X-Slow: ", b"a"), Drip(HEAD + b"\r\n"), Drip(b"", b"HTTP/1.1 102 Wait\r\n\r\n")],
    ids=["headers", "body", "interim responses"],
)
def test_a_server_that_drips_bytes_cannot_hold_a_call(connect, name, drip):
    provider, _ = connect(name, drip, timeout_seconds=0.2)
    before = set(threading.enumerate())
    error = failure(provider)
    assert (type(error), error.fault, error.maybe_charged) == (TransientError, "time-out", True)
    assert all("process_request" in new.name for new in set(threading.enumerate()) - before)


def test_an_endless_answer_is_not_kept(connect, name):
    provider, _ = connect(name, Drip(HEAD + b"\r\n", b" " * 2**20, every_seconds=0))
    assert "more than 32 MB" in str(failure(provider))


@pytest.mark.parametrize("outcome", [Hangup(), Raw("cut", headers={"Content-Length": "999"})])
def test_a_dropped_connection_is_transient(connect, name, outcome):
    provider, _ = connect(name, outcome)
    with pytest.raises(TransientError, match=r"connection to 127\.0\.0\.1"):
        provider.complete(make_request())


def test_a_stopped_server_is_transient(name, monkeypatch):
    monkeypatch.setenv("LOOPBACK_KEY", KEY)
    with Loopback(str) as server:
        provider = build_provider(ModelSettings(name, "m", server.url, "LOOPBACK_KEY"))
    with pytest.raises(TransientError, match="server is running") as caught:
        provider.complete(make_request())
    assert not caught.value.maybe_charged


@pytest.mark.parametrize(
    "outcome",
    [
        Fault(401, f"Wrong key: {KEY}."),
        Fault(401, f"Wrong key: ***{KEY[-10:]}"),
        Fault(500, f"{'x ' * 140}{KEY}"),
        Raw(f"<p>Authorization: Bearer {KEY}</p>"),
        Raw({"echo": KEY}),
        Raw({"detail": KEY}, 422),
    ],
)
def test_an_echoed_key_is_in_no_message_or_traceback(connect, name, outcome):
    provider, _ = connect(name, outcome)
    printed = "".join(traceback.format_exception(failure(provider)))
    assert "[key]" in printed
    assert not any(KEY[start : start + 8] in printed for start in range(len(KEY) - 7))


def test_a_key_echoed_in_a_reply_is_removed(connect, name):
    provider, _ = connect(name, Answer(f"You sent {KEY}.", model=KEY))
    reply = provider.complete(make_request())
    assert (reply.text, reply.model) == ("You sent [key].", "[key]")


@pytest.mark.parametrize(
    ("outcome", "fault", "maybe_charged"),
    [
        (Fault(429), "rate limit", False),
        (Fault(529), "server", False),
        (Fault(504), "server", True),
        (Hangup(), "connection", True),
        (Fault(401), "key", False),
        (Fault(404), "model", False),
        (Fault(402), "credit", False),
    ],
)
def test_a_fault_says_whether_it_may_have_cost_money(connect, name, outcome, fault, maybe_charged):
    error = failure(connect(name, outcome)[0])
    assert (error.fault, error.maybe_charged) == (fault, maybe_charged)


def test_a_long_error_page_is_cut(connect, name):
    provider, _ = connect(name, Raw("error\x00\n" * 5000, 502))
    message = str(failure(provider))
    assert len(message) < 500
    assert message.isprintable()


def test_retries_ride_out_a_bad_spell(connect, name):
    provider, server = connect(name, Fault(429, retry_after=20), Fault(529), Hangup(), "{}")
    waits = []
    assert complete_with_retries(provider, make_request(), waits.append).text == "{}"
    assert (len(server.calls), len(waits)) == (4, 3)
    assert waits[0] >= 20


def test_calls_overlap_and_keep_their_own_replies(connect, name):
    users = [f"claim {n}" for n in range(8)]
    all_arrived = Barrier(len(users))

    def echo(call):
        all_arrived.wait(timeout=60)
        return call.user

    provider, _ = connect(name, answer=echo)
    with ThreadPoolExecutor(len(users)) as pool:
        replies = pool.map(provider.complete, [make_request(user=user) for user in users])
    assert [reply.text for reply in replies] == users
