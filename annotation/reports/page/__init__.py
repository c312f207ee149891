"""How any report's document is laid out on a page: its tabs, its warnings and its long tables."""
