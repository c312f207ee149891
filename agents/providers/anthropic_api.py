"""Claude models, through Anthropic's SDK."""

from dataclasses import replace
from typing import Any, cast

import anthropic
from anthropic.types import OutputConfigParam, TextBlockParam
from pydantic import BaseModel, ValidationError

from agents.providers.base import Finish, ModelSettings, Reply, Request
from agents.providers.http.adapting import Terms
from agents.providers.http.chat_completions import ambient_headers
from agents.providers.http.provider import ServerProvider
from agents.providers.registry import PROVIDERS

DEFAULT_BASE_URL = PROVIDERS["anthropic"].default_base_url
_API_VERSION = "2023-06-01"

# Any other stop reason means that the reply was cut short.
_FINISHES: dict[str | None, Finish] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    # Finished, and paid for, but malformed: the caller's validation rejects and counts it.
    "schema_enforcement_failed": "complete",
    "refusal": "refused",
}


# The SDK does not validate responses, so these declare the parts that we rely on.
class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _StopDetails(BaseModel):
    category: str | None = None
    explanation: str | None = None


class _Message(BaseModel):
    model: str
    content: list[_Block]
    stop_reason: str | None
    stop_details: _StopDetails | None = None
    usage: _Usage | None = None


class AnthropicProvider(ServerProvider):
    _sdk = anthropic
    _optional = ("reasoning_effort",)

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(replace(settings, base_url=settings.base_url or DEFAULT_BASE_URL))
        # They could hold a secret, or replace the key or workspace and so bill another account.
        ambient = ambient_headers("ANTHROPIC_CUSTOM_HEADERS")
        self._client = anthropic.Anthropic(
            api_key=self._key,
            # Here, since the SDK ignores a request's wish to omit the workspace.
            default_headers=cast(dict[str, str], dict.fromkeys(ambient, anthropic.omit)),
            **self._client_options(),
        )
        self._headers = {**self._client.auth_headers, "anthropic-version": _API_VERSION}

    def _send(self, request: Request, terms: Terms) -> Any:
        system = TextBlockParam(
            type="text", text=request.system, cache_control={"type": "ephemeral"}
        )
        # The API takes no ranges or item counts; this moves them into descriptions.
        schema = anthropic.transform_schema(terms.schema)
        output = OutputConfigParam(format={"type": "json_schema", "schema": schema})
        if effort := terms.options.get("reasoning_effort"):
            output["effort"] = effort
        return self._client.messages.with_raw_response.create(
            model=self._settings.model_id,
            max_tokens=terms.max_tokens,
            system=[system] if request.system.strip() else anthropic.omit,
            messages=[{"role": "user", "content": request.user}],
            output_config=output,
            workspace_id=self._settings.workspace or anthropic.omit,
            extra_headers=self._headers,
        )

    def _list_models(self, **options: Any) -> Any:
        workspace = self._settings.workspace or anthropic.omit
        return super()._list_models(limit=1000, workspace_id=workspace)

    def _read(self, body: str) -> Reply:
        try:
            message = _Message.model_validate_json(body)
        except ValidationError:
            raise self._faults.not_a_reply(body) from None
        usage = message.usage or _Usage()
        reply = Reply(
            text="".join(block.text for block in message.content if block.type == "text"),
            finish=_FINISHES.get(message.stop_reason, "truncated"),
            model=message.model,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_input_tokens or 0,
            cache_write_tokens=usage.cache_creation_input_tokens or 0,
        )
        if reply.finish == "refused" and message.stop_details:
            return _with_reason(reply, message.stop_details)
        return reply


def _with_reason(reply: Reply, details: _StopDetails) -> Reply:
    """The explanation may quote the prompt, so only the category is shown with the run."""
    text = "\n\n".join(filter(None, [reply.text, details.explanation]))
    category = (details.category or "").replace("_", " ")
    return replace(reply, text=text, problem=category and f"The model refused ({category}).")
