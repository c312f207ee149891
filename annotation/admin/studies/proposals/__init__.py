"""The button “Test on people”."""
