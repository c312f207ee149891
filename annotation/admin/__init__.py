from annotation.admin import texts, topics
from annotation.admin.studies import overview

__all__ = ["overview", "texts", "topics"]
