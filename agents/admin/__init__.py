from agents.admin import calls, panels, posts, profiles, runs, topics

__all__ = ["calls", "panels", "posts", "profiles", "runs", "topics"]
