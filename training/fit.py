"""The training loop: seeded, with early stopping and a checkpoint after each epoch."""

import hashlib
import json
import math
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from paracade.errors import InputError
from paracade.training.config import FitConfig, NetworkConfig
from paracade.training.examples import Examples, Inputs
from paracade.training.frameworks import keras, tf
from paracade.training.network import HEADS


@dataclass
class _Progress:
    #: For each finished epoch, its training loss and each head's development loss and accuracy.
    history: list[dict[str, Any]] = field(default_factory=list)
    best_weights: list[NDArray[np.float32]] = field(default_factory=list)

    def epochs_since_best(self) -> int:
        losses = [epoch["dev_loss"][HEADS[0]] for epoch in self.history]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def fit(
    network: Any,
    train: Examples,
    dev: Examples,
    shape: NetworkConfig,
    config: FitConfig,
    *,
    checkpoint: Path | None = None,
    show_progress: bool = False,
) -> list[dict[str, Any]]:
    """Leave the network with its best epoch's weights, and return each epoch's figures."""
    size = min(config.batch_size, len(train))
    steps = config.epochs * math.ceil(len(train) / size)
    optimizer = _optimizer(network, config, steps)
    step = _training_step(network, optimizer, config)
    predict = tf.function(lambda inputs: tf.concat(network(inputs), axis=1), input_signature=[_spec(network)])
    variables = network.variables + optimizer.variables
    run = hashlib.sha256(f"{shape} {config} {train.fingerprint()} {dev.fingerprint()}".encode()).hexdigest()
    progress = _resume(checkpoint, run, variables) if checkpoint and checkpoint.exists() else _Progress()

    while len(progress.history) < config.epochs and progress.epochs_since_best() < config.patience:
        epoch = len(progress.history) + 1
        random = np.random.default_rng([config.seed, epoch])
        # Batch normalisation would learn the statistics of one length from a batch of one length.
        batches = train.shuffled(size, random, by_length=not shape.batch_norm)
        label = f"epoch {epoch}/{config.epochs}"
        with tqdm(
            total=len(batches), desc=label, unit="batch", disable=not show_progress, mininterval=1
        ) as bar:
            loss = 0.0
            for batch in batches:
                loss += float(step(train.inputs(batch, swap=random.random() < 0.5), train.labels[batch]))
                bar.update()
            progress.history.append({"train_loss": round(loss / len(batches), 5), **_assess(predict, dev)})
            bar.set_postfix(
                {key: progress.history[-1][key][HEADS[0]] for key in ("dev_loss", "dev_accuracy")}
            )
        if progress.epochs_since_best() == 0:
            progress.best_weights = network.get_weights()
        if checkpoint:
            _save(checkpoint, run, variables, progress)
    network.set_weights(progress.best_weights)
    return progress.history


def _optimizer(network: Any, config: FitConfig, steps: int) -> Any:
    warmup = steps // 30
    schedule = keras.optimizers.schedules.CosineDecay(
        config.learning_rate / 20,
        steps - warmup,
        0.02,
        warmup_target=config.learning_rate,
        warmup_steps=warmup,
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=config.weight_decay, global_clipnorm=2.0)
    optimizer.build(network.trainable_variables)
    return optimizer


def _spec(network: Any) -> dict[str, Any]:
    return {name: tf.TensorSpec(tensor.shape) for name, tensor in network.input.items()}


def _training_step(network: Any, optimizer: Any, config: FitConfig) -> Any:
    head_weights = tf.constant([1.0] + [config.head_weight] * (len(HEADS) - 1))

    def step(inputs: Inputs, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = tf.concat(network(inputs, training=True), axis=1)
            losses = tf.reduce_mean(tf.nn.softplus(logits) - labels[:, None] * logits, axis=0)
            loss = tf.reduce_sum(head_weights * losses)
        optimizer.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)
        return losses[0]

    return tf.function(step, input_signature=[_spec(network), tf.TensorSpec([None])])


def _assess(predict: Any, dev: Examples) -> dict[str, dict[str, float]]:
    logits = np.empty((len(dev), len(HEADS)))
    for batch in dev.in_order_of_length(512):
        logits[batch] = predict(dev.inputs(batch))
    labels = dev.labels[:, None]
    figures = {
        "dev_loss": np.logaddexp(0, logits) - labels * logits,
        "dev_accuracy": (logits > 0) == (labels > 0.5),
    }
    return {
        name: dict(zip(HEADS, rows.mean(axis=0).round(5).tolist(), strict=True))
        for name, rows in figures.items()
    }


def _save(path: Path, run: str, variables: list[Any], progress: _Progress) -> None:
    partial = path.with_name(path.name + ".partial")
    arrays = [variable.numpy() for variable in variables] + progress.best_weights
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            np.savez(file, *arrays, run=run, history=json.dumps(progress.history))
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write the checkpoint {path}: {error.strerror}.") from None


def _resume(path: Path, run: str, variables: list[Any]) -> _Progress:
    try:
        with np.load(path) as saved:
            same_run, history = saved["run"] == run, json.loads(str(saved["history"]))
            arrays = [saved[f"arr_{i}"] for i in range(len(saved) - 2)]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(f"The checkpoint {path} is damaged. Delete it to start again.") from None
    if not same_run:
        raise InputError(f"The checkpoint {path} is of other data or settings. Delete it to start again.")
    for variable, array in zip(variables, arrays, strict=False):
        variable.assign(array)
    return _Progress(history, arrays[len(variables) :])
