"""Claude models, through Anthropic's SDK."""

import anthropic
from anthropic.types import TextBlockParam
from pydantic import BaseModel, ValidationError

from agents.providers.base import Finish, ModelSettings, Reply, Request
from agents.providers.http.chat_completions import ambient_headers
from agents.providers.http.faults import Faults
from agents.providers.http.keys import key_of

DEFAULT_BASE_URL = "https://api.anthropic.com"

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


class _Message(BaseModel):
    model: str
    content: list[_Block]
    stop_reason: str | None
    usage: _Usage | None = None


class AnthropicProvider:
    def __init__(self, settings: ModelSettings) -> None:
        key = key_of(settings)
        # Always explicit, or ANTHROPIC_BASE_URL would send calls where the profile does not say.
        base_url = settings.base_url or DEFAULT_BASE_URL
        self._settings = settings
        self._faults = Faults(settings, base_url, key)
        # They could hold a secret, or replace the key and so bill another account.
        ambient = map(str.lower, ambient_headers("ANTHROPIC_CUSTOM_HEADERS"))
        self._headers: dict[str, str | anthropic.Omit] = dict.fromkeys(ambient, anthropic.omit)
        self._client = anthropic.Anthropic(
            api_key=key, base_url=base_url, timeout=settings.timeout_seconds, max_retries=0
        )
        self._headers |= {name.lower(): text for name, text in self._client.auth_headers.items()}

    def complete(self, request: Request) -> Reply:
        body = self._post(request)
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
        return self._faults.without_key(reply)

    def _post(self, request: Request) -> str:
        system = TextBlockParam(
            type="text", text=request.system, cache_control={"type": "ephemeral"}
        )
        # The API takes no ranges or item counts; this moves them into descriptions.
        schema = anthropic.transform_schema(request.schema)
        try:
            response = self._client.messages.with_raw_response.create(
                model=self._settings.model_id,
                max_tokens=self._settings.max_tokens,
                system=[system] if request.system.strip() else anthropic.omit,
                messages=[{"role": "user", "content": request.user}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
                extra_headers=self._headers,
            )
        except anthropic.APIStatusError as error:
            raise self._faults.from_status(
                error.status_code, error.response.text, error.response.headers
            ) from None
        except anthropic.APITimeoutError:
            raise self._faults.timed_out() from None
        except anthropic.APIConnectionError as error:
            raise self._faults.unreachable(error) from None
        return response.http_response.text
