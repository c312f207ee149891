"""Building a panel of personas from posts, and testing how faithful it is."""
