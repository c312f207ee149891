"""The engine behind every kind of run: a lease, a call journal and short steps."""
