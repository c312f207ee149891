"""The examples of docs/architecture.md at 5ef83f7, as a user would have copied them. Never edit."""
