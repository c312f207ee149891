"""Sources, and the checks of a text's facts, toxicity and length."""
