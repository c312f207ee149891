"""Refining again, with what people made of the last round."""
