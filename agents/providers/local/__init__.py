"""A Hugging Face model that runs in this process."""
