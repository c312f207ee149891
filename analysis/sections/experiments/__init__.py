"""The sections of an experiment's report."""
