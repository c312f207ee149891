"""A report in words, figures and tables. One module per section."""
