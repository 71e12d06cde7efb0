"""The command line. Each command imports its work when it runs, so that help is quick."""

import signal
import sys

import typer

from netduel.cli import (
    campaign,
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
app.command()(report.report)
app.command()(rerun.rerun)
app.command()(trace.trace)
app.command()(replay.replay)
app.command()(new.new)
app.command()(where.where)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as on Ctrl-C
    try:
        app(prog_name="netduel")
    except (UserError, SimulatorError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        print(f"error: {error.filename}: {error.strerror}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if not is_disk_full(error):
            raise
        print(f"error: {DISK_FULL}", file=sys.stderr)
        sys.exit(1)
