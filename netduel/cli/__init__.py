"""The command line. Each command imports its work when it runs, so that help is quick."""

import os
import signal
import sys
import traceback

import typer

from netduel.cli import (
    bench,
    campaign,
    dataset,
    duel,
    evaluate,
    listing,
    new,
    replay,
    report,
    reproduce,
    rerun,
    run,
    trace,
    where,
)
from netduel.external.modules import own_frames
from netduel.interface import DISK_FULL, SimulatorError, UserError, is_disk_full

app = typer.Typer(
    help="Learning defenders against attackers on packet-level ns-3 networks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(listing.show)
app.command()(run.run)
app.command()(evaluate.evaluate)
app.command()(campaign.campaign)
app.command()(reproduce.reproduce)
app.command()(duel.duel)
app.command()(bench.bench)
app.command()(report.report)
app.command()(rerun.rerun)
app.command()(trace.trace)
app.command()(replay.replay)
app.command()(dataset.dataset)
app.command()(new.new)
app.command()(where.where)


def main() -> None:
    """Runs the command line, and turns the errors that users can mend into short messages."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as on Ctrl-C
    # Runs use one thread. A pool would start in every worker, and spin on each core for a while.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="netduel")
    except (UserError, SimulatorError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except Exception as error:
        if is_disk_full(error):
            print(f"error: {DISK_FULL}", file=sys.stderr)
        elif frames := own_frames(error):
            traceback.print_exception(type(error), error, frames)
        elif isinstance(error, (PermissionError, NotADirectoryError, FileExistsError)):
            print(f"error: {error.filename}: {error.strerror}", file=sys.stderr)
            sys.exit(2)
        else:
            raise
        sys.exit(1)
