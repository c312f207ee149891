"""Working a launch out with no lock held, and then estimating or saving it."""
