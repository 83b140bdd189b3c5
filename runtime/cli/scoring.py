"""The commands that score texts, and `info`."""

import re
import sys
from collections.abc import Iterator

import click
import numpy as np

from paracade import __version__
from paracade.cli import options
from paracade.cli.output import reporting_long_texts, say, show
from paracade.detector import Detector
from paracade.errors import InputError
from paracade.model.folder import BUNDLED, Model
from paracade.model.onnx_runtime import onnxruntime
from paracade.model.scorer import Scorer
from paracade.tables import FORMATS, Row, Table, open_table, write_table
from paracade.threads import thread_count

_BLOCK_ROWS = 16_384
_BLOCK_CHARACTERS = 8_000_000


@click.command()
@click.argument("texts", nargs=2, metavar="TEXT TEXT")
@options.as_json
@options.with_detector
def compare(detector: Detector, texts: tuple[str, str], as_json: bool) -> None:
    """Compare two texts.

    \b
    Example:
      paracade compare "I can log in" "I can't log in"
    """
    if re.search("[\udc80-\udcff]", "".join(texts)):
        raise InputError(
            f"A text is not valid {sys.getfilesystemencoding()}. Use a UTF-8 locale and terminal."
        )
    result = detector.compare(*texts)
    fields = {"is_duplicate": result.is_duplicate, "match": result.match, "signals": result.signals}
    show({"score": round(result.score, 4), **fields}, as_json)


@click.command()
@click.argument("file")
@click.option("--columns", nargs=2, metavar="A B", required=True, help="The two columns of text.")
@click.option(
    "-o", "--output", metavar="OUT", help="A file whose extension sets its format.  [default: stdout]"
)
@click.option(
    "--input-format", type=click.Choice(FORMATS), help="[default: by the extension or the first line]"
)
@options.encoding
@click.option("--raw", is_flag=True, help="Do not escape cells that a spreadsheet would run.")
@options.with_detector
def score(
    detector: Detector,
    file: str,
    columns: tuple[str, str],
    output: str | None,
    input_format: str | None,
    encoding: str,
    raw: bool,
) -> None:
    """Add score and is_duplicate to each row of a table.

    FILE is CSV, TSV or JSON Lines, or - for stdin.

    \b
    Example:
      paracade score pairs.csv --columns text_a text_b -o scored.csv
    """
    from tqdm import tqdm

    pairs = duplicates = 0
    with reporting_long_texts(), open_table(file, format=input_format, encoding=encoding) as table:
        a, b = (table.column(name, flag="--columns") for name in columns)
        with (
            write_table(output, table, added=("score", "is_duplicate"), raw=raw) as writer,
            tqdm(total=table.size, unit="B", unit_scale=True, leave=False, disable=None) as bar,
        ):
            for rows in _blocks(table):
                scores = detector.score(
                    [table.text(row, a) for row in rows], [table.text(row, b) for row in rows]
                )
                verdicts = scores >= np.float32(detector.threshold)
                for row, *values in zip(
                    rows, scores.astype(float).round(4).tolist(), verdicts.tolist(), strict=True
                ):
                    writer.write(row, values)
                pairs, duplicates = pairs + len(rows), duplicates + int(verdicts.sum())
                bar.update(table.position() - bar.n)
    say(f"Pairs scored: {pairs:,}. Duplicates at the threshold {detector.threshold:g}: {duplicates:,}.")
    if writer.escaped:
        say(
            f"Cells that a spreadsheet would run, given an apostrophe: {writer.escaped:,}. --raw leaves them."
        )


@click.command()
@options.model
@options.device
@options.as_json
def info(model: str | None, device: str, as_json: bool) -> None:
    """Show the version, the model and the providers in use.

    \b
    Example:
      paracade info --json
    """
    scorer = Scorer(Model.load(model), device)
    fields = {
        "version": __version__,
        "model": scorer.manifest.name,
        "folder": model or str(BUNDLED),
        "format_version": scorer.manifest.format_version,
        "threshold": scorer.manifest.threshold,
        "onnxruntime": onnxruntime.__version__,
        "device": scorer.graph.device,
        "providers": scorer.graph.providers,
        "why_not_cuda": scorer.graph.cuda_fault,
        "threads": thread_count(None),
    }
    show(fields, as_json)


def _blocks(table: Table) -> Iterator[list[Row]]:
    rows, characters = [], 0
    for row in table:
        rows.append(row)
        characters += len(row.source)
        if len(rows) == _BLOCK_ROWS or characters > _BLOCK_CHARACTERS:
            yield rows
            rows, characters = [], 0
    if rows:
        yield rows
