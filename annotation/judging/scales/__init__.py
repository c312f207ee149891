"""What someone does in an experiment or a rating study: get a queue, answer, and leave."""
