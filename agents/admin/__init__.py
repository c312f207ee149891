from agents.admin import calls, panels, profiles, runs, topics

__all__ = ["calls", "panels", "profiles", "runs", "topics"]
