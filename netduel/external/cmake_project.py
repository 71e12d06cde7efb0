"""Builds a user's C++ scenario whenever its files differ from those of the last build.

make decides what to compile. It goes by modification times, and so overlooks an older file that is
moved into place. The files' contents show that case, and the whole project is then built anew.
"""

import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from netduel import installed
from netduel.external.paths import cache_folder
from netduel.interface import UserError
from netduel.store.digests import digest_of
from netduel.store.staging import write_json

TARGET = "scenario"
_API = ".cmake/api/v1"

Digests = dict[str, str | None]
"""The files that a build has read, each with its digest if that is certain."""

_made: set[Path] = set()


class CMakeProject:
    """A user's CMake project. It is built in the cache, since its own folder may be a record."""

    def __init__(self, folder: Path) -> None:
        if odd := re.search(r'[#;"\\]', str(folder)):
            raise UserError(f"CMake cannot build under a path with '{odd[0]}'. Move {folder}.")
        self._folder = folder
        key = hashlib.sha256(os.fsencode(f"{folder}\0{_toolkit()}")).hexdigest()[:16]
        self._build = cache_folder() / key
        self._program, self._record = self._build / "bin" / TARGET, self._build / "files.json"

    def command(self) -> list[str]:
        """The command that starts the program, which is built first if its files have changed."""
        self._update(ask_make=False)
        return [str(self._program)]

    def sources(self) -> list[Path]:
        """The user's files that the build reads. The project is built for this."""
        # Only make knows of new files, other libraries and custom commands.
        files = self._update(ask_make=self._build not in _made)
        _made.add(self._build)
        return [*map(Path, files)]

    def _update(self, ask_make: bool) -> Digests:
        self._build.mkdir(parents=True, exist_ok=True)
        with (self._build / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            read = json.loads(self._record.read_bytes()) if self._record.exists() else {}
            changed = _changed(read)
            if is_stale := bool(changed) or not read or not self._program.exists():
                print(f"Building {self._folder} ...", file=sys.stderr)
            if is_stale or ask_make:
                read = self._make(lock, anew=not read or any(map(self._misleads_make, changed)))
            if _changed(read):
                raise UserError(f"{self._folder} changed while it was being built. Try again.")
            return read

    def _misleads_make(self, file: Path) -> bool:
        """Whether a changed file is gone, or looks older than the last build."""
        return not file.exists() or file.stat().st_mtime_ns <= self._record.stat().st_mtime_ns

    def _make(self, lock: IO[str], anew: bool) -> Digests:
        if not shutil.which("make"):
            raise UserError("A C++ scenario needs make and g++ 11 or later. Install them.")
        self._record.unlink(missing_ok=True)  # so that an interrupted build vouches for nothing
        if anew:  # make's own cleaning keeps the lists of what former sources included
            for listing in self._build.rglob("*.o.d"):
                listing.unlink()
        (query := self._build / _API / "query").mkdir(parents=True, exist_ok=True)
        began = _now(query / "cmakeFiles-v1")
        options = {
            "netduel_DIR": installed.CMAKE,
            "CMAKE_PROJECT_INCLUDE": installed.CMAKE / "own-files.cmake",
            "CMAKE_RUNTIME_OUTPUT_DIRECTORY": self._program.parent,
            "CMAKE_CXX_FLAGS_RELEASE": "-O2 -g1",
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_TARGET_MESSAGES": "OFF",
            "CMAKE_RULE_MESSAGES": "OFF",
        }
        defined = [f"-D{name}={value}" for name, value in options.items()]
        place = ["-S", str(self._folder), "-B", str(self._build), "-G", "Unix Makefiles"]
        if failure := _cmake([*place, *defined], lock):
            (self._build / "CMakeCache.txt").unlink(missing_ok=True)  # it may hold the mistake
            raise UserError(f"CMake cannot configure {self._folder}:\n{failure}")
        jobs = str(len(os.sched_getaffinity(0)))
        build = ["--build", str(self._build), "--target", TARGET, "-j", jobs]
        failure = _cmake([*build, *["--clean-first"] * anew], lock)
        during = range(began + 1, _now(query / "cmakeFiles-v1") + 1)
        compiled = (f for own in self._build.rglob("*.o.d") for f in self._compiled_files(own))
        read = _digests([*self._project_files(), *compiled], during)
        if not failure and not self._program.exists():
            failure = f"Its target '{TARGET}' must be an executable of that name."
        if failure:
            self._program.unlink(missing_ok=True)  # so that the old one never stands in
        write_json(self._record, read)
        if failure:
            raise UserError(f"{self._folder} does not build:\n{failure}")
        return read

    def _project_files(self) -> list[Path]:
        replies = self._build / _API / "reply"
        index = json.loads(max(replies.glob("index-*.json")).read_bytes())
        reply = json.loads((replies / index["reply"]["cmakeFiles-v1"]["jsonFile"]).read_bytes())
        inputs = (self._folder / f["path"] for f in reply["inputs"] if not f.get("isCMake"))
        return self._own(inputs)

    def _compiled_files(self, listing: Path) -> list[Path]:
        rule = os.fsdecode(listing.read_bytes()).replace("\\\n", " ").partition(": ")[2]
        words = re.findall(r"(?:\\[ #]|\S)+", rule)
        names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
        return self._own(self._build / name for name in names)

    def _own(self, files: Iterable[Path]) -> list[Path]:
        tidied = (Path(os.path.normpath(file)) for file in files)
        return [file for file in tidied if {self._build, installed.ROOT}.isdisjoint(file.parents)]


@functools.cache
def _toolkit() -> str:
    """Stands for this installation and its headers."""
    files = sorted([*installed.INCLUDE.rglob("*.h"), *installed.CMAKE.iterdir()])
    return str([(str(file), digest_of(file)) for file in files])


def _now(marker: Path) -> int:
    """The time as file systems tell it."""
    marker.touch()
    return marker.stat().st_ctime_ns


def _digests(files: Iterable[Path], during: range) -> Digests:
    """None for a file that is gone, or that changed `during` a build."""
    return {
        str(file): digest_of(file)
        if file.is_file() and file.stat().st_ctime_ns not in during
        else None
        for file in files
    }


def _changed(read: Digests) -> list[Path]:
    return [Path(file) for file, digest in read.items() if not digest or digest_of(file) != digest]


def _cmake(arguments: list[str], lock: IO[str]) -> str | None:
    """The start of its complaints, if it fails. A compiler that outlives us keeps the lock."""
    from cmake import CMAKE_BIN_DIR

    done = subprocess.run(
        [Path(CMAKE_BIN_DIR, "cmake"), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        pass_fds=[lock.fileno()],
    )
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    if done.returncode == 0:
        sys.stderr.writelines(f"{line}\n" for line in lines)  # warnings
        return None
    return "\n".join(lines[:40]) or f"CMake exited with status {done.returncode}."
