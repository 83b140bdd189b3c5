"""The grid search of section 5.4: embedders, optimisers and dropout rates, judged on development pairs."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from paracade.errors import InputError
from paracade.model.folder import Model, check_replaceable
from paracade.model.manifest import Manifest
from paracade.training.cascades import train
from paracade.training.config import Preset
from paracade.training.fit import gain
from paracade.training.pairs import Pairs

OPTIMIZERS = ("nadam", "adam", "adadelta", "sgd")
DROPOUTS = (0.1, 0.2, 0.3, 0.4, 0.5)


def grid(
    preset: Preset,
    embedders: Sequence[str] = (),
    optimizers: Sequence[str] = (),
    dropouts: Sequence[float] = (),
) -> Iterator[Preset]:
    """An axis that is not given has the preset's embedder, or the paper's optimisers or rates."""
    axes = embedders or [preset.inputs.embedder], optimizers or OPTIMIZERS, dropouts or DROPOUTS
    for embedder, optimizer, dropout in product(*axes):
        yield Preset(
            replace(preset.inputs, embedder=embedder),
            replace(preset.network, dropout=dropout),
            replace(preset.fitting, optimizer=optimizer),
        )


def search(pairs: Pairs, output: str | Path, candidates: Sequence[Preset], **options: Any) -> Manifest:
    """Train each candidate, and write the best to `output`. `options` are those of `train`.

    The trials wait in a folder beside it, from which an interrupted search resumes.
    """
    check_replaceable(Path(output))
    if not candidates:
        raise InputError("The grid is empty. Give at least one candidate.")
    work, options = Path(f"{Path(output).resolve()}.grid"), {"name": Path(output).resolve().name, **options}
    data = _fingerprint(pairs, options.get("dev"), options.get("augment"))
    trials: list[dict[str, Any]] = []
    for preset in candidates:
        folder = work / _fingerprint(data, preset)
        if not folder.exists():
            train(pairs, folder, preset, checkpoint=folder.with_suffix(".npz"), **options)
        trials.append(_summary(preset, Model.load(folder).manifest) | {"folder": folder})
    monitor = candidates[0].fitting.monitor
    best = Model.load(max(trials, key=lambda trial: gain(monitor, trial[f"dev_{monitor}"]))["folder"])
    table = [{key: value for key, value in trial.items() if key != "folder"} for trial in trials]
    best = replace(best, manifest=replace(best.manifest, training=best.manifest.training | {"grid": table}))
    best.save(output)
    for trial in trials:
        shutil.rmtree(trial["folder"], ignore_errors=True)
    if not any(work.iterdir()):
        work.rmdir()
    return best.manifest


def _summary(preset: Preset, manifest: Manifest) -> dict[str, Any]:
    figure = f"dev_{preset.fitting.monitor}"
    return {
        "embedder": preset.inputs.embedder,
        "optimizer": preset.fitting.optimizer,
        "dropout": preset.network.dropout,
        figure: manifest.training["history"][manifest.training["best_epoch"] - 1][figure]["discriminator"],
    }


def _fingerprint(*settings: Any) -> str:
    spelled = [
        list(item.rows()) if isinstance(item, Pairs) else getattr(item, "args", item) for item in settings
    ]
    return hashlib.sha256(ascii(spelled).encode()).hexdigest()[:16]
