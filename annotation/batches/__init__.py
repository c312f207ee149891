"""Large writes that keep no annotator waiting, and that readers see whole or not at all.

SQLite has one writer at a time, so a large write is many short transactions. Until its last one,
its rows lie in a staging topic, which no reader sees.
"""
