"""The study in which people compare a simulation's vanilla and refined texts."""
