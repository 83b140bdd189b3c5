"""The commands that read labelled pairs. They import training only when they run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from paracade.cli import options
from paracade.cli.augment import with_augmentation
from paracade.cli.output import say, show
from paracade.cli.reading import Reader, with_reader
from paracade.detector import Detector
from paracade.errors import InputError
from paracade.model.folder import check_replaceable

if TYPE_CHECKING:
    from paracade.training.pairs import Pairs


@click.command()
@click.argument("file")
@options.as_json
@with_reader
@options.with_detector
def evaluate(detector: Detector, read: Reader, file: str, as_json: bool) -> None:
    """Measure a model on labelled pairs.

    Gives accuracy, precision, recall and F1 at the threshold, and average precision.

    \b
    Example:
      paracade evaluate pairs.csv --columns text_a text_b --label label
    """
    from paracade.training import evaluation

    show(evaluation.evaluate(detector, read(file)), as_json)


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="FOLDER", type=Path, required=True, help="Where the model goes.")
@click.option(
    "--dev", metavar="FILE", help="Pairs for early stopping and the threshold.  [default: a tenth of FILE]"
)
@click.option(
    "--size", type=click.Choice(("edge", "paper")), default="edge", help="The network.  [default: edge]"
)
@click.option("--width", type=click.IntRange(1, 2048), help="Filters and LSTM units.  [default: by --size]")
@click.option("--max-tokens", type=click.IntRange(8, 512), help="Longer texts go in windows.  [default: 64]")
@click.option("--epochs", type=click.IntRange(1), help="The most passes over the pairs.  [default: 10]")
@click.option(
    "--patience", type=click.IntRange(1), help="Stop after this many epochs with no gain.  [default: 3]"
)
@click.option("--batch-size", type=click.IntRange(1), help="[default: 64]")
@click.option(
    "--learning-rate", type=options.Number(0, 1, min_open=True), help="The peak rate.  [default: 0.003]"
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="[default: 0]")
@options.as_json
@with_augmentation
@with_reader
def train(
    read: Reader,
    augmenter: "Callable[[Pairs], Pairs] | None",
    file: str,
    output: Path,
    dev: str | None,
    size: str,
    width: int | None,
    max_tokens: int | None,
    as_json: bool,
    **fitting: Any,
) -> None:
    """Train a model on labelled pairs.

    Needs the train extra. If it is interrupted, the same command resumes after the last whole epoch.

    \b
    Example:
      paracade train pairs.csv --columns text_a text_b --label label -o my-model
    """
    check_replaceable(output)
    if file == dev == "-":
        raise InputError("FILE and --dev cannot both be stdin. Name a file for one of them.")
    pairs, dev_pairs = read(file), read(dev) if dev else None

    from paracade.training import cascades
    from paracade.training.config import PAPER_NETWORK, FitConfig, NetworkConfig

    network = PAPER_NETWORK if size == "paper" else NetworkConfig()
    checkpoint = Path(f"{output.resolve()}.checkpoint.npz")
    if checkpoint.exists():
        say(f"Resuming from {checkpoint}.")
    manifest = cascades.train(
        pairs,
        output,
        dev=dev_pairs,
        augment=augmenter,
        network=replace(network, width=width or network.width, max_tokens=max_tokens or network.max_tokens),
        fitting=FitConfig(**{name: value for name, value in fitting.items() if value is not None}),
        checkpoint=checkpoint,
        data=Path(file).name,
        show_progress=True,
    )
    say(f"Wrote {output}. On the development pairs, which also chose its threshold:")
    show(manifest.metrics["dev"], as_json)
