"""What a judge's report is made from."""
