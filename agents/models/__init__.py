from agents.models.panels import Panel, Persona

__all__ = ["Panel", "Persona"]
