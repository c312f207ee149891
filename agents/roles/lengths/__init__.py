"""Keeping a text within its limit, and a prompt within its model's context."""
