from argparse import ArgumentParser
from typing import Any

from agents.models import ModelProfile
from agents.models.profiles import PRICE_FIELDS
from agents.providers.registry import EFFORTS, PROVIDERS
from annotation.errors import InputError, validate
from annotation.limits import limit_of
from annotation.management.base import DomainCommand

FIELDS = (
    "name",
    "provider",
    "model_id",
    "base_url",
    "key_env",
    "concurrency",
    "temperature",
    "reasoning_effort",
    "workspace",
    "context_tokens",
    "max_tokens",
    "timeout_seconds",
    "requests_per_minute",
    "tokens_per_minute",
    *PRICE_FIELDS,
)


class Command(DomainCommand):
    help = "Add a model profile for runs to use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--provider", required=True, choices=list(PROVIDERS))
        parser.add_argument("--model-id", metavar="ID")
        parser.add_argument("--base-url", metavar="URL")
        parser.add_argument("--key-env", metavar="VAR", help="the variable's name, not the key")
        parser.add_argument("--concurrency", metavar="N", **_number("concurrency"))
        parser.add_argument("--temperature", metavar="T", **_number("temperature"))
        parser.add_argument("--reasoning-effort", choices=EFFORTS)
        parser.add_argument("--workspace", metavar="ID", help="Anthropic's, for a key tied to none")
        parser.add_argument(
            "--context-tokens", metavar="N", **_number("context_tokens", "prompt plus reply")
        )
        parser.add_argument("--max-tokens", metavar="N", **_number("max_tokens"))
        parser.add_argument(
            "--timeout", metavar="S", dest="timeout_seconds", **_number("timeout_seconds")
        )
        parser.add_argument("--requests-per-minute", metavar="N", **_number("requests_per_minute"))
        parser.add_argument("--tokens-per-minute", metavar="N", **_number("tokens_per_minute"))
        for name in PRICE_FIELDS:
            flag = f"--{name.replace('_', '-')}"
            parser.add_argument(flag, metavar="USD", **_number(name, "for a million tokens"))
        parser.add_argument(
            "--from-price-list", action="store_true", help="take the prices from genai-prices"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        profile = ModelProfile(**{key: options[key] for key in FIELDS if options[key] is not None})
        if profile.context_tokens is None:
            profile.context_tokens = PROVIDERS[profile.provider].default_context_tokens
        validate(profile)
        if options["from_price_list"]:
            _take_listed_prices(profile)
        profile.save()
        self.stdout.write(f"Added the model {profile}: {profile.provider}, {profile.model_id}.")
        if profile.price_source:
            self.stdout.write(
                f"A million tokens cost ${profile.input_price:g} as input and "
                f"${profile.output_price:g} as output, from {profile.price_source}."
            )


def _number(field: str, about: str = "") -> dict[str, Any]:
    return limit_of(ModelProfile, field).argument(about)


def _take_listed_prices(profile: ModelProfile) -> None:
    if any(getattr(profile, name) is not None for name in PRICE_FIELDS):
        raise InputError("Give prices or --from-price-list, not both.")
    profile.take_suggested_prices()
    if not profile.price_source:
        raise InputError(
            f"No prices are known for {profile.model_id}. Give --input-price and --output-price."
        )
