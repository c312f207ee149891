"""A run's own copy of its models and role prompts."""
