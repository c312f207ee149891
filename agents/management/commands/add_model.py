from argparse import ArgumentParser
from typing import Any

from agents.models import ModelProfile
from agents.providers.registry import PROVIDERS
from annotation.errors import validate
from annotation.management.base import DomainCommand

FIELDS = (
    "name",
    "provider",
    "model_id",
    "base_url",
    "key_env",
    "concurrency",
    "temperature",
    "max_tokens",
    "timeout_seconds",
    "requests_per_minute",
    "tokens_per_minute",
    "input_price",
    "output_price",
    "cache_read_price",
    "cache_write_price",
)


class Command(DomainCommand):
    help = "Add a model profile for runs to use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--provider", required=True, choices=list(PROVIDERS))
        parser.add_argument("--model-id", metavar="ID")
        parser.add_argument("--base-url", metavar="URL")
        parser.add_argument("--key-env", metavar="VAR", help="the variable's name, not the key")
        parser.add_argument("--concurrency", type=int, metavar="N")
        parser.add_argument("--temperature", type=float, metavar="T")
        parser.add_argument("--max-tokens", type=int, metavar="N")
        parser.add_argument("--timeout", type=float, metavar="S", dest="timeout_seconds")
        parser.add_argument("--requests-per-minute", type=int, metavar="N")
        parser.add_argument("--tokens-per-minute", type=int, metavar="N")
        for tokens in ("input", "output", "cache-read", "cache-write"):
            parser.add_argument(
                f"--{tokens}-price", type=float, metavar="USD", help="for a million tokens"
            )

    def handle(self, *args: Any, **options: Any) -> None:
        profile = ModelProfile(**{key: options[key] for key in FIELDS if options[key] is not None})
        validate(profile)
        profile.save()
        self.stdout.write(f"Added the model {profile}: {profile.provider}, {profile.model_id}.")
