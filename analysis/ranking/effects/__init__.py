"""The effects model: a text's strength is technique + style + interaction + its own term."""
