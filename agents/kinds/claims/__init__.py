"""Claim extraction: cluster posts, draft a claim for each cluster, and let a researcher decide."""
