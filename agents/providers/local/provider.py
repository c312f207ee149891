"""A Hugging Face model that runs in this process."""

import threading
from typing import TYPE_CHECKING

from agents.providers.base import ModelSettings, ProviderError, Reply, Request

if TYPE_CHECKING:
    from agents.providers.local.model import LocalModel

DEFAULT_TEMPERATURE = 0.7

# Profiles that differ only in their settings share one copy of the weights.
_models: dict[str, "LocalModel"] = {}
# One for all models, as a single generation already takes every core.
_busy = threading.Lock()


class LocalProvider:
    def __init__(self, settings: ModelSettings) -> None:
        try:
            from agents.providers.local.model import LocalModel
        except ImportError as error:
            raise ProviderError(
                "Local models need the models extra. Run “make install-models”, "
                f"then restart cnstudy and its workers. Cause: {error}"
            ) from error
        with _busy:
            if settings.model_id not in _models:
                _models[settings.model_id] = LocalModel(settings.model_id)
        self._model = _models[settings.model_id]
        self._max_tokens = settings.max_tokens
        self._temperature = (
            DEFAULT_TEMPERATURE if settings.temperature is None else settings.temperature
        )

    def complete(self, request: Request) -> Reply:
        with _busy:
            return self._model.generate(request, self._temperature, self._max_tokens)
