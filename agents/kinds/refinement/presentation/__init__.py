"""A refinement in words: its answers, its document and its methods."""
