"""A study's report: computing it, keeping it, and its downloads."""
