"""The choice of device. A stand-in plays onnxruntime's GPU build, so none of this runs on a GPU."""

import pytest

from paracade import Detector, DeviceError
from paracade.model import graph
from paracade.model.folder import Model

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@pytest.fixture
def gpu_build(monkeypatch):
    """Sessions run on the CPU, and report the providers that `state` says have loaded."""
    state = {"loaded": [CUDA, CPU], "error": None, "driver": None, "asked": []}

    class Session(graph.onnxruntime.InferenceSession):
        def __init__(self, content, options, providers, **rest):
            state["asked"].append(providers)
            self.wants_cuda = providers != [CPU]
            if self.wants_cuda and state["error"]:
                raise RuntimeError(state["error"])
            super().__init__(content, options, [CPU], **rest)

        def get_providers(self):
            return state["loaded"] if self.wants_cuda else [CPU]

    monkeypatch.setattr(graph.onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(graph.onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(graph.onnxruntime, "preload_dlls", lambda: print("Failed to load a library"))  # noqa: T201
    monkeypatch.setattr(graph, "_driver_fault", lambda: state["driver"])
    return state


def test_the_cpu_build_falls_back_or_names_the_install_command(monkeypatch):
    monkeypatch.setattr(graph.onnxruntime, "get_available_providers", lambda: [CPU])
    assert graph.Graph(Model.load(), "auto").providers == [CPU]
    with pytest.raises(DeviceError, match=r"CPU build.*PARACADE_GPU=1 pip install"):
        Detector(device="cuda")


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_cuda_is_used_without_tf32_when_it_loads(gpu_build, device, capsys):
    assert graph.Graph(Model.load(), device).device == "cuda"
    assert gpu_build["asked"][0][0][1]["use_tf32"] == "0"
    assert capsys.readouterr().out == ""


def test_cpu_never_tries_cuda(gpu_build):
    assert graph.Graph(Model.load(), "cpu").device == "cpu"
    assert gpu_build["asked"] == [[CPU]]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"driver": "libcuda.so.1: not found"}, "driver does not load .libcuda.so.1"),
        ({"error": "no CUDA-capable device"}, "no CUDA-capable device"),
        ({"loaded": [CPU]}, "CUDA provider does not load"),
    ],
)
def test_when_cuda_does_not_load_auto_falls_back_and_cuda_names_the_cause(gpu_build, fault, cause):
    gpu_build.update(fault)
    assert graph.Graph(Model.load(), "auto").device == "cpu"
    with pytest.raises(DeviceError, match=cause):
        Detector(device="cuda")
