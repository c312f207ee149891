"""The researcher's pages for topics, texts, imports and studies. Django imports it at start-up."""

from annotation.admin import texts, topics
from annotation.admin.studies import overview

__all__ = ["overview", "texts", "topics"]
