"""The one mechanism behind every long job: a lease, a call journal and short steps."""
