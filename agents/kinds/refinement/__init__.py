"""Refinement: agents rewrite each generator's prompt from a panel's ratings."""
