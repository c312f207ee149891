"""The rows of experiments and rating studies."""
