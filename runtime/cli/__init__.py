"""The `paracade` command. Data goes to stdout; progress and messages go to stderr."""

import signal
import threading
from typing import Any

import click

from paracade import __version__
from paracade.cli import augment, labelled, scoring
from paracade.errors import ParacadeError


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            # As an exception, a request to stop lets unfinished output be removed.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except ParacadeError as error:
            raise _Refusal(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        scoring.compare,
        scoring.score,
        scoring.info,
        labelled.evaluate,
        labelled.train,
        augment.augment,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="paracade")
def main() -> None:
    """Tell whether short English texts say the same thing."""
