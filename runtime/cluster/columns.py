"""The frames that pass between workers, with a text in each row.

A row's id is its partition's number above its position, so ids are in order without counting rows first.
The partitions of a reference set come first.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

POSITION_BITS = 36
_BYTES = pd.ArrowDtype(pa.large_binary())
_TYPES = {
    **dict.fromkeys(("row", "count", "task", "earlier", "component", "representative"), np.int64),
    **dict.fromkeys(("group", "text", "cased", "earlier_text", "earlier_cased", "vector", "cells"), _BYTES),
    **dict.fromkeys(("literal", "is_on_centre", "is_flood", "is_near"), np.bool_),
    "numbers": np.uint64,
    "dot": np.int16,
    "similarity": np.float64,
    "score": np.float32,
}
_Value = TypeVar("_Value", bound=np.generic)


def empty(*columns: str) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=_TYPES[name]) for name in columns})


def text_column(texts: Iterable[str]) -> Any:
    """Bytes, because Arrow's strings cannot hold a lone surrogate."""
    content = [text.encode(errors="surrogatepass") for text in texts]
    return pd.arrays.ArrowExtensionArray(pa.array(content, pa.large_binary()))


def strings_of(column: pd.Series) -> list[str]:
    return [text.decode(errors="surrogatepass") for text in pa.array(column).to_pylist()]


def texts_of(frame: pd.DataFrame, prefix: str = "") -> TextRows:
    cased = frame[f"{prefix}cased"]
    cases = tuple(strings_of(cased)) if (cased != b"").any() else ()
    return TextRows(tuple(strings_of(frame[f"{prefix}text"])), np.zeros(len(frame), bool), cases)


def matrix_column(matrix: NDArray[Any]) -> Any:
    """The bytes of each of its rows."""
    kind = pa.binary(matrix.shape[1] * matrix.itemsize)
    fixed = pa.Array.from_buffers(kind, len(matrix), [None, pa.py_buffer(matrix.tobytes())])
    return pd.arrays.ArrowExtensionArray(fixed.cast(pa.large_binary()))


def matrix_of(column: pd.Series, kind: type[_Value], width: int) -> NDArray[_Value]:
    return np.frombuffer(b"".join(pa.array(column).to_pylist()), kind).reshape(-1, width)


def vectors_of(frame: pd.DataFrame) -> NDArray[np.int8]:
    return matrix_of(frame["vector"], np.int8, kernels.SEARCH_WIDTH)


def look_up(values: pd.Series, keys: Positions, defaults: NDArray[_Value]) -> NDArray[_Value]:
    at = values.index.get_indexer(keys)
    found = defaults.copy()
    found[at >= 0] = values.to_numpy()[at[at >= 0]]
    return found
