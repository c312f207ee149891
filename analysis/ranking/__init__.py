"""Which texts, techniques and styles are best: Bradley-Terry, the effects model and the LASSO."""
