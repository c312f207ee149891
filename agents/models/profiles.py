import math
from dataclasses import astuple
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from agents.providers.base import ModelSettings
from agents.providers.prices import FREE, Prices
from agents.providers.registry import PROVIDERS, check_settings, with_defaults


def provider_choices() -> list[tuple[str, str]]:
    return [(name, spec.label) for name, spec in PROVIDERS.items()]


def effort_choices() -> list[tuple[str, str]]:
    return [(name, name.capitalize()) for name in ("none", "minimal", "low", "medium", "high")]


def _limit(help_text: str) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text=help_text
    )


def _price(help_text: str) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0)], help_text=help_text
    )


class ModelProfile(models.Model):
    """A language model and how to reach it. It names the variable that holds a key, never a key."""

    name = models.CharField(max_length=100, unique=True)
    provider = models.CharField(max_length=40, choices=provider_choices)
    model_id = models.CharField(
        max_length=300, blank=True, help_text="Leave empty for the provider's default."
    )
    base_url = models.CharField(
        "base URL", max_length=300, blank=True, help_text="Such as http://localhost:11434/v1"
    )
    key_env = models.CharField(
        "key variable",
        max_length=300,
        blank=True,
        help_text="The name of the environment variable that holds the API key. Not the key.",
    )
    concurrency = models.PositiveSmallIntegerField(
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(256)],
        help_text="Calls at once, over all runs and workers. Leave empty for the default.",
    )
    requests_per_minute = _limit("Over all runs and workers. Leave empty for no limit.")
    tokens_per_minute = _limit("Of prompts, judged by their length. Leave empty for no limit.")
    context_tokens = _limit(
        "The most that the server takes in one call, prompt and reply together. Ollama's is often "
        "4,096. Leave empty for a hosted model."
    )
    # When those two limits next allow a request.
    next_call_at = models.DateTimeField(null=True, blank=True, editable=False)
    # The run that the next free slot is kept for, so that a large run cannot starve a small one.
    turn_run_id = models.BigIntegerField(null=True, blank=True, editable=False)
    turn_ends_at = models.DateTimeField(null=True, blank=True, editable=False)
    input_price = _price("")
    output_price = _price("Thinking counts as output.")
    cache_read_price = _price("Leave empty for the input price, or a tenth of it at Anthropic.")
    cache_write_price = _price("Leave empty for the input price, or 1.25 times it at Anthropic.")
    # Where the prices came from, and when. Empty for those that a researcher typed.
    price_source = models.CharField(max_length=100, blank=True)
    reasoning_effort = models.CharField(
        max_length=20,
        blank=True,
        choices=effort_choices,
        help_text="How long the model thinks, which is paid for. Leave empty for its default.",
    )
    workspace = models.CharField(
        max_length=100, blank=True, help_text="Anthropic's id of it, if the key is tied to none."
    )
    temperature = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="Leave empty for the model's default.",
    )
    max_tokens = models.PositiveIntegerField(
        default=ModelSettings.max_tokens,
        validators=[MinValueValidator(16)],
        help_text="The longest reply, thinking included.",
    )
    timeout_seconds = models.FloatField(
        default=ModelSettings.timeout_seconds, validators=[MinValueValidator(1)]
    )

    class Meta:
        ordering = ["name"]
        verbose_name = "model"

    def __str__(self) -> str:
        return f"{self.name} (dry run, no real model)" if self.is_rehearsal else self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        # A wait that the old limits imposed must not outlast them.
        self.next_call_at = None
        super().save(*args, **kwargs)

    def clean(self) -> None:
        spec = PROVIDERS.get(self.provider)
        if spec is None:
            return  # The field's own validation reports it.
        filled = with_defaults(self.settings())
        self.model_id, self.key_env = filled.model_id, filled.key_env
        if self.concurrency is None:
            self.concurrency = spec.default_concurrency
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError("Give both the input price and the output price, or neither.")
        if (prices := self.prices()) and not all(map(math.isfinite, astuple(prices))):
            raise ValidationError("A price must be a number.")
        try:
            check_settings(self.settings())
        except ValueError as error:
            raise ValidationError(str(error)) from error

    @property
    def is_rehearsal(self) -> bool:
        return self.provider == "rehearsal"

    def settings(self) -> ModelSettings:
        return ModelSettings(
            provider=self.provider,
            model_id=self.model_id,
            base_url=self.base_url,
            key_env=self.key_env,
            temperature=self.temperature,
            max_tokens=self.max_tokens,
            timeout_seconds=self.timeout_seconds,
            reasoning_effort=self.reasoning_effort,
            workspace=self.workspace,
            context_tokens=self.context_tokens,
        )

    def prices(self) -> Prices | None:
        """None where they are unknown. A model that runs in this process costs nothing."""
        spec = PROVIDERS[self.provider]
        if self.input_price is None or self.output_price is None:
            return FREE if spec.base_url == "unused" else None
        read, write = self.cache_read_price, self.cache_write_price
        return Prices(
            self.input_price,
            self.output_price,
            self.input_price * spec.cache_read_factor if read is None else read,
            self.input_price * spec.cache_write_factor if write is None else write,
        )


class StoredKey(models.Model):
    """A pasted API key, encrypted. It has a table of its own, which backups leave out."""

    profile = models.OneToOneField(ModelProfile, models.CASCADE, related_name="stored_key")
    encrypted = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"The key of {self.profile}"
