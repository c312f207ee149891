import math
from collections.abc import Collection
from dataclasses import astuple, replace
from typing import Any

from django.conf import settings as site
from django.core.exceptions import ValidationError
from django.db import models, transaction

from agents.providers.base import ModelSettings
from agents.providers.price_list import suggest_prices
from agents.providers.prices import FREE, Prices
from agents.providers.registry import (
    EFFORTS,
    LEAST_CONTEXT,
    MOST_CONTEXT,
    PROVIDERS,
    check_settings,
    destination,
    is_free,
    with_defaults,
)
from annotation.limits import Limit, stored_past_limits

PRICE_FIELDS = ("input_price", "output_price", "cache_read_price", "cache_write_price")
A_MINUTE = Limit(1, 2_000_000_000)


def provider_choices() -> list[tuple[str, str]]:
    return [(name, spec.label) for name, spec in PROVIDERS.items()]


def effort_choices() -> list[tuple[str, str]]:
    return [(name, name.capitalize()) for name in EFFORTS]


def _limit(
    help_text: str, limit: Limit = A_MINUTE
) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(
        null=True, blank=True, validators=limit.validators, help_text=help_text
    )


def _price(help_text: str) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(
        null=True, blank=True, validators=Limit(0, 1_000_000).validators, help_text=help_text
    )


class ModelProfile(models.Model):
    """A language model and how to reach it. Its key is in a variable, or a `StoredKey`."""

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
        validators=Limit(1, 256).validators,
        help_text="Calls at once, over all runs and workers. Leave empty for the default.",
    )
    requests_per_minute = _limit("Over all runs and workers. Leave empty for no limit.")
    tokens_per_minute = _limit("Of prompts, judged by their length. Leave empty for no limit.")
    context_tokens = _limit(
        "The most that the server takes in one call, prompt and reply together. Ollama's is often "
        "4,096. Leave empty for a hosted model.",
        Limit(LEAST_CONTEXT, MOST_CONTEXT),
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
        validators=Limit(0, 2).validators,
        help_text="Leave empty for the model's default.",
    )
    max_tokens = models.PositiveIntegerField(
        default=ModelSettings.max_tokens,
        validators=Limit(16, MOST_CONTEXT).validators,
        help_text="The longest reply, thinking included.",
    )
    timeout_seconds = models.FloatField(
        default=ModelSettings.timeout_seconds, validators=Limit(1, 1_000_000).validators
    )

    class Meta:
        ordering = ["name"]
        verbose_name = "model"

    def __str__(self) -> str:
        return f"{self.name} (dry run, no real model)" if self.is_rehearsal else self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        # A wait that the old limits imposed must not outlast them.
        self.next_call_at = None
        with transaction.atomic():
            before = self._saved_destination()
            super().save(*args, **kwargs)
            if before not in (None, self._saved_destination()):
                self.remove_key()

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        super().clean_fields({*(exclude or ()), *stored_past_limits(self)})

    def clean(self) -> None:
        spec = PROVIDERS.get(self.provider)
        if spec is None:
            return  # The field's own validation reports it.
        filled = with_defaults(self.keyless_settings())
        self.model_id, self.key_env = filled.model_id, filled.key_env
        if self.concurrency is None:
            self.concurrency = spec.default_concurrency
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError("Give both the input price and the output price, or neither.")
        if (prices := self.prices()) and not all(map(math.isfinite, astuple(prices))):
            raise ValidationError("A price must be a number.")
        try:
            check_settings(self.keyless_settings())
        except ValueError as error:
            raise ValidationError(str(error)) from error

    @property
    def is_rehearsal(self) -> bool:
        return self.provider == "rehearsal"

    def settings(self) -> ModelSettings:
        return self.with_key(self.keyless_settings())

    def with_key(self, settings: ModelSettings) -> ModelSettings:
        """Add the pasted key, if these settings send it where it was entered for."""
        from agents.providers.http.encryption import decrypt

        if self.is_rehearsal or not hasattr(self, "stored_key"):
            return settings
        return replace(settings, key=decrypt(self.stored_key.encrypted, settings, site.SECRET_KEY))

    def set_key(self, key: str) -> None:
        """For the provider and address that this profile has now."""
        from agents.providers.http.encryption import encrypt

        encrypted = {"encrypted": encrypt(key, self.keyless_settings(), site.SECRET_KEY)}
        self.stored_key, _ = StoredKey.objects.update_or_create(profile=self, defaults=encrypted)

    def remove_key(self) -> None:
        StoredKey.objects.filter(profile=self).delete()
        self._state.fields_cache.pop("stored_key", None)

    @property
    def has_lost_key(self) -> bool:
        key = self.settings().key
        return key is not None and not key

    def keyless_settings(self) -> ModelSettings:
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
        """None where they are unknown. A model on the lab's own hardware costs nothing."""
        spec = PROVIDERS[self.provider]
        if self.input_price is None or self.output_price is None:
            return FREE if is_free(self.keyless_settings()) else None
        read, write = self.cache_read_price, self.cache_write_price
        return Prices(
            self.input_price,
            self.output_price,
            self.input_price * spec.cache_read_factor if read is None else read,
            self.input_price * spec.cache_write_factor if write is None else write,
        )

    def take_suggested_prices(self) -> None:
        """Where there are none, the prices become unknown."""
        found = suggest_prices(self.keyless_settings())
        for place, name in enumerate(PRICE_FIELDS):
            setattr(self, name, found.prices[place] if found else None)
        self.price_source = found.source[:100] if found else ""

    def _saved_destination(self) -> tuple[str, str] | None:
        saved = ModelProfile.objects.filter(pk=self.pk).first()
        return destination(saved.keyless_settings()) if saved else None


class StoredKey(models.Model):
    """A pasted API key, encrypted. It has a table of its own, so no query on profiles loads it."""

    profile = models.OneToOneField(ModelProfile, models.CASCADE, related_name="stored_key")
    # Empty in a backup, so that a restored profile knows that it had a key.
    encrypted = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"The key of {self.profile}"
