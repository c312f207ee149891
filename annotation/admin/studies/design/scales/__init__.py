"""Setting up an experiment or a rating study."""
