"""Pages that only an experiment or a rating study has."""
