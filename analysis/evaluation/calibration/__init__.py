"""How far a panel of agents judges pairs as people do. See docs/personas.md."""
