"""Writes a benchmark's results, with its machine and its targets."""

import json
import operator
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click

RESULTS = Path(__file__).parent / "results"
_TESTS = {"at_least": operator.ge, "at_most": operator.le, "under": operator.lt}


def machine(*packages: str) -> dict[str, Any]:
    cpu = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpu)
    return {
        "processor": name[1] if name else platform.machine(),
        "vector_instructions": sorted({"avx2", "avx512f", "avx512_vnni", "asimd"} & set(cpu.split())),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("onnxruntime", *packages)},
    }


def target(measured: float, test: str, aim: float) -> dict[str, Any]:
    return {"measured": measured, test: aim, "met": bool(_TESTS[test](measured, aim))}


def save(results: dict[str, Any], output: Path) -> None:
    rounded = json.loads(json.dumps(results), parse_float=lambda number: round(float(number), 4))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(rounded, indent=2) + "\n")
    for name, found in rounded.get("targets", {}).items():
        click.echo(f"{name}: {found}")
