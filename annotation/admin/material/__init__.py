"""The forms and filters of the pages for topics, claims and texts."""
