"""Work in the background: what runs, reports and refits share.

The database is the truth, and a message only a nudge. Work is a row, which one process at a time
claims with a lease. Each worker's sweep queues again whatever was lost.
"""
