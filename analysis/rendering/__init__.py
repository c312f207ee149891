"""Figures as SVG, and tables as text or LaTeX."""
