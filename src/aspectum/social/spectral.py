"""Spectral clustering on sparse matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.vq import kmeans, vq
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh

from aspectum.errors import AspectumError
from aspectum.limits import MAX_COMMUNITIES

Method = Literal["regularised", "ratio-cut"]

NO_COMMUNITY = 0
_FIRST_LOOK, _WIDEST_LOOK = 20, 80  # communities that the eigengap is sought among
_DENSE_NODES, _LARGE_NODES = 400, 100_000
_SMALL_COMPONENT = 0.01  # of the nodes; a smaller one is one community, unless k is given
_KMEANS_SAMPLE, _KMEANS_STARTS = 20_000, 3


class _Part(NamedTuple):
    """A connected component and its leading eigenpairs."""

    nodes: np.ndarray
    strengths: np.ndarray  # descending; for the ratio cut, the eigenvalues negated
    vectors: np.ndarray  # (nodes, strengths)


@dataclass
class Spectrum:
    """Each component is solved alone, as Lanczos misses the repeated eigenvalues of several."""

    adjacency: sparse.csr_array
    method: Method = "regularised"
    k: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        nodes = self.adjacency.shape[0]
        if self.k is not None and self.k > nodes:
            raise AspectumError(f"There cannot be {self.k:,} communities among {nodes:,} nodes.")
        if self.k is not None and not 1 <= self.k <= MAX_COMMUNITIES:
            raise AspectumError(f"The number of communities must be from 1 to {MAX_COMMUNITIES}.")
        self._degrees = self.adjacency.sum(1)  # of the weights
        # A symmetric matrix's strong components are its components, and need no transpose.
        _, self._component = csgraph.connected_components(self.adjacency, connection="strong")
        self._sizes = np.bincount(self._component)
        self._solve(max(self.k or _FIRST_LOOK, 10))
        while self.k is None and self._sees_too_little():
            self._solve(2 * self._look)

    def _solve(self, look: int) -> None:
        largest = np.argsort(-self._sizes, kind="stable")
        if self.k is None:
            large = self._sizes[largest] >= max(_SMALL_COMPONENT * len(self._degrees), 2)
            look_at = largest[: max(large.sum(), 1)]
        else:
            look_at = largest[:look]
        self._look = look
        self._parts = [self._part(np.flatnonzero(self._component == each)) for each in look_at]
        owners = np.arange(len(look_at)).repeat([len(part.strengths) for part in self._parts])
        strengths = np.concatenate([part.strengths for part in self._parts])
        order = np.argsort(-strengths.round(9), kind="stable")
        self._owners, self._strengths = owners[order], strengths[order]

    @cached_property
    def _matrix(self) -> sparse.csr_array:
        """Its largest eigenvalues are the ones wanted."""
        if self.method == "ratio-cut":
            return (self.adjacency - sparse.diags_array(self._degrees.astype(float))).tocsr()
        # Adding the mean degree to each keeps dangling trees from taking the leading places.
        scale = ((self._degrees + self._degrees[self._degrees > 0].mean()) ** -0.5).astype(
            np.float32
        )
        matrix = self.adjacency.copy()
        matrix.data *= scale.repeat(np.diff(matrix.indptr)) * scale[matrix.indices]
        return matrix

    def _part(self, nodes: np.ndarray) -> _Part:
        whole = len(nodes) == len(self._degrees)
        matrix = self._matrix if whole else self._matrix[nodes][:, nodes]
        count = min(self._look + 1, len(nodes))
        if len(nodes) <= max(_DENSE_NODES, 3 * count):
            values, vectors = linalg.eigh(matrix.toarray().astype(float))
        else:
            # The eigenvalues past the communities' lie close together, and need no precision.
            shift, tolerance = 0.0, 0.02 if len(nodes) > _LARGE_NODES else 0.005
            if self.method == "ratio-cut":  # the tolerance is relative, and one eigenvalue is 0
                shift, tolerance = 1.0, 0.001
                matrix = matrix - sparse.eye_array(len(nodes))
            start = np.random.default_rng(self.seed).normal(size=len(nodes)).astype(matrix.dtype)
            values, vectors = eigsh(
                matrix, count, which="LA", v0=start, tol=tolerance, ncv=3 * count
            )
            values = values + shift
        return _Part(nodes, values[::-1][:count], vectors[:, ::-1][:, :count])

    def _sees_too_little(self) -> bool:
        """Whether the last eigenvalue in sight still stands above those of a random graph."""
        if self.method == "ratio-cut" or not self._look < min(_WIDEST_LOOK, len(self._strengths)):
            return False
        noise = 2 * np.sqrt(np.square(self._matrix.data).sum() / (self._degrees > 0).sum())
        return self._strengths[self._look] > 1.1 * noise

    @property
    def eigenvalues(self) -> np.ndarray:
        """Of the Laplacian, ascending."""
        shown = self._strengths[: self._look + 1]
        return -shown if self.method == "ratio-cut" else 1 - shown

    @cached_property
    def cut(self) -> int:
        """How many eigenvectors are used: k, or else those before the largest gap."""
        if self.k is not None:
            return self.k
        most = min(len(self.eigenvalues) - 1, sum(len(part.nodes) for part in self._parts) // 2)
        gaps = np.diff(self.eigenvalues)[1:most]  # the first only says how well connected it is
        return 2 + int(gaps.argmax()) if len(gaps) and gaps.max() > 1e-6 else 1

    def communities(self, k: int | None = None) -> np.ndarray:
        """Each node's community, numbered from 1 by size.

        None spans two components. Without a given k, every component with an edge has one.
        """
        shares = np.bincount(self._owners[: k or self.cut], minlength=len(self._parts))
        found = np.full(len(self._degrees), -1)
        if k is None and self.k is None:
            found = np.where(self._degrees > 0, self._component, -1)
        for part, share in zip(self._parts, shares.tolist(), strict=True):
            if share:
                first = max(found.max() + 1, len(self._sizes))
                found[part.nodes] = first + self._k_means(self._embedding(part, share), share)
        _, firsts, places, sizes = np.unique(
            found[found >= 0], return_index=True, return_inverse=True, return_counts=True
        )
        numbered = np.full(len(found), NO_COMMUNITY)
        numbered[found >= 0] = 1 + np.argsort(np.lexsort((firsts, -sizes)))[places]
        return numbered

    def layout(self) -> tuple[np.ndarray, np.ndarray]:
        """The largest component's nodes, and their places along its next three eigenvectors."""
        nodes, _, vectors = self._parts[0]
        return nodes, np.pad(vectors[:, 1:4], ((0, 0), (0, max(4 - vectors.shape[1], 0))))

    def _embedding(self, part: _Part, count: int) -> np.ndarray:
        if self.method == "ratio-cut":
            return part.vectors[:, 1:count]  # without the constant one
        leading = part.vectors[:, :count]
        return leading / np.linalg.norm(leading, axis=1, keepdims=True).clip(1e-30)

    def _k_means(self, points: np.ndarray, count: int) -> np.ndarray:
        if count == 1:
            return np.zeros(len(points), int)
        random = np.random.default_rng(self.seed)
        points = np.ascontiguousarray(points / np.abs(points).max(), float)
        sample = points[random.permutation(len(points))[:_KMEANS_SAMPLE]]
        # Pivoting picks points that are far apart, which is one from each clear community.
        pivots = linalg.qr(
            np.vstack([sample.T, np.full(len(sample), 0.1)]), mode="r", pivoting=True
        )[1]
        starts = [
            sample[pivots[:count]],
            *(_spread_out(sample, count, random) for _ in range(_KMEANS_STARTS)),
        ]
        fits = [kmeans(sample, start)[0] for start in starts]
        best = min(
            fits, key=lambda centres: (-len(centres), np.square(vq(sample, centres)[1]).sum())
        )
        return vq(points, best)[0]


def _spread_out(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """k-means++. SciPy's measures the distance to every earlier centre again for each new one."""
    norms, nearest = np.square(points).sum(1), np.full(len(points), np.inf)
    chosen = [int(random.integers(len(points)))]
    for _ in range(count - 1):
        distances = norms + norms[chosen[-1]] - 2 * (points @ points[chosen[-1]])
        nearest = np.minimum(nearest, distances.clip(1e-30))
        chosen.append(random.choice(len(points), p=nearest / nearest.sum()))
    return points[chosen]


def modularity(adjacency: sparse.csr_array, communities: np.ndarray) -> float:
    same = communities.repeat(np.diff(adjacency.indptr)) == communities[adjacency.indices]
    totals = np.bincount(communities, adjacency.sum(1))
    inside = adjacency.data[same].sum(dtype=float)
    return float(inside / totals.sum() - np.square(totals / totals.sum()).sum())
