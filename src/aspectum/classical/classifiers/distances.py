"""The classifiers that keep training examples: the kernel SVM, and nearest neighbours."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from aspectum.classical.classifiers.base import (
    Classifier,
    Problem,
    for_each_class,
    log_shares,
)
from aspectum.classical.parts import Matrix, dense, matrix_arrays, stored_matrix

_CELLS = 8_000_000  # of a matrix of distances or kernel values, at a time
_DENSE_WIDTH = 1000  # up to here, dense products are faster than sparse ones
_TOUCHING = 1e-6  # closer is rounding noise; such neighbours outvote all others, equally


def _products(features: Matrix, kept: Matrix) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For a slice of the rows at a time: dot products with the kept rows, and squared distances."""
    if features.shape[1] <= _DENSE_WIDTH:
        features, kept = dense(features), dense(kept)
    kept = kept.astype(np.float64)
    kept_squares, step = _squares(kept), max(_CELLS // kept.shape[0], 1)
    transposed = kept.T.tocsr() if sparse.issparse(kept) else kept.T
    for start in range(0, features.shape[0], step):
        rows = features[start : start + step].astype(np.float64)
        dots = dense(rows @ transposed)
        squared = kept_squares - 2 * dots
        squared += _squares(rows)[:, None]
        yield dots, squared.clip(min=0, out=squared)


def _squares(matrix: Matrix) -> np.ndarray:
    return np.asarray(
        (matrix.power(2) if sparse.issparse(matrix) else matrix**2).sum(axis=1)
    ).ravel()


class KernelSvm(Classifier):
    """One SVM for each class against the rest."""

    gives_margins = True

    def fit(self, problem: Problem) -> None:
        from sklearn.svm import SVC

        features, settings = problem.features, self.settings
        examples, width = features.shape
        variance = (
            _squares(features).sum() / (examples * width)
            - (features.sum() / (examples * width)) ** 2
        )
        gamma = 1 / (width * float(variance)) if variance > 0 else 1.0  # scikit-learn's "scale"
        columns, biases = [], []
        for positive in problem.one_against_rest():
            fitted = SVC(
                C=settings.C or 1,
                kernel=settings.kernel,
                degree=settings.degree,
                gamma=gamma,
                coef0=1,
                cache_size=1000,
            ).fit(features, positive, problem.sample_weights)
            columns.append(column := np.zeros(examples))
            column[fitted.support_] = dense(fitted.dual_coef_)[0]
            biases.append(fitted.intercept_[0])
        dual = np.stack(columns, axis=1)
        support = np.flatnonzero(dual.any(axis=1))
        self.arrays = matrix_arrays(features[support]) | {
            "dual": dual[support],
            "bias": np.array(biases),
            "gamma": np.array([gamma]),
        }

    def scores(self, features: Matrix) -> np.ndarray:
        gamma, margins = self.arrays["gamma"][0], []
        for dots, squared in _products(features, stored_matrix(self.arrays)):
            is_rbf = self.settings.kernel == "rbf"
            kernel = (
                np.exp(-gamma * squared) if is_rbf else (gamma * dots + 1) ** self.settings.degree
            )
            margins.append(kernel @ self.arrays["dual"] + self.arrays["bias"])
        return for_each_class(np.concatenate(margins))


class Neighbours(Classifier):
    def fit(self, problem: Problem) -> None:
        weights = (
            np.ones(problem.classes) if problem.class_weights is None else problem.class_weights
        )
        self.arrays = matrix_arrays(problem.features) | {"votes": np.diag(weights)[problem.targets]}

    def scores(self, features: Matrix) -> np.ndarray:
        votes, totals = self.arrays["votes"], []
        last = min(self.settings.k, len(votes)) - 1
        kept = stored_matrix(self.arrays)
        # A text without features is like no other, yet it is nearer to each than most are.
        if (filled := _squares(kept) > 0).any() and not filled.all():
            kept, votes, last = kept[filled], votes[filled], min(last, filled.sum() - 1)
        for _, squared in _products(features, kept):
            # All who tie with the k-th vote, so that neither order nor rounding picks among them.
            reach = np.partition(squared, last, axis=1)[:, last, None]
            rows, near = np.nonzero(squared <= reach * (1 + 1e-9) + _TOUCHING**2)
            weights = np.sqrt(squared[rows, near]).clip(min=_TOUCHING) ** -self.settings.power
            totals.append(sparse.csr_matrix((weights, (rows, near)), squared.shape) @ votes)
        return log_shares(np.concatenate(totals))
