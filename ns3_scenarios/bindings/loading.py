"""Loads ns-3's bindings, and netduel's models and bridge into them."""

import faulthandler
import functools
import importlib.util
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from netduel import installed
from netduel.ns3_scenarios.bindings import repairs

_HARMLESS = b"Failed to materialize symbols"


@functools.cache
def cpp() -> Any:
    """C++'s global namespace."""
    _import_ns()
    import cppyy

    repairs.mend_enums(cppyy.gbl.ns3)
    cppyy.add_include_path(str(installed.INCLUDE))
    cppyy.load_library(str(installed.MODELS))
    headers = sorted(installed.INCLUDE.glob("ns3_scenarios/**/*.h"))
    cppyy.cppdef("".join(f'#include "{h.relative_to(installed.INCLUDE)}"\n' for h in headers))
    # A script runs once for each episode, and C++ allows no second definition.
    cppyy.cppdef = functools.cache(cppyy.cppdef)
    # On a crash, the script's line says more than pages of the interpreter's own stack.
    for fatal in (signal.SIGABRT, signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL):
        signal.signal(fatal, signal.SIG_DFL)
    faulthandler.enable(all_threads=False)
    return cppyy.gbl


def _import_ns() -> None:
    """The import searches everything below the current folder and PATH for ns-3's libraries,
    which is slow and finds those of other installations."""
    spec = importlib.util.find_spec("ns3")
    assert spec and spec.submodule_search_locations
    here, errors = Path.cwd(), os.dup(2)
    import cppyy  # it needs PATH, to find the compiler's headers

    cppyy.py.add_pythonization(repairs.mend_pointer, "ns3")
    paths = {name: os.environ.pop(name) for name in {"PATH", "LD_LIBRARY_PATH"} & {*os.environ}}
    with tempfile.TemporaryFile() as output:
        os.chdir(spec.submodule_search_locations[0])
        os.dup2(output.fileno(), 2)
        try:
            import ns  # noqa: F401
        finally:
            os.dup2(errors, 2)
            os.close(errors)
            os.chdir(here)
            os.environ.update(paths)
            output.seek(0)
            sys.stderr.buffer.writelines(line for line in output if _HARMLESS not in line)
