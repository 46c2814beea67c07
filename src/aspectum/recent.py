"""The last few results of slow work, which the jobs of a sweep share."""

from collections.abc import Callable


class Recent[V]:
    """For work whose arguments cannot be hashed, so that `functools.lru_cache` cannot take it."""

    def __init__(self, size: int) -> None:
        self._size, self._kept = size, dict[str, V]()

    def get(self, key: str, make: Callable[[], V]) -> V:
        if key not in self._kept:
            if len(self._kept) == self._size:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = make()
        return self._kept[key]
