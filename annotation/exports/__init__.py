"""A study's data as rows, with a codebook."""
