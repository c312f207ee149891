"""The sections on how far annotators' choices can be trusted."""
