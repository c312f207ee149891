"""How a run's model calls are admitted, saved and counted."""
