"""The sections of a rating study's report."""
