"""The roles that rate a text and rewrite its prompt."""
