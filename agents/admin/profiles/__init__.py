"""Models: where each is, what it costs, and whether it answers."""

from agents.admin.profiles.pages import add_model_url

__all__ = ["add_model_url"]
