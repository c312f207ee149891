"""Figures as SVG, the table builder, and tables as LaTeX."""
