"""The safety analysis: classifiers score replies from before and after refinement."""
