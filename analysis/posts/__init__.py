"""Finding the claims in a file of posts."""
