from agents.admin import deleting, panels, posts, profiles, sources, topics
from agents.admin.runs import calls, overview

__all__ = ["calls", "deleting", "overview", "panels", "posts", "profiles", "sources", "topics"]
