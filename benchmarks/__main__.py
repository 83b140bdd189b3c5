import json
import os
import platform
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click

from benchmarks import speed
from benchmarks.quality import measure_quality
from benchmarks.systems import BASELINE, systems
from paracade.model.folder import GRAPH, Model
from paracade.training.corpora import read_pairs

THREADS = 2


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--model", metavar="FOLDER", help="A model folder, in place of the bundled model.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("-o", "--output", type=Path, default=Path(__file__).parent / "results" / "scoring.json")
def main(data: Path, model: str | None, rounds: int, output: Path) -> None:
    """Run Paracade and its peers on the same pairs, for speed and quality, and write JSON."""
    test, dev = (read_pairs(data / "quora" / name, format="quora") for name in ("test.tsv", "dev.tsv"))
    manifest, threaded = Model.load(model).manifest, systems(model, THREADS)
    results: dict[str, Any] = {"machine": _machine(), "graph_sha256": manifest.checksums[GRAPH]}
    steps: dict[str, Callable[[], Any]] = {
        "start_up": lambda: speed.start_up(model, rounds),
        "throughput": lambda: speed.throughput(threaded, test, dev, rounds),
        "latency": lambda: speed.latency(systems(model, 1), test),
        "stage_shares": lambda: speed.stage_shares(model, test),
        "subsequence_microseconds": lambda: speed.subsequence_beside_rapidfuzz(test, rounds),
        "quality": lambda: measure_quality(threaded, data, manifest.threshold),
    }
    for name, step in steps.items():
        click.echo(f"Measuring {name}", err=True)
        results[name] = step()
    results["targets"] = _targets(results)
    rounded = json.loads(json.dumps(results), parse_float=lambda number: round(float(number), 4))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(rounded, indent=2) + "\n")
    for name, target in rounded["targets"].items():
        click.echo(f"{name}: {target}")


def _targets(results: dict[str, Any]) -> dict[str, Any]:
    rate = {name: entry["pairs_per_second"] for name, entry in results["throughput"].items()}
    wait = {name: entry["median_ms"] for name, entry in results["latency"].items()}
    floors = {
        "quora_accuracy": (results["quality"]["paracade"]["quora_test"]["accuracy"], 0.85),
        "throughput_ratio": (rate["paracade"] / rate[BASELINE], 20),
        "latency_ratio": (wait[BASELINE] / wait["paracade"], 8),
    }
    ceilings = {
        "start_up_seconds": (results["start_up"]["seconds"], 1),
        "start_up_megabytes": (results["start_up"]["megabytes"], 200),
    }
    return {
        **{
            name: {"measured": got, "at_least": aim, "met": got >= aim} for name, (got, aim) in floors.items()
        },
        **{name: {"measured": got, "under": aim, "met": got < aim} for name, (got, aim) in ceilings.items()},
    }


def _machine() -> dict[str, Any]:
    cpu = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpu)
    return {
        "processor": name[1] if name else platform.machine(),
        "vector_instructions": sorted({"avx2", "avx512f", "avx512_vnni", "asimd"} & set(cpu.split())),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("onnxruntime", "rapidfuzz", "tokenizers")},
    }


if __name__ == "__main__":
    main()
