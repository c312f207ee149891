"""Which providers exist, what settings each takes, and how to build one."""

import math
import re
import threading
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Literal
from urllib.parse import urlsplit

from agents.providers.base import ModelSettings, Provider, ProviderError

EFFORTS = ("none", "minimal", "low", "medium", "high")
LEAST_CONTEXT, MOST_CONTEXT = 1024, 100_000_000
_OPENAI_COMPATIBLE = "agents.providers.openai_compatible:OpenAICompatibleProvider"


@dataclass(frozen=True)
class ProviderSpec:
    label: str
    default_model_id: str
    default_key_env: str
    default_concurrency: int
    # "module:Class", imported only when built, as the SDKs and torch take seconds to load.
    implementation: str
    # "unused" marks a provider that runs in this process, and so takes no key either.
    base_url: Literal["required", "optional", "unused"]
    takes_temperature: bool
    # The price of cached tokens as a multiple of the input price, where a profile gives none.
    cache_read_factor: float = 1
    cache_write_factor: float = 1
    default_base_url: str = ""
    default_context_tokens: int | None = None
    reasoning_efforts: tuple[str, ...] = EFFORTS
    takes_workspace: bool = False
    # Its id in `genai-prices`.
    price_list: str = ""
    # A server on the lab's own hardware, which costs nothing where a profile gives no prices.
    free: bool = False


PROVIDERS: dict[str, ProviderSpec] = {
    "anthropic": ProviderSpec(
        label="Anthropic",
        default_model_id="claude-haiku-5-5",
        default_key_env="ANTHROPIC_API_KEY",
        default_concurrency=8,
        implementation="agents.providers.anthropic_api:AnthropicProvider",
        base_url="optional",
        takes_temperature=False,
        cache_read_factor=0.1,
        cache_write_factor=1.25,
        default_base_url="https://api.anthropic.com",
        reasoning_efforts=("low", "medium", "high"),
        takes_workspace=True,
        price_list="anthropic",
    ),
    "openai-compatible": ProviderSpec(
        label="OpenAI-compatible server",
        default_model_id="",
        default_key_env="",
        default_concurrency=4,
        implementation=_OPENAI_COMPATIBLE,
        base_url="required",
        takes_temperature=True,
    ),
    "groq": ProviderSpec(
        label="Groq",
        default_model_id="openai/gpt-oss-120b",
        default_key_env="GROQ_API_KEY",
        default_concurrency=4,
        implementation="agents.providers.groq_api:GroqProvider",
        base_url="optional",
        takes_temperature=True,
        default_base_url="https://api.groq.com",
        reasoning_efforts=("none", "low", "medium", "high"),
        price_list="groq",
    ),
    "gemini": ProviderSpec(
        label="Google Gemini",
        default_model_id="gemini-3.5-flash-lite",
        default_key_env="GEMINI_API_KEY",
        default_concurrency=4,
        implementation="agents.providers.gemini:GeminiProvider",
        base_url="optional",
        takes_temperature=True,
        default_base_url="https://generativelanguage.googleapis.com/v1beta/openai/",
        price_list="google",
    ),
    "openai": ProviderSpec(
        label="OpenAI",
        default_model_id="gpt-5.4-mini",
        default_key_env="OPENAI_API_KEY",
        default_concurrency=8,
        implementation=_OPENAI_COMPATIBLE,
        base_url="optional",
        takes_temperature=True,
        default_base_url="https://api.openai.com/v1",
        price_list="openai",
    ),
    "openrouter": ProviderSpec(
        label="OpenRouter",
        default_model_id="openai/gpt-oss-120b",
        default_key_env="OPENROUTER_API_KEY",
        default_concurrency=4,
        implementation=_OPENAI_COMPATIBLE,
        base_url="optional",
        takes_temperature=True,
        default_base_url="https://openrouter.ai/api/v1",
        price_list="openrouter",
    ),
    "ollama": ProviderSpec(
        label="Ollama",
        default_model_id="",
        default_key_env="",
        default_concurrency=1,
        implementation=_OPENAI_COMPATIBLE,
        base_url="optional",
        takes_temperature=True,
        default_base_url="http://localhost:11434/v1",
        default_context_tokens=4096,
        reasoning_efforts=("none", "low", "medium", "high"),
        free=True,
    ),
    "local": ProviderSpec(
        label="Local Hugging Face model",
        default_model_id="HuggingFaceTB/SmolLM2-360M-Instruct",
        default_key_env="",
        default_concurrency=1,
        implementation="agents.providers.local.provider:LocalProvider",
        base_url="unused",
        takes_temperature=True,
        reasoning_efforts=(),
    ),
    "rehearsal": ProviderSpec(
        label="Rehearsal (a dry run, not a model)",
        default_model_id="rehearsal",
        default_key_env="",
        default_concurrency=4,
        implementation="agents.providers.rehearsal:RehearsalProvider",
        base_url="unused",
        takes_temperature=False,
        reasoning_efforts=(),
    ),
}

# The settings hold a pasted key, so a new key gets a new provider.
_built: dict[ModelSettings, Provider] = {}
_build_locks: dict[ModelSettings, threading.Lock] = {}


def with_defaults(settings: ModelSettings) -> ModelSettings:
    """Fill a blank model id, base URL and key variable with the provider's own."""
    spec = PROVIDERS.get(settings.provider)
    if spec is None:
        raise ValueError(
            f"There is no provider {settings.provider!r}. Choose one of: {', '.join(PROVIDERS)}."
        )
    return replace(
        settings,
        model_id=settings.model_id.strip() or spec.default_model_id,
        base_url=settings.base_url or spec.default_base_url,
        key_env=settings.key_env or spec.default_key_env,
    )


def destination(settings: ModelSettings) -> tuple[str, str]:
    """The provider and address that calls go to, however the base URL is written."""
    spec = PROVIDERS.get(settings.provider)
    address = settings.base_url or (spec.default_base_url if spec else "")
    return settings.provider, address.rstrip("/")


def reply_settings(settings: ModelSettings) -> tuple[object, ...]:
    """Replies can differ with any of these. Two hosts can serve different weights under one id."""
    sampling = (settings.temperature, settings.reasoning_effort)
    return *destination(settings), settings.model_id, *sampling


def is_free(settings: ModelSettings) -> bool:
    """Whether it runs on the lab's own hardware. Ollama hosts the models that are tagged cloud."""
    spec = PROVIDERS[settings.provider]
    return spec.base_url == "unused" or (spec.free and not settings.model_id.endswith("cloud"))


def check_settings(settings: ModelSettings) -> None:
    """Raise ValueError if these settings can never work. Contacts nothing and reads no key."""
    settings = with_defaults(settings)
    name, spec = settings.provider, PROVIDERS[settings.provider]
    if not settings.model_id:
        raise ValueError(f"The {name} provider needs a model id.")
    if spec.base_url == "unused" and (settings.base_url or settings.key_env or settings.key):
        raise ValueError(f"The {name} provider takes no base URL or key. Leave both blank.")
    if spec.base_url == "required" and not settings.base_url:
        raise ValueError(
            f"The {name} provider needs a base URL, such as http://localhost:11434/v1 for Ollama."
        )
    if settings.base_url:
        check_base_url(settings.base_url)
    if settings.key_env:
        check_key_env(settings.key_env)
    if settings.temperature is not None:
        if not spec.takes_temperature:
            raise ValueError(f"The {name} provider takes no temperature. Leave it blank.")
        if not 0 <= settings.temperature <= 2:
            raise ValueError("The temperature must be between 0 and 2.")
    if settings.max_tokens < 1:
        raise ValueError("Max tokens must be at least 1.")
    if not 0 < settings.timeout_seconds < math.inf:
        raise ValueError("The timeout must be a number of seconds above 0.")
    _check_options(settings, spec)


def _check_options(settings: ModelSettings, spec: ProviderSpec) -> None:
    name, efforts, context = settings.provider, spec.reasoning_efforts, settings.context_tokens
    if settings.reasoning_effort and settings.reasoning_effort not in efforts:
        taken = f"a reasoning effort of {', '.join(efforts)}" if efforts else "no reasoning effort"
        raise ValueError(f"The {name} provider takes {taken}. Blank leaves it to the model.")
    if settings.workspace:
        if not spec.takes_workspace:
            raise ValueError(f"The {name} provider takes no workspace. Leave it blank.")
        check_workspace(settings.workspace)
    if context is not None and not LEAST_CONTEXT <= context <= MOST_CONTEXT:
        raise ValueError(
            f"Context tokens must be from {LEAST_CONTEXT:,} to {MOST_CONTEXT:,}, or blank."
        )


def build_provider(settings: ModelSettings) -> Provider:
    """The one provider for these settings in this process. A failure is not remembered."""
    try:
        check_settings(settings)
    except ValueError as error:
        raise ProviderError(str(error)) from None
    settings = with_defaults(settings)
    # A lock each, so that a model that is downloading holds up no other profile.
    with _build_locks.setdefault(settings, threading.Lock()):
        if settings not in _built:
            module, _, class_name = PROVIDERS[settings.provider].implementation.partition(":")
            _built[settings] = getattr(import_module(module), class_name)(settings)
        return _built[settings]


# No check below repeats the value in its message: it may hold a secret.


def check_base_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        well_formed = False
    if not well_formed or " " in url or not url.isprintable():
        raise ValueError(
            "The base URL must be an http:// or https:// address, such as http://localhost:8080/v1."
        )
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError(
            "The base URL must hold no credentials: no user name, password, ? or # part. "
            "Paste the key under API key, or put it in an environment variable."
        )


def check_workspace(name: str) -> None:
    if name.startswith("sk-") or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError("Give the workspace's id, which begins wrkspc_, not its name or a key.")


def check_key_env(name: str) -> None:
    # Many keys are valid variable names, but they have lower case or a long run with digits.
    has_random_run = any(len(part) >= 20 and not part.isalpha() for part in name.split("_"))
    if has_random_run or not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "Give the name of the environment variable that holds the key, in capitals, "
            "such as MY_API_KEY. The key itself goes under API key in the admin."
        )
