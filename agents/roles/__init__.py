"""The parts that models play, and how one is asked for a valid reply. No Django."""
