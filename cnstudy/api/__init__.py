"""The REST API: thin callers of the functions that the admin and the commands use."""
