"""What holds a row in place, and what else its change or deletion would touch."""
