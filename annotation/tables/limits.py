"""How large a table may be. docs/files.md states the same figures."""

MAX_FILE_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
# The most that a cell holds in Excel.
MAX_CELL_LENGTH = 32_767
# How far down a sheet the header may stand.
MAX_HEADER_ROW = 50
# Fields that are nested more deeply are not read.
MAX_JSON_DEPTH = 5
