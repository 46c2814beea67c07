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
    adjacency: sparse.csr_array  # symmetric, with 1 for an edge
    counts: Counter[str]  # of what was repaired, by kind
    about: dict[str, list[str]] = field(default_factory=dict)  # a value a node, "" if it has none

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)


def connect(
    path: Path, declared: pl.Series, sources: pl.Series, targets: pl.Series, *, listed_twice: bool
) -> SocialNetwork:
    """With `listed_twice`, each end of an edge is expected to name the other."""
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
    proper = rows != columns
    if not proper.any():
        raise AspectumError(f"{path} has no edge between two nodes, so the graph is empty.")
    given = sparse.csr_array(
        (np.ones(proper.sum(), np.float32), (rows[proper], columns[proper])), (size, size)
    )
    adjacency = (given + given.T).tocsr()
    adjacency.data[:] = 1
    different = given.nnz if listed_twice else adjacency.nnz // 2
    counts = Counter(
        {
            "self-loops left out": int((~proper).sum()),
            "repeated edges counted once": int(proper.sum()) - different,
            "one-way friendships made mutual": (adjacency.nnz - given.nnz) * listed_twice,
            "friends without a block of their own": (size - declared.n_unique()) * listed_twice,
        }
    )
    return SocialNetwork(path, names, adjacency, +counts)
