"""The `evaluate` command."""

import click

from paracade.cli import options
from paracade.cli.output import show
from paracade.cli.reading import Reader, with_reader
from paracade.detector import Detector


@click.command()
@options.files
@options.as_json
@with_reader
@options.with_detector
def evaluate(detector: Detector, read: Reader, files: tuple[str, ...], as_json: bool) -> None:
    """Measure a model on labelled pairs.

    Gives accuracy, precision, recall and F1 at the threshold, and average precision.

    \b
    Example:
      paracade evaluate pairs.csv --columns text_a text_b --label label
    """
    from paracade.training import evaluation

    show(evaluation.evaluate(detector, read(files)), as_json)
