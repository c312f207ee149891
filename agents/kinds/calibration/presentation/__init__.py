"""A calibration in words: its document, two side by side, and the note on a refinement's form."""
