"""Codecs for SciPy's sparse matrices."""

from typing import Any

import numpy as np
from scipy import sparse

from autograder.engine.rpc.codecs import MutableCodec


def _get_entries(matrix: Any) -> list[Any]:
    entries = matrix.tocoo(copy=True)
    return [entries.data, *entries.coords]


def _fill_matrix(matrix: Any, parts: list[Any]) -> None:
    # This constructor, unlike the compressed ones, checks every index against the shape.
    entries = sparse.coo_array((parts[0], tuple(parts[1:])), shape=matrix.shape)
    matrix.__init__(entries)


CODECS_BY_NAME = {
    f"scipy.{name}": MutableCodec(
        lambda x: [x.shape],
        getattr(sparse, name),
        _get_entries,
        _fill_matrix,
        lambda a, b: all(map(np.array_equal, a, b)),
    )
    for layout in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
    for name in (f"{layout}_array", f"{layout}_matrix")
}


def find_codec_name(value: Any) -> str | None:
    name = f"scipy.{type(value).__name__}"
    return name if name in CODECS_BY_NAME else None
