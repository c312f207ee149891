"""The experiments that a study's results propose."""
