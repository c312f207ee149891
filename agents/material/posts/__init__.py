"""Files of posts, which claim extraction and persona building both read."""
