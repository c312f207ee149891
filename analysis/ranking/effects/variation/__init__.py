"""How annotators and claims differ from the typical one, in the effects model."""
