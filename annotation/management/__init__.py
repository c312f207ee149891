"""The commands for studies, imports, exports and reports, and the base classes of all commands."""
