"""The studies in which people meet a simulation's texts: a comparison, and an experiment."""
