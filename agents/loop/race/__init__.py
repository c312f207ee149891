"""The race: many texts, a few personas for each, and a posterior over the tree of prompts."""
