"""The search for a better prompt, by one of two strategies, and the confirmation of its gain."""
