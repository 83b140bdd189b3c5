"""Holds an exported graph to the model that was trained."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paracade.errors import ParacadeError
from paracade.model.onnx_runtime import onnxruntime

TOLERANCE = 1e-4


class ExportError(ParacadeError, RuntimeError):
    """The exported graph is not the model that was trained."""


def check_graph(content: bytes, expected: Any, samples: Iterable[dict[str, NDArray[np.float32]]]) -> None:
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    gap = np.max([np.abs(session.run(None, sample)[0] - expected(sample)).max() for sample in samples])
    if not gap <= TOLERANCE:
        raise ExportError(
            f"The ONNX graph's scores differ from the trained model's by {gap:.2g}; the limit is {TOLERANCE}."
        )
