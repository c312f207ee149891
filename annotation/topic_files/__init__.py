"""Topic files: `document` reads one, `schema` says what it may hold, `saving` stores it."""
