"""The texts of a pilot study: one for each claim, technique and style."""
