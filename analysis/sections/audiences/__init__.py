"""The sections on who took part, and on how the main result differs among them."""
