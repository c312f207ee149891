"""Checking the facts and toxicity of texts that exist already."""
