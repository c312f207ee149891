"""The whole of a topic's work at a glance: what is done, what is running and what is next."""
