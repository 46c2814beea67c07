"""Sizes past which input is refused, all well above real use."""

MAX_TEXT_CHARACTERS = 100_000
MAX_LABELLED_ROWS = 2_000_000
MAX_LABELS = 100
MAX_CATEGORIES = 1000
MAX_ARCHIVE_BYTES = 4 << 30  # of reviews, unpacked
MAX_JSON_CHARACTERS = 1_000_000_000  # in one value; JSON Lines has no limit
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked
MAX_WORKBOOK_CELLS = 50_000_000
MAX_GRID_POINTS = 1000
MAX_COMMUNITIES = 1000
MAX_UNLISTED_NODES = 20_000_000  # in a format that only states their number
MAX_HOPS = 100
MAX_EMBEDDING_DIM = 4096
