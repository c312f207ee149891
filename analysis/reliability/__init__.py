"""How far annotators' choices can be trusted."""
