"""What a fitted part keeps: named arrays, so that it is plain data in every later release."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

Arrays = dict[str, np.ndarray]
Matrix = Any  # (examples, features): a NumPy array or a SciPy CSR matrix


def prefixed(parts: Mapping[str, Arrays]) -> Arrays:
    return {
        f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()
    }


def nested(arrays: Arrays, part: str) -> Arrays:
    start = f"{part}."
    return {
        name.removeprefix(start): each for name, each in arrays.items() if name.startswith(start)
    }


def matrix_arrays(matrix: Matrix) -> Arrays:
    if not sparse.issparse(matrix):
        return {"rows": matrix}
    return {
        name: np.asarray(getattr(matrix, name)) for name in ("data", "indices", "indptr", "shape")
    }


def stored_matrix(arrays: Arrays) -> Matrix:
    if "rows" in arrays:
        return arrays["rows"]
    parts = (arrays["data"], arrays["indices"], arrays["indptr"])
    matrix = sparse.csr_matrix(parts, tuple(arrays["shape"]))
    matrix.check_format()  # SciPy trusts its indices, and these came from a file
    return matrix


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row at Euclidean length 1; a row of zeros stays. A sparse matrix is changed in place."""
    if not sparse.issparse(matrix):
        return matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-12)
    squares = sparse.csr_matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    matrix.data /= (
        np.sqrt(squares @ np.ones(matrix.shape[1], matrix.dtype))
        .clip(min=1e-12)
        .repeat(np.diff(matrix.indptr))
    )
    return matrix
