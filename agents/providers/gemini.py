"""Gemini models, through Google's OpenAI-compatible endpoint."""

from agents.providers.openai_compatible import OpenAICompatibleProvider


class GeminiProvider(OpenAICompatibleProvider):
    # It rejects every seed.
    _optional = ("max_tokens", "temperature", "reasoning_effort", "ranges")
