"""Reading a file as a corrected copy of what a topic holds."""
