"""The analysis of a refinement by theme."""
