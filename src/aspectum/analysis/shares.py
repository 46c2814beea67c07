"""How a set of reviews divides among the labels, and how far that can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

ENOUGH = 10  # reviews, for a place in a ranking, a comparison or a trend
_Z = 1.96


@dataclass(frozen=True)
class Shares:
    counts: dict[str, int]  # by label

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def of(self, label: str) -> float:
        return self.counts.get(label, 0) / max(self.total, 1)

    def interval(self, label: str) -> tuple[float, float]:
        """Wilson's, at 95%."""
        total, share = max(self.total, 1), self.of(label)
        middle = share + _Z**2 / (2 * total)
        margin = _Z * (share * (1 - share) / total + _Z**2 / (4 * total**2)) ** 0.5
        scale = 1 + _Z**2 / total
        return max((middle - margin) / scale, 0), min((middle + margin) / scale, 1)


def shares_by(verdicts: pl.DataFrame, labels: Sequence[str], *keys: str) -> dict[tuple, Shares]:
    """For each value of the keys, the largest first. `prediction` holds a label's index."""
    counts = [(pl.col("prediction") == i).sum().alias(f"n{i}") for i in range(len(labels))]
    table = verdicts.group_by(*keys).agg(*counts, pl.len())
    table = table.sort("len", *keys, descending=[True] + [False] * len(keys)).drop("len")
    return {
        row[: len(keys)]: Shares(dict(zip(labels, row[len(keys) :], strict=True)))
        for row in table.iter_rows()
    }
