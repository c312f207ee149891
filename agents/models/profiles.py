from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from agents.providers.base import ModelSettings
from agents.providers.registry import PROVIDERS, check_settings


def provider_choices() -> list[tuple[str, str]]:
    return [(name, spec.label) for name, spec in PROVIDERS.items()]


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
        help_text="Calls that a run makes at once. Leave empty for the provider's default.",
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

    def clean(self) -> None:
        spec = PROVIDERS.get(self.provider)
        if spec is None:
            return  # The field's own validation reports it.
        self.model_id = self.model_id or spec.default_model_id
        self.key_env = self.key_env or spec.default_key_env
        if self.concurrency is None:
            self.concurrency = spec.default_concurrency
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
        )
