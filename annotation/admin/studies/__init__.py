"""The admin's pages for one study."""
