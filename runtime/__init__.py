"""Paracade tells whether short English texts say the same thing."""

from paracade.comparison import Comparison
from paracade.dedup.result import Deduplication
from paracade.detector import Detector
from paracade.errors import (
    DeviceError,
    InputError,
    LongTextWarning,
    MissingExtraError,
    ModelError,
    ParacadeError,
)
from paracade.explanation import Explanation

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Deduplication",
    "Detector",
    "DeviceError",
    "Explanation",
    "InputError",
    "LongTextWarning",
    "MissingExtraError",
    "ModelError",
    "ParacadeError",
    "__version__",
]
