"""Studies of every kind."""
