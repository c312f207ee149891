"""The texts of a by-source validation study: fresh ones from the first and best prompts."""
