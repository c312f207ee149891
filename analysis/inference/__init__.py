"""Tests and intervals that several statistics share."""
