"""The sections on whether people choose the texts expected to win."""
