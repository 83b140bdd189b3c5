"""Fine-tunes the bundled model on MSRP. The corpus's terms keep that model from being shipped."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click

from benchmarks.multicascade.plan import splits
from benchmarks.record import RESULTS, machine, save
from paracade.training.fine_tuning import fine_tune


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("-o", "--output", type=Path, default=RESULTS / "fine_tuning.json")
def main(data: Path, output: Path) -> None:
    """Measure MSRP's test split before and after, with `train --from`'s defaults, and write JSON."""
    train, dev, test = splits(data, "msrp")
    with TemporaryDirectory() as folder:
        start = perf_counter()
        figures = fine_tune(train, folder, dev=dev, test=test, show_progress=True)
        seconds = round(perf_counter() - start)
    save({"machine": machine("tensorflow"), "pairs": len(train), "seconds": seconds, "msrp": figures}, output)


if __name__ == "__main__":
    main()
