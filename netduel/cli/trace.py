"""netduel trace"""

import contextlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from netduel.interface import UserError

if TYPE_CHECKING:
    from netduel.analysis.traces.result import Trace


def trace(
    files: Annotated[
        list[Path], Argument(help="FlowMonitor XML, pcap or ASCII traces, gzipped or not.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each file.")] = False,
    out: Annotated[Path | None, Option(help="A new folder for tables and figures.")] = None,
    partial: Annotated[
        bool, Option("--partial", help="Read the whole part of a file that was cut off.")
    ] = False,
    together: Annotated[
        bool,
        Option("--together", help="Read the pcaps of one simulation as a whole, end to end."),
    ] = False,
) -> None:
    """Say what happened to the packets in the traces of any ns-3 program."""
    from netduel.cli.display import print_lines
    from netduel.cli.trace_summary import print_json, print_trace
    from netduel.store.staging import refuse_occupied, staged

    refused, waiting = 0, []
    groups = [files] if together else [[file] for file in files]
    show = print_json if as_json else print_trace
    if out:
        refuse_occupied(out)
    with staged(out) if out else contextlib.nullcontext() as staging:
        for group in groups:
            folder = _new_folder(staging, group[0].name) if staging and len(groups) > 1 else staging
            try:
                found = (_read_together if together else _read)(group, folder, partial)
            except UserError as error:
                if folder and folder != staging:
                    shutil.rmtree(folder)
                refused += 1
                if refused == len(groups):
                    raise
                print(f"error: {error}", file=sys.stderr)
                continue
            if out:  # a pipe that closes, as `head` does, must not cost the folder
                waiting.append(found)
            else:
                show(found)
    for found in waiting:
        show(found)
    if out and not as_json:
        print_lines([f"Wrote the tables and figures to {out}"])
    if refused:
        raise Exit(2)


def _new_folder(parent: Path, name: str) -> Path:
    folder, copy = parent / name, 1
    while folder.exists():
        copy += 1
        folder = parent / f"{name}-{copy}"
    folder.mkdir()
    return folder


def _read_together(files: list[Path], folder: Path | None, partial: bool) -> "Trace":
    from netduel.analysis.traces.together import read_together

    with _progress(f"{len(files):,} captures") as progress:
        found = read_together(files, partial, progress)
    if folder:
        from netduel.analysis.traces.export import save

        save(found, folder)
    return found


def _read(files: list[Path], folder: Path | None, partial: bool) -> "Trace":
    from netduel.analysis.traces import scan

    (file,) = files
    with _progress(file.name) as progress:
        if folder is None:
            return scan(file, partial, progress=progress)
        from netduel.analysis.traces.export import export

        return export(file, folder, partial, progress)


@contextlib.contextmanager
def _progress(name: str) -> Iterator[Callable[[int, int], None]]:
    """A bar of kilobytes, for a file that takes more than a second."""
    from netduel.cli.display import progress_bars

    shown_from = time.monotonic() + 1
    with progress_bars() as update:

        def progress(done: int, total: int) -> None:
            if total >= 1e6 and time.monotonic() > shown_from:
                update(f"{name} (kB)", done / 1e3, total / 1e3)

        yield progress
