"""The gate: checks of a text's facts, toxicity and length, and the marks that they leave."""
