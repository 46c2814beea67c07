"""How many cores this process may use, and getting the most out of them."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def cores() -> int:
    """Launchers give each of their processes its share through OMP_NUM_THREADS."""
    available = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(available, max(int(share), 1)) if share.isdecimal() else available


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Limit the libraries that are loaded. torch has a setting of its own, for new threads too."""
    torch = sys.modules.get("torch")
    before = torch.get_num_threads() if torch else None
    with _pools(len(sys.modules)).limit(limits=count):
        try:
            if torch:
                torch.set_num_threads(count)
            yield
        finally:
            if torch:
                torch.set_num_threads(before)


@lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can bring a new one."""
    return ThreadpoolController()


def collect_rarely() -> None:
    """Imports and rows make millions of objects and few cycles. Looking for those is costly."""
    gc.set_threshold(200_000)
