"""The web server: waitress, which reads a whole request before a thread takes it."""
