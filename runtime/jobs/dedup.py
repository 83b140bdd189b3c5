"""Deduplicates files, which are read once for their texts, and again to write their rows."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paracade.dedup.keeping import keep_column
from paracade.dedup.result import Deduplication, Outcome, Verdicts, added_columns, column_types
from paracade.dedup.rows import Rows, deduplicate_rows, with_signals
from paracade.dedup.run import Settings
from paracade.dedup.summary import summarise
from paracade.engine import Engine
from paracade.errors import InputError
from paracade.inputs import count_too_long
from paracade.jobs.clusters import CLUSTER_COLUMNS, REFERENCE_CLUSTER_COLUMNS, write_clusters
from paracade.jobs.files import JobFiles, ReadOptions, Tally, check_apart, check_one_stdin, count_changes
from paracade.jobs.progress import Advance, Stages, unreported
from paracade.jobs.score import warn_of_long_rows
from paracade.records.record import text_of
from paracade.tables import (
    Column,
    NewTable,
    Row,
    Table,
    TableFiles,
    TableWriter,
    as_utf8,
    format_of_name,
    only_text_column,
    open_destination,
    open_files,
    write_table,
)
from paracade.tables.table import fold
from paracade.tables.writer import Value

_ROWS_BETWEEN_REPORTS = 4096


@dataclass(frozen=True)
class DedupOptions:
    """What to compare in a table, and what to write."""

    settings: Settings
    #: With none, it is the only column that holds words.
    columns: tuple[str, ...] = ()
    group_by: tuple[str, ...] = ()
    #: Write only the rows that are kept.
    drop: bool = False
    #: The file for a page on which to review the result.
    report: str | None = None
    #: The files of a reference set. What is not said of its column and its reading is as for the input.
    against: tuple[str, ...] = ()
    against_columns: tuple[str, ...] = ()
    against_reading: ReadOptions | None = None
    #: A rule, or the column whose highest value is kept.
    keep: str = "first"
    #: The file for a table of the clusters.
    clusters: str | None = None
    #: These two add columns.
    signals: bool = False
    field_scores: bool = False


class DedupSummary(NamedTuple):
    """What to tell the user of a finished run."""

    #: How many rows there were, and how they were read.
    rows: str
    #: What was found.
    findings: str
    changes: Tally
    duplicates: int


class Reference(NamedTuple):
    """The files with which a job compares its input."""

    files: tuple[str, ...]
    #: With none, they are the input's, or else the only one that holds words.
    columns: tuple[str, ...]
    reading: ReadOptions


class GroupedTexts(NamedTuple):
    """Each row's text, and its cells in the columns that group the rows."""

    texts: list[str]
    groups: list[tuple[str, ...]] | None


def dedup_files(
    engine: Engine, files: JobFiles, options: DedupOptions, stages: Stages = unreported
) -> DedupSummary:
    against = options.against
    check_one_stdin({"FILE": files.inputs, "--against": against})
    check_apart("-o", files.output, {"--against": against})
    check_apart(
        "--report",
        options.report,
        {"an input": files.inputs, "--against": against},
        {"-o": files.output or "-"},
    )
    check_apart(
        "--clusters",
        options.clusters,
        {"an input": files.inputs, "--against": against},
        {"-o": files.output or "-"} | ({"--report": options.report} if options.report else {}),
    )
    if options.field_scores and len(options.columns) < 2:
        raise InputError("--field-scores needs records. Give --column for each of two or more columns.")
    added = column_types(bool(against), options.settings.contains)
    added |= {f"score_{name}": float for name in options.columns if options.field_scores}
    added |= {"signals": str} if options.signals else {}
    with (
        open_inputs(files, options) as inputs,
        inputs.open(for_output=files.output or "-") as table,
    ):
        columns = options.columns or (choose_column(inputs, "--column", options.group_by),)
        own = read_rows(inputs, columns, options, stages)
        reference = read_against(options, files.reading, columns, stages) if against else None
        reference_texts, reference_groups = reference or (None, None)
        own = replace(own, reference=reference_texts, reference_groups=reference_groups)
        engine.warn_without_topics()
        warn_of_long_rows(count_too_long(own.texts + (reference_texts or [])))
        # The outputs are opened before the work, so that a fault in their names shows at once. The table is
        # finished last, as it may replace the input.
        with (
            write_table(
                files.output, table, added, raw=files.raw, optional=options.drop, adds_texts=bool(against)
            ) as writer,
            _open_clusters(options, files.raw) as clusters,
        ):
            with open_destination(options.report) if options.report else nullcontext() as page:
                with stages("comparing", None, " texts") as advance:
                    result = deduplicate_rows(engine, options.settings, own, advance)
                if page:
                    page.write(_report(engine, files.inputs, against, own.texts, result, reference_texts))
            if clusters:
                write_clusters(clusters, result, own.texts, reference_texts)
            if options.signals:
                result = with_signals(engine, result, own)
            if not options.field_scores:
                result = replace(result, field_scores=None)
            write_rows(table, columns, writer, own.texts, result, options.drop, reference_texts, stages)
    how = "as lines of plain text" if table.format == "text" else by_columns(columns)
    # The preset sees through numbers, so it needs no hint about them.
    ignored = ("numbers",) if options.settings.preset else engine.options.ignore
    findings = summarise(engine, result, own.texts, reference_texts, ignored)
    changes = count_changes(writer, *([clusters] if clusters else []))
    return DedupSummary(f"{len(result):,}, {how}", findings, changes, int((~result.keep).sum()))


def by_columns(columns: Sequence[str]) -> str:
    return f"by the column{'s' if len(columns) > 1 else ''} {', '.join(map(repr, columns))}"


def _open_clusters(options: DedupOptions, raw: bool) -> AbstractContextManager[TableWriter | None]:
    if not options.clusters:
        return nullcontext()
    columns = REFERENCE_CLUSTER_COLUMNS if options.against else CLUSTER_COLUMNS
    return write_table(options.clusters, NewTable(), columns, raw=raw, adds_texts=True)


def open_inputs(files: JobFiles, options: DedupOptions) -> AbstractContextManager[TableFiles]:
    return open_columns(files.inputs, options.columns, files.reading)


def open_columns(
    paths: tuple[str, ...], columns: Sequence[str], reading: ReadOptions
) -> AbstractContextManager[TableFiles]:
    if len(columns) > 1:
        return open_files(paths, names=[list(columns)], **vars(reading))
    return open_files(paths, one_text=True, column=columns[0] if columns else None, **vars(reading))


def row_text(table: Table, row: Row, columns: Sequence[Column]) -> str:
    if len(columns) == 1:
        return table.text_or_blank(row, columns[0])
    return text_of([table.text_or_blank(row, column) for column in columns])


def read_rows(inputs: TableFiles, columns: Sequence[str], options: DedupOptions, stages: Stages) -> Rows:
    rows = Rows(*read_texts(inputs, columns, "--column", options.group_by, stages), columns, options.keep)
    if name := keep_column(options.keep):
        return replace(rows, keep=read_texts(inputs, [name], "--keep", (), stages).texts)
    return rows


def choose_column(
    inputs: TableFiles, flag: str, group_by: tuple[str, ...], preferred: str | None = None
) -> str:
    with inputs.open() as table:
        if preferred is not None and fold(preferred) in map(fold, table.columns):
            return preferred
        return only_text_column(table, flag, group_by)


def read_texts(
    inputs: TableFiles, names: Sequence[str], flag: str, group_by: tuple[str, ...], stages: Stages
) -> GroupedTexts:
    texts, groups = [], []
    with inputs.open() as table, stages("reading", table.size, "B") as advance:
        columns = [table.column(name, flag=flag) for name in names]
        if len(set(columns)) < len(columns):
            raise InputError(f"{flag} names a column twice: {', '.join(map(repr, names))}. Give each once.")
        keys = [table.column(key, flag="--group-by") for key in group_by]
        for row in table:
            texts.append(row_text(table, row, columns))
            if keys:
                groups.append(tuple(table.text(row, key) or "" for key in keys))
            if len(texts) % _ROWS_BETWEEN_REPORTS == 0:
                advance(table.position(), table.size)
    return GroupedTexts(texts, groups if keys else None)


def write_rows(
    table: Table,
    names: Sequence[str],
    writer: TableWriter,
    texts: list[str],
    result: Outcome,
    drop: bool,
    reference: list[str] | None = None,
    stages: Stages = unreported,
) -> None:
    """`texts` are what the columns `names` held when the table was first read."""
    added = _added_values(result, reference)
    with stages("writing", len(texts), " rows") as advance:
        rows = _rows_again(table, names, texts, advance)
        if drop:
            keep = result.keep.tolist()
            rows = compress(rows, keep)
            added = [list(compress(values, keep)) for values in added]
        writer.write_all(rows, added)


def _rows_again(table: Table, names: Sequence[str], texts: list[str], advance: Advance) -> Iterator[Row]:
    columns = list(map(table.column, names))
    for done, (row, text) in enumerate(zip_longest(table, texts)):
        if row is None or text != row_text(table, row, columns):
            raise InputError(f"{table.name} changed while it was being read. Run this again on a copy.")
        yield row
        if done % _ROWS_BETWEEN_REPORTS == 0:
            advance(done, len(texts))


def read_reference(
    reference: Reference, flag: str, usual: Sequence[str], group_by: tuple[str, ...], stages: Stages
) -> GroupedTexts:
    """`flag` names its column."""
    paths, named, reading = reference
    # The two sets may differ in format, so a reference file's extension overrides --input-format.
    if any(map(format_of_name, paths)):
        reading = replace(reading, format=None)
    if named and len(named) != len(usual):
        raise InputError(
            f"{flag} names {len(named)} of {len(usual)} columns. Give it once for each --column."
        )
    if len(usual) > 1:
        with open_columns(paths, named or usual, reading) as inputs:
            return read_texts(inputs, named or usual, flag, group_by, stages)
    given = named[0] if named else None
    with open_files(
        paths, one_text=True, column=given, names=[[given or usual[0]]], **vars(reading)
    ) as inputs:
        column = given or choose_column(inputs, flag, group_by, usual[0])
        return read_texts(inputs, [column], flag, group_by, stages)


def read_against(
    options: DedupOptions, usual: ReadOptions, columns: Sequence[str], stages: Stages
) -> GroupedTexts:
    reference = Reference(options.against, options.against_columns, options.against_reading or usual)
    return read_reference(reference, "--against-column", columns, options.group_by, stages)


def _added_values(result: Outcome, reference: list[str] | None) -> list[list[Value]]:
    """By column. Rows are numbered from 1, without the header."""
    scores = np.where(result.keep, np.array(None), result.score.astype(float).round(4))
    arrays = added_columns(result) | {"score": scores}
    columns: list[list[Any]] = [array.tolist() for array in arrays.values()]
    verdicts = Verdicts.of(result, reference) if isinstance(result, Deduplication) else result
    columns += verdicts.reference_columns()
    if isinstance(result, Deduplication):
        for field in (result.field_scores or {}).values():
            columns.append(np.where(np.isnan(field), np.array(None), field.astype(float).round(4)).tolist())
        if result.signals is not None:
            columns.append([" ".join(signals) or None for signals in result.signals])
    return columns


def _report(
    engine: Engine,
    files: tuple[str, ...],
    against: tuple[str, ...],
    texts: list[str],
    result: Deduplication,
    reference: list[str] | None,
) -> bytes:
    from paracade.report import render_report

    page = render_report(
        texts,
        result,
        title=_title(files),
        reference=reference,
        reference_title=_title(against),
        ignore=engine.options.ignore,
    )
    return as_utf8(page)


def _title(files: tuple[str, ...]) -> str:
    title = ", ".join("stdin" if file == "-" else Path(file).name for file in files[:3])
    return title if len(files) <= 3 else f"{title} and {len(files) - 3} more"
