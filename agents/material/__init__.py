"""What runs start from: topic files, posts, personas and sources."""
