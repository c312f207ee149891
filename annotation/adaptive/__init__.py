"""Adaptive studies.

Every queue is filled in advance with balanced pairs. A worker refits the effects model, and swaps
the provisional pairs that are about to come up for better ones. So judging never waits for it.
"""
