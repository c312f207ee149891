from agents.admin import calls, panels, profiles, runs

__all__ = ["calls", "panels", "profiles", "runs"]
