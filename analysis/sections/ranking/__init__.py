"""The sections on which texts, techniques and styles are best."""
