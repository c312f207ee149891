"""Estimates and budgets."""
