"""How an episode's process ends. Python's own clean-up would take longer than most episodes."""

import contextlib
import gc
import io
import os
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from netduel.ns3_scenarios.bindings.loading import cpp


def flush_files() -> None:
    """Flushes the files that the script has left open, in Python and in C++."""
    cpp().ns3.FatalImpl.FlushStreams()
    for item in gc.get_objects():
        if issubclass(type(item), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with contextlib.suppress(ValueError):  # closed
                item.flush()


def fail(error: BaseException) -> NoReturn:
    """Prints the traceback from the user's first frame on, and ends the process."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.stderr.flush()
    os._exit(1)
