"""The part of a report that every kind of run shares."""
