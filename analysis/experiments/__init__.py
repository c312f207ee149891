"""Whether a reply changes belief: the statistics of a randomised experiment."""
