"""The sections on which system is best."""
