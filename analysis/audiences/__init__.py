"""A study's people, and its main result in each of their groups."""
