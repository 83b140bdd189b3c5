"""Trains the three-cascade network and writes it as a model folder."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from paracade.detector import Detector
from paracade.embedders import StaticEmbedder
from paracade.errors import InputError
from paracade.features import Featurizer
from paracade.model.folder import GRAPH, Model, check_replaceable
from paracade.model.manifest import Manifest
from paracade.training.config import FitConfig, NetworkConfig
from paracade.training.evaluation import best_threshold, measure
from paracade.training.examples import Examples
from paracade.training.export import export_graph, export_weights, import_weights
from paracade.training.fit import fit
from paracade.training.frameworks import keras
from paracade.training.network import build_network
from paracade.training.pairs import Pairs

WEIGHTS = "weights.npz"
DEV_SHARE = 0.1
# In a search, true matches are rare, so a false one costs this many misses.
_SEARCH_FALSE_ALARM_COST = 3


def train(
    pairs: Pairs,
    output: str | Path,
    *,
    dev: Pairs | None = None,
    augment: Callable[[Pairs], Pairs] | None = None,
    network: NetworkConfig | None = None,
    fitting: FitConfig | None = None,
    embedder: StaticEmbedder | None = None,
    checkpoint: str | Path | None = None,
    data: Any = None,
    name: str | None = None,
    show_progress: bool = False,
) -> Manifest:
    """Train a new network on `pairs`, and write its model folder to `output`.

    Args:
        dev: Pairs for early stopping and the thresholds. By default a tenth of `pairs` is held out.
        augment: Applied to the training pairs, after the development pairs are held out.
        embedder: The token table. By default it is the bundled model's.
        checkpoint: A file that is written after each epoch, resumed from, and deleted at the end.
        data: What the manifest says of the training data; any JSON value.
    """
    output, network, fitting = Path(output), network or NetworkConfig(), fitting or FitConfig()
    check_replaceable(output)
    if dev is None:
        pairs, dev = pairs.hold_out(DEV_SHARE, fitting.seed)
    pairs = augment(pairs) if augment else pairs
    featurizer = Featurizer(embedder or Model.load().featurizer().embedder)
    examples, dev_examples = (Examples(part, featurizer, network.max_tokens) for part in (pairs, dev))
    _check_both_labels(examples, "training")
    _check_both_labels(dev_examples, "development")

    keras.utils.set_random_seed(fitting.seed)
    cascades = build_network(network, featurizer, examples.features)
    history = fit(
        cascades,
        examples,
        dev_examples,
        network,
        fitting,
        checkpoint=None if checkpoint is None else Path(checkpoint),
        show_progress=show_progress,
    )
    batches = list(dev_examples.in_order_of_length(32))
    samples = [
        dev_examples.inputs(batch) for batch in (batches[0][:1], batches[len(batches) // 2], batches[-1])
    ]
    files = {GRAPH: export_graph(cascades, samples), WEIGHTS: export_weights(cascades)}
    manifest = Manifest.describing(
        featurizer,
        name=name or output.resolve().name,
        symmetric=network.symmetric,
        max_tokens=network.max_tokens,
        threshold=0.5,
        search_threshold=0.5,
        training={
            "data": data,
            "pairs": len(examples),
            "network": asdict(network),
            "fitting": asdict(fitting),
            "history": history,
        },
    )
    model = _with_thresholds(Model(manifest, files | featurizer.embedder.files()), dev)
    model.save(output)
    if checkpoint is not None:
        Path(checkpoint).unlink()
    return model.manifest


def load_network(folder: str | Path | None = None) -> Any:
    """A model folder's Keras network with its trained weights; the bundled one by default."""
    model = Model.load(folder)
    featurizer = model.featurizer()
    sample = np.zeros((1, len(featurizer.feature_names)), np.float32)
    config = NetworkConfig(**model.manifest.training["network"])
    network = build_network(config, featurizer, sample)
    import_weights(network, model.files[WEIGHTS])
    return network


def _check_both_labels(examples: Examples, role: str) -> None:
    positives = int((examples.labels > 0.5).sum())
    if not 0 < positives < len(examples):
        raise InputError(
            f"The {role} pairs have {positives} duplicates and {len(examples) - positives} others, not "
            "counting pairs of blank or identical texts. Both kinds are needed: give more labelled pairs."
        )


def _with_thresholds(model: Model, dev: Pairs) -> Model:
    """Choose them on the scores that users will get, which come from the exported graph."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder) / "model")
        scores = Detector(Path(folder) / "model", device="cpu").score(dev.texts_a, dev.texts_b)
    threshold, strict = (
        min(max(round(best_threshold(scores, dev.labels, false_alarm_cost=cost), 4), 0.0001), 1.0)
        for cost in (1, _SEARCH_FALSE_ALARM_COST)
    )
    metrics = {"dev": measure(scores, dev.labels, threshold)}
    manifest = replace(
        model.manifest, threshold=threshold, search_threshold=max(strict, threshold), metrics=metrics
    )
    return replace(model, manifest=manifest)
