"""What a finished refinement offers to the runs and studies that follow it."""
