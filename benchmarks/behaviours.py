"""Counts the right verdicts for each kind of pair that other tools are reported to get wrong."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from benchmarks.quality import read_behaviours
from benchmarks.record import RESULTS, save
from benchmarks.systems import BASELINE, systems
from paracade.model.folder import GRAPH, Model
from paracade.training.evaluation import best_threshold

#: Model-written and model-labelled. It may guide choices, but is never trained on.
DEVELOPMENT = Path(__file__).with_name("behaviours_dev.tsv")


@click.command()
@click.option("--model", metavar="FOLDER", help="A model folder, in place of the bundled model.")
@click.option("-o", "--output", type=Path, default=RESULTS / "behaviours.json")
def main(model: str | None, output: Path) -> None:
    """Run Paracade at its default threshold, and MiniLM at its best for these pairs, and write JSON."""
    kinds, pairs = read_behaviours(DEVELOPMENT)
    texts_a, texts_b, labels = pairs.texts_a, pairs.texts_b, pairs.labels
    manifest, compared = Model.load(model).manifest, systems(model, 1)
    right, wrong = {}, {}
    for name in ("paracade", BASELINE):
        scores = compared[name].score(texts_a, texts_b)
        threshold = manifest.threshold if name == "paracade" else best_threshold(scores, labels)
        is_right = (scores >= np.float32(threshold)) == labels
        right[name] = Counter(np.array(kinds)[is_right].tolist())
        wrong[name] = [f"{texts_a[at]} | {texts_b[at]}" for at in np.flatnonzero(~is_right)]
    results = {"graph_sha256": manifest.checksums[GRAPH], "pairs": Counter(kinds), "right": right}
    save(results | {"paracade_wrong": wrong["paracade"]}, output)


if __name__ == "__main__":
    main()
