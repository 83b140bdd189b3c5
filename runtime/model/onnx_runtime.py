"""The one place that imports onnxruntime, so that its telemetry is off first."""

import os

# Official builds report to Microsoft over HTTPS unless this is set before they start (their Privacy.md).
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

__all__ = ["onnxruntime"]
