"""Gemini models, through Google's OpenAI-compatible endpoint."""

from dataclasses import replace

from agents.providers.base import ModelSettings
from agents.providers.openai_compatible import OpenAICompatibleProvider

DEFAULT_BASE_URL = "https://generativelanguage.googleapis.com/v1beta/openai/"


class GeminiProvider(OpenAICompatibleProvider):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(replace(settings, base_url=settings.base_url or DEFAULT_BASE_URL))
