"""Dedup beside an earlier release, its hold on the GIL, and its costs and recall at a million texts."""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.gil import gil_share
from benchmarks.processes import cost, medians
from benchmarks.record import RESULTS, machine, save, target
from benchmarks.texts import lines, million_texts
from paracade import Detector
from paracade.dedup.copies import distinct
from paracade.dedup.pool import Pool, vectorise
from paracade.scoring.threshold import reaches
from paracade.search.effort import effort_for
from paracade.text.analysed import Positions

_ROUNDS = 3
_SAMPLE = 10_000
_GIL_SECONDS = 1


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--baseline-python", metavar="PATH", help="A Python that has the earlier release.")
@click.option(
    "--size", type=click.IntRange(0, 10**6), default=10**6, help="It is compared with a tenth. 0 skips both."
)
@click.option("--work", type=Path, default="build/dedup")
@click.option("-o", "--output", type=Path, default=RESULTS / "dedup_scale.json")
def main(data: Path, baseline_python: str | None, size: int, work: Path, output: Path) -> None:
    """Time `paracade dedup` as a whole process, and write JSON."""
    work.mkdir(parents=True, exist_ok=True)
    detector = Detector(device="cpu", threads=1)
    tweets = data / "texts" / "tweets_100k.txt"
    pythons = {"paracade": sys.executable} | ({"baseline": baseline_python} if baseline_python else {})
    rounds = [
        {name: _dedup(python, tweets, work) for name, python in pythons.items()} for _ in range(_ROUNDS)
    ]
    speed = {name: medians([taken[name] for taken in rounds]) for name in pythons}
    texts = lines(data, "tweets_100k")
    gil = gil_share(lambda: detector.deduplicate(texts), _GIL_SECONDS)
    results: dict[str, Any] = {"machine": machine(), "tweets": speed, "gil": gil}
    targets = {"gil_share": target(gil["share"], "under", 0.15)}
    if baseline_python:
        targets["speed_over_baseline"] = target(
            speed["baseline"]["seconds"] / speed["paracade"]["seconds"], "at_least", 2
        )
    if size:
        texts = million_texts(data)[:size]
        results["tenth"] = tenth = _measure(texts[: size // 10], _ROUNDS, work)
        results["whole"] = whole = _measure(texts, 1, work)
        targets["growth"] = target(whole["seconds"] / tenth["seconds"], "at_most", 12)
        targets["megabytes"] = target(whole["megabytes"], "at_most", 1200)
        targets["share_of_fullest"] = target(whole["share_of_fullest"], "at_least", 0.98)
    save(results | {"targets": targets}, output)


def share_of_fullest(texts: list[str], representatives: Positions) -> dict[str, float]:
    """How many of a sample's duplicates a run found, of those that the fullest effort finds in its place.

    That effort searches all the earlier texts exactly, and scores the representative of every neighbour.
    """
    detector = Detector(device="cpu")
    engine = detector.engine
    items = distinct(texts, np.zeros(len(texts), np.int64), engine.normalise_rows, 0, cased=True)
    searchable = items.searchable()
    rows = items.first_rows[searchable]
    searched = items.texts.take(searchable)
    sample = np.sort(np.random.default_rng(1).permutation(len(rows))[:_SAMPLE])
    with ThreadPoolExecutor(engine.threads) as threads:
        vectors = vectorise(searched, engine.search, threads)
        pool = Pool(searched, vectors, engine.search, effort_for(1), False, threads, engine.threads)
        found = pool.candidates(sample, pool.between(0 * sample, sample))
        asking = sample[found.passing().nonzero()[0]]
        others = rows.searchsorted(representatives[rows[found.rows[found.passing()]]])
        fullest = rows[np.unique(asking[reaches(pool.score(asking, others), detector.search_threshold)])]
    is_found = representatives[fullest] != fullest
    return {"sample": len(sample), "fullest": len(fullest), "share_of_fullest": float(is_found.mean())}


def _dedup(python: str, file: Path, work: Path) -> dict[str, float]:
    return cost(python, "-m", "paracade", "dedup", file, "-o", work / "out.csv", "--device", "cpu")


def _measure(texts: list[str], rounds: int, work: Path) -> dict[str, float]:
    click.echo(f"Measuring {len(texts):,} texts", err=True)
    file = work / "texts.txt"
    file.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    figures = medians([_dedup(sys.executable, file, work) for _ in range(rounds)])
    with (work / "out.csv").open(encoding="utf-8", newline="") as written:
        representatives = np.array([int(row["cluster"]) - 1 for row in csv.DictReader(written)])
    duplicates = int((representatives != np.arange(len(texts))).sum())
    return (
        {"texts": len(texts), "duplicates": duplicates} | figures | share_of_fullest(texts, representatives)
    )


if __name__ == "__main__":
    main()
