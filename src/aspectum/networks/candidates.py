"""What an extractor and the code that encodes and decodes its opinions agree on."""

from typing import Any

IMPLICIT, UNUSED = -1, -2  # in place of a span's number
CONVENTIONS = 32  # of annotation, that one network can tell apart


def candidate_count(tokens: Any) -> Any:
    """The spans that are tried in each role, in a passage of this length."""
    return 5 + tokens // 8
