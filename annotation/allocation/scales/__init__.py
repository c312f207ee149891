"""Who gets which arm, claims and texts in an experiment or a rating study, and in what order."""
