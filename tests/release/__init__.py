"""What each release stored and offered, and tests that all of it still works.

A release is a folder here, named for its commit. `record.py` makes it, and nobody edits it after.
The tests use only commands, HTTP and offered Python names, so that they outlive any refactoring.
"""
