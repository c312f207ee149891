"""Refinement and validation as runs: how they start, step and report."""
