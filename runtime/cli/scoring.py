"""The commands that score texts, and `info`."""

import re
import sys
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from paracade import __version__
from paracade.cli import evidence, options
from paracade.cli.files import report_changes, with_files
from paracade.cli.output import progress_bar, reporting_long_texts, say, show
from paracade.detector import Detector
from paracade.errors import InputError
from paracade.model.folder import BUNDLED, Model
from paracade.model.onnx_runtime import onnxruntime
from paracade.model.scorer import Scorer
from paracade.tables import Column, Table, open_corpus, write_table
from paracade.threads import thread_count

_BLOCK_ROWS = 16_384
_BLOCK_CHARACTERS = 8_000_000


@click.command()
@click.argument("texts", nargs=2, metavar="TEXT TEXT")
@click.option("--topic", metavar="TEXT", help="The pair's topic, for a model that takes one.")
@options.as_json
@options.with_detector
def compare(detector: Detector, texts: tuple[str, str], topic: str | None, as_json: bool) -> None:
    """Compare two texts, and show where they differ.

    \b
    Example:
      paracade compare "I can log in" "I can't log in"
    """
    if re.search("[\udc80-\udcff]", "".join(texts)):
        raise InputError(
            f"A text is not valid {sys.getfilesystemencoding()}. Use a UTF-8 locale and terminal."
        )
    result = detector.compare(*texts, topic=topic)
    fields = {"is_duplicate": result.is_duplicate, "match": result.match, "signals": result.signals}
    why = (evidence.as_fields if as_json else evidence.as_lines)(result.explain())
    show({"score": round(result.score, 4), **fields, **why}, as_json)


@click.command()
@click.option("--columns", nargs=2, metavar="A B", required=True, help="The two columns of text.")
@options.topic
@with_files
@options.with_detector
def score(
    detector: Detector,
    files: tuple[str, ...],
    columns: tuple[str, str],
    topic: str | None,
    output: str | None,
    reading: dict[str, Any],
    raw: bool,
) -> None:
    """Add score and is_duplicate to each row of a table.

    Several files are one table, and - is stdin.

    \b
    Example:
      paracade score pairs.csv --columns text_a text_b -o scored.csv
    """
    pairs = duplicates = 0
    with (
        reporting_long_texts(),
        open_corpus(files, once=True, **reading) as corpus,
        corpus.open(for_output=output or "-") as table,
    ):
        wanted = [table.column(name, flag="--columns") for name in columns]
        wanted += [] if topic is None else [table.column(topic, flag="--topic-column")]
        with (
            write_table(output, table, {"score": float, "is_duplicate": bool}, raw=raw) as writer,
            progress_bar("scoring", table.size, "B") as bar,
        ):
            for rows, texts_a, texts_b, *topics in _blocks(table, wanted):
                scores = detector.score(texts_a, texts_b, topics=topics[0] if topics else None)
                verdicts = scores >= np.float32(detector.threshold)
                for row, *values in zip(
                    rows, scores.astype(float).round(4).tolist(), verdicts.tolist(), strict=True
                ):
                    writer.write(row, values)
                pairs, duplicates = pairs + len(rows), duplicates + int(verdicts.sum())
                bar.update(table.position() - bar.n)
    say(f"Pairs scored: {pairs:,}. Duplicates at the threshold {detector.threshold:g}: {duplicates:,}.")
    report_changes(writer)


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


def _blocks(table: Table, columns: list[Column]) -> Iterator[tuple[tuple[Any, ...], ...]]:
    """Some rows at a time, and the texts of each of these columns."""
    block, characters = [], 0
    for row in table:
        texts = [table.text(row, column) or "" for column in columns]
        block.append((row, *texts))
        characters += len(row.source) or sum(map(len, texts))
        if len(block) == _BLOCK_ROWS or characters > _BLOCK_CHARACTERS:
            yield tuple(zip(*block, strict=True))
            block, characters = [], 0
    if block:
        yield tuple(zip(*block, strict=True))
