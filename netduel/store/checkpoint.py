"""The folder beside `--out` in which a run works, and from which it can be continued."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from netduel.interface import UserError
from netduel.store.files import CHECKPOINT
from netduel.store.record import Run, from_record, to_record
from netduel.store.staging import locked, replacing

_LOCK = ".netduel-lock"


class Checkpoint:
    """The working folder of the run that will be stored in `out`."""

    def __init__(self, out: Path) -> None:
        out = out if out.name not in ("", "..") else out.resolve()
        self.folder = out.with_name(out.name + CHECKPOINT)
        self.files = self.folder.absolute() / ".files"
        """What the simulator and the agents have written so far."""
        self.series, self.actions = self.folder / "series.bin", self.folder / "actions.bin"
        self._state = self.folder / "state.bin"

    def exists(self) -> bool:
        """Whether a run can be continued from this folder."""
        return self._state.is_file()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Holds the folder for one run. It remains afterwards only if the run can be continued."""
        if self.folder.exists() and not self._is_ours():
            raise UserError(f"{self.folder} is in the way. Choose another --out, or move it.")
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / _LOCK, f"Another run is using {self.folder}."):
            try:
                if not self.exists():
                    self.start_again()
                yield
            finally:
                if not self.exists():
                    self.remove()

    def _is_ours(self) -> bool:
        return self.folder.is_dir() and (
            (self.folder / _LOCK).exists() or not any(self.folder.iterdir())
        )

    def start_again(self) -> None:
        """Empties the folder for a run that starts from its beginning."""
        self._empty()
        self.files.mkdir()

    def remove(self) -> None:
        """Removes the folder, unless it is somebody else's."""
        if self._is_ours():
            self._empty()
            shutil.rmtree(self.folder, ignore_errors=True)

    def _empty(self) -> None:
        self._state.unlink(missing_ok=True)  # first, so that a kill leaves no half of a checkpoint
        for path in self.folder.iterdir():
            if path.name != _LOCK:
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()

    def write(self, run: Run, pcap: bool, state: bytes) -> None:
        """Saves the run so far, and the `state` that continues it."""
        with replacing(self._state) as staging:
            with staging.open("wb") as file:
                file.write(json.dumps(to_record(run) | {"pcap": pcap}).encode() + b"\n")
                file.write(state)
            for path in (self.series, self.actions, staging):  # the machine may lose its power
                with path.open("ab") as file:
                    os.fsync(file.fileno())

    def read(self) -> tuple[Run, bool]:
        """The run so far, and whether it records packets. This runs none of the stored code."""
        try:
            with self._state.open("rb") as file:
                record = json.loads(file.readline())
            return from_record(record, str(self.folder)), record["pcap"]
        except (ValueError, UserError):
            raise UserError(f"{self.folder} is damaged. Remove it to start again.") from None

    def read_state(self) -> bytes:
        """The state that `write` was given."""
        with self._state.open("rb") as file:
            file.readline()
            return file.read()
