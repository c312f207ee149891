"""Which system is best: a leaderboard over the conditions of the texts."""
