"""Studies for annotators that are drafted from the texts which a run already has."""
