"""Building a panel of personas from posts."""
