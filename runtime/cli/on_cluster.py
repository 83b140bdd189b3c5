"""`score` and `dedup` with --scheduler. Each file is read and written by a worker, as one machine would."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

from paracade.cli import dedup_files, partitions
from paracade.cli.files import count_changes, report_changes
from paracade.cli.output import progress_bar, reporting_warnings, say
from paracade.cli.score_files import score_files
from paracade.dedup.result import COLUMNS
from paracade.dedup.run import Settings
from paracade.dedup.summary import count_rows, headline
from paracade.detector import Detector
from paracade.errors import ClusterError, LongTextWarning
from paracade.extras import needs_extra
from paracade.tables import open_corpus, write_table

with needs_extra("dask"):
    from dask.delayed import Delayed, delayed
    from distributed import Client, as_completed

    from paracade.cluster import run
    from paracade.cluster.connection import connect, prepare_workers
    from paracade.cluster.workers import Loader


class _Job(NamedTuple):
    client: Client
    load: Loader
    #: Each input, with the file that it becomes.
    files: list[tuple[str, str]]


def score(
    address: str,
    detector: Detector,
    files: tuple[str, ...],
    output: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> Counter[str]:
    with _job(address, detector, files, output, reading) as job:
        task = delayed(_score_file)
        tally = _total(
            job, [task(*paths, job.load, detector.threshold, reading, options) for paths in job.files]
        )
    if tally["too_long"]:
        warnings.warn(
            LongTextWarning("Some texts were past the length limit.", tally["too_long"]), stacklevel=2
        )
    return tally


def dedup(
    address: str,
    detector: Detector,
    files: tuple[str, ...],
    output: str | None,
    reading: dict[str, Any],
    limits: dict[str, Any],
    column: str | None,
    group_by: tuple[str, ...],
    **writing: bool,
) -> None:
    settings = Settings(detector.search_threshold, **limits)
    started, reading = monotonic(), reading | {"one_text": True, "column": column}
    with reporting_warnings(), _job(address, detector, files, output, reading) as job:
        with open_corpus([job.files[0][0]], **reading) as corpus:
            column = column or dedup_files.choose_column(corpus, "--column", group_by)
            # A wrong name shows now, and not after the other partitions' work.
            with corpus.open() as table:
                table.column(column)
        texts = [delayed(_read_file)(source, reading, column, group_by) for source, _ in job.files]
        judges = run.deduplicate(job.client, texts, job.load, settings)
        write = delayed(_write_file)
        tally = _total(
            job,
            [
                write(*paths, judge, reading, column, **writing)
                for paths, judge in zip(job.files, judges, strict=True)
            ],
        )
    say(
        f"Rows: {tally['rows']:,} in {len(job.files):,} partitions, by the column {column!r}, "
        f"in {monotonic() - started:.1f} s."
    )
    say(headline(tally, settings.threshold))
    report_changes(tally)


@contextmanager
def _job(
    address: str, detector: Detector, files: tuple[str, ...], output: str | None, reading: dict[str, Any]
) -> Iterator[_Job]:
    folder, inputs = partitions.check_output(output, files), partitions.find_partitions(files)
    names = partitions.output_names(inputs, folder, reading)
    # Leaving the cluster cancels its tasks, so that comes before the unfinished folder is removed.
    with partitions.staging(folder, names) as staged, connect(address) as client:
        load = prepare_workers(client, detector)
        for worker, is_seen in client.run(staged.is_dir, on_error="ignore").items():
            if not is_seen:
                raise ClusterError(
                    f"The worker {worker} cannot see {folder.parent}. Put the inputs and the output on a "
                    "file system that every machine has at the same path."
                )
        yield _Job(
            client,
            load,
            [(str(part.path), str(staged / name)) for part, name in zip(inputs, names, strict=True)],
        )


def _total(job: _Job, tasks: list[Delayed]) -> Counter[str]:
    total = Counter[str]()
    with progress_bar("writing", len(tasks), " partitions") as bar:
        for future in as_completed(job.client.compute(tasks)):
            total += future.result()
            bar.update()
    return total


def _score_file(
    source: str, target: str, load: Loader, threshold: float, reading: dict[str, Any], options: dict[str, Any]
) -> Counter[str]:
    return score_files(load(), threshold, (source,), target, reading, **options)


def _read_file(
    source: str, reading: dict[str, Any], column: str, group_by: tuple[str, ...]
) -> dedup_files.Texts:
    with open_corpus([source], **reading) as corpus:
        return dedup_files.read_texts(corpus, column, "--column", group_by)


def _write_file(
    source: str,
    target: str,
    judge: Callable[[list[str]], Any],
    reading: dict[str, Any],
    column: str,
    raw: bool,
    drop: bool,
) -> Counter[str]:
    own = _read_file(source, reading, column, ())
    result = judge(own.texts)
    with (
        open_corpus([source], **reading) as corpus,
        corpus.open(for_output=target) as table,
        write_table(target, table, COLUMNS, raw=raw, optional=drop) as writer,
    ):
        added, wanted = dedup_files.added_values(result), (result.keep | (not drop)).tolist()
        dedup_files.write_rows(table, table.column(column), writer, own, added, wanted)
    return count_rows(result) + count_changes(writer)
