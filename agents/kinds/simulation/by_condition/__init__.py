"""The simulation on a topic's own texts: the control, and an arm for each condition."""
