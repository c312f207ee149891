"""Designing a study: its question, its form, and what to expect of it."""
