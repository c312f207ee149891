"""What the size of a study asks for: a limit, and writing and clearing its rows in batches."""
