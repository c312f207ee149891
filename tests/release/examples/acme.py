from dataclasses import replace

from agents.providers.base import ModelSettings
from agents.providers.openai_compatible import OpenAICompatibleProvider


class AcmeProvider(OpenAICompatibleProvider):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(replace(settings, base_url=settings.base_url or "https://acme.example/v1"))
