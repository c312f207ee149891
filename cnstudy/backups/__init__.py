"""A whole lab in one zip file, whichever database it is on.

`manifest.json` names the migrations that the data was at, and each table's columns and size.
`tables/NAME.jsonl` holds one JSON list a row. `files/` holds the secret key and translations.
"""
