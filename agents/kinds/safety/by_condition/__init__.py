"""The safety analysis of a topic's own texts, by condition. It calls no language model."""
