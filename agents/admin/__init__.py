from agents.admin import calls, panels, posts, profiles, runs, sources, topics

__all__ = ["calls", "panels", "posts", "profiles", "runs", "sources", "topics"]
