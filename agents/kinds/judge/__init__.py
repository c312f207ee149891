"""A model judges a study's pairs, by a rubric or as a panel, and is set beside people."""
