"""A model server on 127.0.0.1 that speaks Anthropic messages and OpenAI chat completions.

    with Loopback(lambda call: '{"reply": "Hello"}') as server:
        settings = ModelSettings("openai-compatible", "any-model", base_url=server.url)

`answer(call)` runs on the connection's own thread, and returns the reply text or an
Answer, Fault, Raw, Hangup or Drip. The same `url` serves both formats, and so every SDK.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    format: str  # "anthropic" or "openai"
    system: str
    user: str
    schema: dict
    body: dict
    headers: dict  # names in lower case
    path: str = ""


@dataclass(frozen=True)
class Answer:
    text: str = ""
    finish: str = "complete"  # or "truncated", "refused", or a stop reason to send as it is
    model: str = ""  # blank repeats the model asked for
    input_tokens: int | None = None  # uncached; None is 100, or a fair count of a long prompt
    output_tokens: int = 20
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class Fault:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    retry_after: float | str | None = None


@dataclass(frozen=True)
class Raw:
    """A response sent as it is: text as HTML, anything else as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hangup:
    """Close the connection unanswered, after a silence that ends early if the server stops."""

    after_seconds: float = 0


@dataclass(frozen=True)
class Drip:
    """Send `start`, and then `drop` again and again, until the client or the server gives up."""

    start: bytes
    drop: bytes = b" "
    every_seconds: float = 0.02


class Loopback:
    def __init__(self, answer):
        self.answer = answer
        self.calls = []
        # Ids, or a Raw. Each request for them is kept as (path, headers).
        self.models = ["small-1"]
        self.listings = []

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self._stopped = threading.Event()
        self._errors = []
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()
        # Otherwise a failed assertion in `answer` would pass for a server fault.
        if self._errors:
            raise self._errors[0]


class _Server(ThreadingHTTPServer):
    # The default of 5 stalls parallel callers.
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    # HTTP/1.0, the default, leaves no open connection for a cached client to reuse later.
    disable_nagle_algorithm = True

    def do_GET(self):
        loopback = self.server.loopback
        headers = {name.lower(): value for name, value in self.headers.items()}
        loopback.listings.append((self.path, headers))
        models = loopback.models
        if not isinstance(models, Raw):
            models = Raw({"data": [{"id": name} for name in models], "has_more": False})
        self._send(models)

    def do_POST(self):
        loopback = self.server.loopback
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.path.endswith("/v1/messages"):
            parse, render = _anthropic_call, _anthropic_body
        elif self.path.endswith("/chat/completions"):
            parse, render = _openai_call, _openai_body
        else:
            self._send(Raw("No such path.", 404))
            return
        try:
            call = replace(parse(body, headers), path=self.path)
            loopback.calls.append(call)
            outcome = loopback.answer(call)
            if isinstance(outcome, Hangup):
                loopback._stopped.wait(outcome.after_seconds)
                return
            if isinstance(outcome, Drip):
                self._drip(outcome, loopback._stopped)
                return
            response = _response(outcome, call, render)
        except Exception as error:
            loopback._errors.append(error)
            response = Raw(f"The test's answer raised {error!r}", 400)
        self._send(response)

    def _drip(self, drip, stopped):
        with suppress(OSError):
            self.wfile.write(drip.start)
            while not stopped.wait(drip.every_seconds):
                self.wfile.write(drip.drop)

    def _send(self, response):
        is_page = isinstance(response.body, str)
        content = (response.body if is_page else json.dumps(response.body)).encode()
        headers = {
            "Content-Type": "text/html" if is_page else "application/json",
            "Content-Length": str(len(content)),
            **response.headers,
        }
        with suppress(ConnectionError):  # the client may have timed out or been killed
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args):
        pass


def _response(outcome, call, render):
    if isinstance(outcome, Raw):
        return outcome
    if isinstance(outcome, Fault):
        headers = {} if outcome.retry_after is None else {"Retry-After": str(outcome.retry_after)}
        return Raw(_error_body(outcome, call), outcome.status, headers)
    answer = Answer(outcome) if isinstance(outcome, str) else outcome
    if answer.input_tokens is None:
        # Far too few would mean that the prompt was cut.
        size = len((call.system + call.user).encode())
        answer = replace(answer, input_tokens=size // 4 if size > 2400 else 100)
    return Raw(render(answer, call))


def _error_body(fault, call):
    error = {"type": "api_error", "message": fault.message}
    if call.format == "openai":
        return {"error": {**error, "code": fault.code}}
    if fault.code:
        error["details"] = {"error_code": fault.code}
    return {"type": "error", "error": error}


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _said_by(role, body):
    return "".join(_text(turn["content"]) for turn in body["messages"] if turn["role"] == role)


def _anthropic_call(body, headers):
    schema = body["output_config"]["format"]["schema"]
    system = _text(body.get("system", ""))
    return Call("anthropic", system, _said_by("user", body), schema, body, headers)


def _openai_call(body, headers):
    schema = body["response_format"]["json_schema"]["schema"]
    return Call("openai", _said_by("system", body), _said_by("user", body), schema, body, headers)


def _anthropic_body(answer, call):
    reasons = {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "id": "msg_loopback",
        "type": "message",
        "role": "assistant",
        "model": answer.model or call.body["model"],
        "content": [{"type": "text", "text": answer.text}] if answer.text else [],
        "stop_reason": reasons.get(answer.finish, answer.finish),
        "stop_sequence": None,
        "usage": {
            "input_tokens": answer.input_tokens,
            "output_tokens": answer.output_tokens,
            "cache_read_input_tokens": answer.cache_read_tokens,
            "cache_creation_input_tokens": answer.cache_write_tokens,
        },
    }


def _openai_body(answer, call):
    reasons = {"complete": "stop", "truncated": "length", "refused": "stop"}
    message = {"role": "assistant", "content": answer.text, "refusal": None}
    if answer.finish == "refused":
        message |= {"content": None, "refusal": answer.text or "Declined."}
    reason = reasons.get(answer.finish, answer.finish)
    prompt_tokens = answer.input_tokens + answer.cache_read_tokens + answer.cache_write_tokens
    return {
        "id": "chatcmpl-loopback",
        "object": "chat.completion",
        "created": 0,
        "model": answer.model or call.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": answer.output_tokens,
            "total_tokens": prompt_tokens + answer.output_tokens,
            "prompt_tokens_details": {
                "cached_tokens": answer.cache_read_tokens,
                "cache_write_tokens": answer.cache_write_tokens,
            },
        },
    }


def never_answering(settings):
    """In place of a test of the connection. It is here so that a new process can import it."""
    threading.Event().wait(100)


def valid_answer(call):
    """A reply that fits whichever role is asking."""

    def fill(schema):
        if schema["type"] == "object":
            return {name: fill(part) for name, part in schema["properties"].items()}
        if schema["type"] == "array":
            return [fill(schema["items"])]
        return 1 if schema["type"] == "integer" else "Some words."

    return json.dumps(fill(call.schema))
