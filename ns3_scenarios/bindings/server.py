"""The process of a script on the bindings: it loads them once, and forks for each episode.

cppyy compiles each C++ call when it is first made, which a fork would do again in every episode.
So netduel first plays a short rehearsal. That episode's process does not exit, but puts ns-3 back
to its start and becomes the fork server for the episodes that count.
"""

import gc
import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar, NoReturn

import numpy as np

from netduel.bridge.server import ENDED
from netduel.ns3_scenarios.bindings.ending import fail, flush_files
from netduel.ns3_scenarios.bindings.episode import Episode, setting
from netduel.ns3_scenarios.bindings.loading import cpp


class _FirstCode(SourceFileLoader):
    """Gives a module's code as it first was, so that an edit cannot change a run midway."""

    seen: ClassVar[dict[str, CodeType | None]] = {}

    def get_code(self, fullname: str) -> CodeType | None:
        if fullname not in self.seen:
            self.seen[fullname] = super().get_code(fullname)
        return self.seen[fullname]


class _AsAtStart:
    """Wraps the other finders, and loads the source files that they find with `_FirstCode`."""

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _FirstCode(name, spec.origin)
        return spec


def serve(script: str, is_own: Callable[[str], bool]) -> NoReturn:
    """Runs the script once for each episode.

    `is_own` tells the files of the user's modules from those of libraries.
    """
    code = compile(Path(script).read_bytes(), script, "exec")
    ns3, netduel = cpp().ns3, cpp().netduel
    sys.argv = [script]
    sys.path.insert(0, str(Path(script).parent))
    sys.meta_path.insert(0, _AsAtStart())
    sys.dont_write_bytecode = True
    libraries = set(sys.modules)
    kept: list[object] = []
    while True:
        gc.freeze()  # or each episode's collector would touch, and so copy, all of the memory
        Episode.running = episode = netduel.Episode(cpp().std.vector["std::string"]())
        kept.append((episode, _play(code, int(setting(episode, "episode.run")))))
        ns3.Simulator.Destroy()
        flush_files()
        if not episode.GetSettings().Has("episode.rehearsal"):
            os._exit(0)
        ns3.Names.Clear()
        ns3.Config.Reset()
        ns3.RngSeedManager.ResetNextStreamIndex()
        for name in sys.modules.keys() - libraries:
            if is_own(getattr(sys.modules[name], "__file__", None) or ""):
                kept.append(sys.modules.pop(name))
        netduel.Control().Send(ENDED, "0")


def _play(code: CodeType, key: int) -> ModuleType:
    """Runs the script with new globals. Keep them: ns-3 may still point at what they own."""
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = code.co_filename
    try:
        exec(code, vars(module))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            fail(error)
    return module
