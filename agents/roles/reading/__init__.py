"""Getting the answer out of what a model wrote, without guessing."""
