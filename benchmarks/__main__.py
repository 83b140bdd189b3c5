from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchmarks import speed
from benchmarks.quality import measure_quality
from benchmarks.record import RESULTS, machine, save, target
from benchmarks.systems import BASELINE, systems
from paracade.model.folder import GRAPH, Model
from paracade.training.corpora import read_pairs

THREADS = 2


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--model", metavar="FOLDER", help="A model folder, in place of the bundled model.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("-o", "--output", type=Path, default=RESULTS / "scoring.json")
def main(data: Path, model: str | None, rounds: int, output: Path) -> None:
    """Run Paracade and its peers on the same pairs, for speed and quality, and write JSON."""
    test, dev = (read_pairs(data / "quora" / name, format="quora") for name in ("test.tsv", "dev.tsv"))
    manifest, threaded = Model.load(model).manifest, systems(model, THREADS)
    results: dict[str, Any] = {
        "machine": machine("rapidfuzz", "tokenizers"),
        "graph_sha256": manifest.checksums[GRAPH],
    }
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
    save(results, output)


def _targets(results: dict[str, Any]) -> dict[str, Any]:
    rate = {name: entry["pairs_per_second"] for name, entry in results["throughput"].items()}
    wait = {name: entry["median_ms"] for name, entry in results["latency"].items()}
    return {
        "quora_accuracy": target(results["quality"]["paracade"]["quora_test"]["accuracy"], "at_least", 0.85),
        "throughput_ratio": target(rate["paracade"] / rate[BASELINE], "at_least", 20),
        "latency_ratio": target(wait[BASELINE] / wait["paracade"], "at_least", 8),
        "start_up_seconds": target(results["start_up"]["seconds"], "under", 1),
        "start_up_megabytes": target(results["start_up"]["megabytes"], "under", 200),
    }


if __name__ == "__main__":
    main()
