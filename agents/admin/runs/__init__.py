"""The admin's pages for runs of every kind."""
