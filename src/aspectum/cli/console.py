"""Notes go to standard error, so that standard output holds results alone."""

import logging
import sys

from aspectum.errors import printable


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(*map(printable, record.getMessage().split("\n")), sep="\n", file=sys.stderr)


def start_logging() -> None:
    logger = logging.getLogger("aspectum")
    logger.handlers, logger.propagate = [_ToStandardError()], False
    logger.setLevel(logging.INFO)
