"""The simulated experiment: personas rate claims alone, and beside replies."""
