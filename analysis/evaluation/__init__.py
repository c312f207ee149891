"""Whether refinement worked, and whether a panel of personas can be trusted."""
