"""Adaptive allocation: the pairs that the effects model expects to learn most from."""
