"""A model as judge: its verdicts, its biases, and how far it judges as people do."""
