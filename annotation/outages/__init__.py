"""A full disk, or a database that is away: nobody's mistake, and over once it is mended.

Pages answer 503 and keep what was typed, commands print one line, and work waits.
"""
