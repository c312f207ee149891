"""A model judge's report in words, figures and tables."""
