"""Drafting and planning experiments and rating studies."""
