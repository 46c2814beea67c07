"""An undirected network, and what its file says about the nodes."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from aspectum.errors import AspectumError


@dataclass
class SocialNetwork:
    path: Path
    names: pl.Series  # of the nodes, in the order in which the file first has them
    adjacency: sparse.csr_array  # symmetric, with each edge's weight, scaled to a mean of 1
    counts: Counter[str]  # of what was repaired, by kind
    about: dict[str, list[str]] = field(default_factory=dict)  # a value a node, "" if it has none

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)


def connect(
    path: Path,
    declared: pl.Series,
    sources: pl.Series,
    targets: pl.Series,
    weights: pl.Series | None = None,
    *,
    listed_twice: bool = False,
) -> SocialNetwork:
    """With `listed_twice`, each end of an edge is expected to name the other.

    The weights of an edge that is repeated add up. Of its two directions, the heavier counts.
    """
    pairs = pl.int_range(len(sources), dtype=pl.UInt32, eager=True) * 2
    firsts = [
        pl.DataFrame({"name": ends, "place": pairs + side}).unique("name", keep="first")
        for side, ends in enumerate((sources, targets))
    ]
    names = pl.concat([declared, pl.concat(firsts).sort("place")["name"]]).unique(
        maintain_order=True
    )
    size = len(names)
    numbers = pl.int_range(size, dtype=pl.Int32, eager=True)
    rows, columns = (ends.replace_strict(names, numbers).to_numpy() for ends in (sources, targets))
    weighted = weights is not None and weights.count() > 0 and weights.n_unique() > 1
    values = (
        weights.fill_null(1).to_numpy()
        if weighted and weights is not None
        else np.ones(len(rows), np.float32)
    )
    if not np.isfinite(values).all():
        raise AspectumError(f"{path} has a weight that is not a finite number.")
    proper = (rows != columns) & (values > 0)
    if not proper.any():
        raise AspectumError(f"{path} has no edge between two nodes, so the graph is empty.")
    given = sparse.csr_array(
        (
            (values[proper] / values[proper].max()).astype(np.float32),
            (rows[proper], columns[proper]),
        ),
        (size, size),
    )
    adjacency = given.maximum(given.T).tocsr()
    adjacency.data[:] = adjacency.data / adjacency.data.mean() if weighted else 1
    different = given.nnz if listed_twice else adjacency.nnz // 2
    counts = Counter(
        {
            "self-loops left out": int((rows == columns).sum()),
            "edges with a weight of 0 or less left out": int((values <= 0).sum()),
            "repeated edges joined" if weighted else "repeated edges counted once": int(
                proper.sum()
            )
            - different,
            "one-way friendships made mutual": (adjacency.nnz - given.nnz) * listed_twice,
            "friends without a block of their own": (size - declared.n_unique()) * listed_twice,
        }
    )
    return SocialNetwork(path, names, adjacency, +counts)
