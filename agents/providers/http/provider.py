"""One call to a server, whichever SDK makes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any

from agents.providers.base import Adapted, ModelSettings, Reply, Request, TransientError
from agents.providers.http.adapting import ADAPTATIONS, Adapter, Terms
from agents.providers.http.complaints import error_message, status_within
from agents.providers.http.cut_prompts import was_cut
from agents.providers.http.deadline import HOOKS, Endless, Overdue, deadline
from agents.providers.http.faults import Faults, Filtered
from agents.providers.http.keys import key_of
from agents.providers.http.redaction import without_prompt


class ServerProvider(ABC):
    # The three SDKs name their errors and their clients' options alike.
    _sdk: ModuleType
    # The keys of ADAPTATIONS that its protocol has.
    _optional: Collection[str]
    _client: Any
    _headers: Mapping[str, Any]

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = key_of(settings)
        self._faults = Faults(settings, settings.base_url, self._key)
        self._adapter = Adapter(settings, self._optional)

    def complete(self, request: Request) -> Reply:
        terms = self._adapter.terms(request)
        status, body, headers = self._exchange(lambda: self._send(request, terms))
        if status < 300:
            status = status_within(body) or status
        reply = self._read(body) if status < 300 else self._reply_in_error(body)
        if reply is None:
            error = self._error(request, terms, status, body, headers)
            if not isinstance(error, TransientError):
                self._adapter.end_trial(request, answered=False)
            raise error
        self._adapter.end_trial(request, answered=True)
        reply = replace(self._faults.without_key(reply), adapted=terms.adapted)
        if was_cut(request, reply, self._settings.context_tokens):
            raise self._faults.cut(request, reply)
        if reply.finish == "truncated":
            self._adapter.forget_room(request)
        return reply

    def ask_for_models(self) -> tuple[int, str]:
        """The status and body of the server's list of models."""
        status, body, _ = self._exchange(self._list_models)
        return status, body

    def _list_models(self, **options: Any) -> Any:
        return self._client.models.with_raw_response.list(extra_headers=self._headers, **options)

    @abstractmethod
    def _send(self, request: Request, terms: Terms) -> Any:
        """The SDK's raw response."""

    @abstractmethod
    def _read(self, body: str) -> Reply: ...

    def _reply_in_error(self, body: str) -> Reply | None:
        return None

    def _client_options(self) -> dict[str, Any]:
        return {
            # Always explicit, or a variable would send calls where the profile does not say.
            "base_url": self._settings.base_url,
            "timeout": self._settings.timeout_seconds,
            "max_retries": 0,
            "http_client": self._sdk.DefaultHttpxClient(event_hooks=HOOKS),
        }

    def _exchange(self, send: Callable[[], Any]) -> tuple[int, str, Mapping[str, str]]:
        try:
            with deadline(self._settings.timeout_seconds):
                response = send().http_response
        except self._sdk.APIStatusError as error:
            response = error.response
        except (self._sdk.APITimeoutError, Overdue):
            raise self._faults.timed_out() from None
        except Endless:
            raise self._faults.endless() from None
        except self._sdk.APIConnectionError as error:
            raise self._faults.unreachable(error) from None
        return response.status_code, response.text, response.headers

    def _error(
        self, request: Request, terms: Terms, status: int, body: str, headers: Mapping[str, str]
    ) -> Exception:
        error = self._faults.from_status(status, body, headers)
        if error.fault in {"request", "size"} and not isinstance(error, Filtered):
            # A claim about the temperature, quoted back, is no complaint about that option.
            message = without_prompt(error_message(body)[:10_000], request)
            if name := self._adapter.learn(request, terms, status, message):
                return Adapted(ADAPTATIONS[name], fault=error.fault)
        return error
