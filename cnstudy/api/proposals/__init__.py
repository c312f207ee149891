"""Experiments that earlier results propose."""
