"""The safety analysis: classifiers score a topic's replies, or a refinement's."""
