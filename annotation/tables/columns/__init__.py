"""Which of a file's columns is read as what."""
