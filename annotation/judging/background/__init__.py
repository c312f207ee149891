"""Asking the background questions, and screening people out by their answers."""

from annotation.judging.background.form import BackgroundForm
from annotation.judging.background.screening import finish_briefing

__all__ = ["BackgroundForm", "finish_briefing"]
