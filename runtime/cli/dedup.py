"""The `dedup` command. It reads the files once for their texts, and again to write their rows."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import zip_longest
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, get_args

import click
import numpy as np

from paracade.cli import options
from paracade.cli.files import check_apart, report_changes, with_files
from paracade.cli.output import progress_bar, reporting_long_texts, say
from paracade.comparison import Match
from paracade.dedup.result import Deduplication
from paracade.dedup.summary import summarise
from paracade.detector import Detector
from paracade.errors import InputError
from paracade.tables import (
    Corpus,
    Table,
    TableWriter,
    as_utf8,
    format_of_name,
    only_text_column,
    open_corpus,
    open_destination,
    write_table,
)
from paracade.tables.table import fold
from paracade.tables.writer import Value

_COLUMNS: dict[str, type] = {
    "cluster": int,
    "cluster_size": int,
    "is_duplicate": bool,
    "score": float,
    "match": str,
}
_REFERENCE_COLUMNS: dict[str, type] = {"reference": int, "reference_text": str}


class _Texts(NamedTuple):
    column: str
    texts: list[str]
    groups: list[tuple[str, ...]] | None


@click.command()
@click.option("--column", metavar="NAME", help="The column of text.  [default: the only one]")
@click.option(
    "--level",
    type=click.Choice(get_args(Match)),
    default="paraphrase",
    show_default=True,
    help="The loosest kind of match.",
)
@click.option(
    "--min-length", type=click.IntRange(0), default=0, help="Keep every text of fewer characters than this."
)
@click.option("--group-by", metavar="COLUMN", multiple=True, help="Compare only rows with the same value.")
@click.option(
    "--against", metavar="FILE", multiple=True, help="Find the rows that repeat this reference set."
)
@click.option("--against-column", metavar="NAME", help="Its column of text.  [default: as --column]")
@click.option("--drop", is_flag=True, help="Write only the rows that are kept.")
@click.option("--report", metavar="FILE.html", help="Also write a page for reviewing the result.")
@with_files
@options.with_detector
def dedup(
    detector: Detector,
    files: tuple[str, ...],
    output: str | None,
    reading: dict[str, Any],
    raw: bool,
    column: str | None,
    group_by: tuple[str, ...],
    against: tuple[str, ...],
    against_column: str | None,
    drop: bool,
    report: str | None,
    **settings: Any,
) -> None:
    """Find the rows that repeat an earlier row.

    Adds cluster, cluster_size, is_duplicate, score and match. Several files are one corpus, and - is stdin.

    \b
    Example:
      paracade dedup comments.csv --column text -o clusters.csv --report report.html
    """
    started = monotonic()
    _check_paths(files, output, against, against_column, report)
    added = _COLUMNS | (_REFERENCE_COLUMNS if against else {})
    # The outputs are opened first, so that a fault in their names shows before the work.
    with reporting_long_texts(), open_destination(report) if report else nullcontext() as page:
        with (
            open_corpus(files, one_text=True, column=column, **reading) as corpus,
            corpus.open(for_output=output or "-") as table,
            write_table(output, table, added, raw=raw, optional=drop) as writer,
        ):
            own = _read(corpus, column or _choose(corpus, None, "--column"), "--column", group_by)
            reference = (
                _read_reference(against, against_column, own.column, group_by, reading) if against else None
            )
            result = _run(detector, own, reference, settings)
            _write(table, writer, own, _added(result, reference), result.keep | (not drop))
        if page:
            page.write(as_utf8(_report(files, own, result, reference)))
    say(f"Rows: {len(result):,}, by the column {own.column!r}, in {monotonic() - started:.1f} s.")
    say(summarise(result, own.texts, reference.texts if reference else None, detector.ignore))
    report_changes(writer)


def _check_paths(
    files: tuple[str, ...],
    output: str | None,
    against: tuple[str, ...],
    column: str | None,
    report: str | None,
) -> None:
    if column is not None and not against:
        raise InputError("--against-column needs --against. Name the reference file.")
    if "-" in files and "-" in against:
        raise InputError("FILE and --against cannot both be stdin. Name a file for one of them.")
    check_apart("-o", output, {"--against": against})
    check_apart("--report", report, {"-o": [output or "-"], "an input": files, "--against": against})


def _choose(corpus: Corpus, preferred: str | None, flag: str) -> str:
    with corpus.open() as table:
        if preferred is not None and fold(preferred) in map(fold, table.columns):
            return preferred
        return only_text_column(table, flag)


def _read(corpus: Corpus, name: str, flag: str, group_by: tuple[str, ...]) -> _Texts:
    texts, groups = [], []
    with corpus.open() as table, progress_bar("reading", table.size, "B") as bar:
        column, keys = (
            table.column(name, flag=flag),
            [table.column(key, flag="--group-by") for key in group_by],
        )
        for row in table:
            texts.append(table.text(row, column) or "")
            if keys:
                groups.append(tuple(table.text(row, key) or "" for key in keys))
            if len(texts) % 4096 == 0:
                bar.update(table.position() - bar.n)
    return _Texts(name, texts, groups if keys else None)


def _read_reference(
    files: tuple[str, ...], column: str | None, usual: str, group_by: tuple[str, ...], reading: dict[str, Any]
) -> _Texts:
    # The two sets may differ in format, so a reference file's extension overrides --input-format.
    if any(map(format_of_name, files)):
        reading = reading | {"format": None}
    with open_corpus(files, one_text=True, column=column, **reading) as corpus:
        flag = "--against-column"
        return _read(corpus, column or _choose(corpus, usual, flag), flag, group_by)


def _run(
    detector: Detector, own: _Texts, reference: _Texts | None, settings: dict[str, Any]
) -> Deduplication:
    with progress_bar("comparing", None, " texts") as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        if reference:
            settings = settings | {"against": reference.texts, "against_groups": reference.groups}
        return detector.deduplicate(own.texts, groups=own.groups, progress=progress, **settings)


def _added(result: Deduplication, reference: _Texts | None) -> Iterator[tuple[Value, ...]]:
    """Rows are numbered from 1, without the header."""
    scores = np.where(result.keep, np.array(None), result.score.astype(float).round(4))
    arrays = result.representative + 1, result.cluster_size, ~result.keep, scores, result.match
    columns: list[list[Any]] = [array.tolist() for array in arrays]
    if reference:
        found = result.reference.tolist()
        columns.append([None if at < 0 else at + 1 for at in found])
        columns.append([None if at < 0 else reference.texts[at] for at in found])
    return zip(*columns, strict=True)


def _write(table: Table, writer: TableWriter, own: _Texts, added: Iterator[Any], wanted: Any) -> None:
    column = table.column(own.column)
    with progress_bar("writing", len(own.texts), " rows") as bar:
        for row, text, values, is_wanted in zip_longest(table, own.texts, added, wanted.tolist()):
            if row is None or text != (table.text(row, column) or ""):
                raise InputError(f"{table.name} changed while it was being read. Run this again on a copy.")
            if is_wanted:
                writer.write(row, values)
            bar.update()


def _report(files: tuple[str, ...], own: _Texts, result: Deduplication, reference: _Texts | None) -> str:
    from paracade.report import render_report

    title = ", ".join("stdin" if file == "-" else Path(file).name for file in files[:3])
    title += f" and {len(files) - 3} more" * (len(files) > 3)
    return render_report(own.texts, result, title=title, reference=reference.texts if reference else None)
