"""Files that the worker makes for the web server, which only hands them out."""
