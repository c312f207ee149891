"""The sections on whether refinement worked."""
