"""Algorithm 1 of Kronfeld et al. (2026), and the confirmation of its gains."""
