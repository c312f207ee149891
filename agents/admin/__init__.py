from agents.admin import panels, posts, profiles, sources, topics
from agents.admin.runs import calls, overview

__all__ = ["calls", "overview", "panels", "posts", "profiles", "sources", "topics"]
