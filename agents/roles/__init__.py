"""The five roles of the refinement loop. Nothing here knows about Django."""
