"""Changes to a study's queues that are too large for one transaction.

A draft is marked, and nothing reads its queues until the work is done. An opened study is read all
the time, so what joins it is staged.
"""
