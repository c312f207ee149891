"""Files that are too large to import while a page waits, and that a worker imports."""
