"""Sizes past which input is refused, all well above real use."""

MAX_TEXT_CHARACTERS = 100_000
MAX_LABELLED_ROWS = 2_000_000
MAX_LABELS = 100
MAX_ARCHIVE_BYTES = 4 << 30  # of reviews, unpacked
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked
MAX_GRID_POINTS = 1000
MAX_COMMUNITIES = 1000
MAX_HOPS = 100
MAX_EMBEDDING_DIM = 4096
