"""A trace file as a stream of bytes, whether or not it is gzipped."""

import gzip
import io
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_GZIP = b"\x1f\x8b"
_BUFFER_BYTES = 1 << 16


class Refusal(Exception):
    """Why a file is not read. The message continues a sentence that begins with its name."""


class Source(io.RawIOBase):
    """Read it through `stream`. It never seeks, so a pipe will do."""

    def __init__(self, path: Path, partial: bool, progress: Callable[[int, int], None]) -> None:
        self.path, self._partial, self._progress = path, partial, progress
        self.notes: list[str] = []
        self.gzip_ended_early = False
        self._file: Any = io.BytesIO()
        try:
            self._file = path.open("rb")
        except FileNotFoundError:
            raise Refusal("does not exist.") from None
        except IsADirectoryError:
            raise Refusal("is a folder. Name the trace files in it.") from None
        except OSError as error:
            raise Refusal(f"cannot be opened: {error.strerror}.") from None
        self._size = os.fstat(self._file.fileno()).st_size if self._file.seekable() else 0
        zipped = self._file.peek(2).startswith(_GZIP)
        self._plain = gzip.GzipFile(fileobj=self._file) if zipped else self._file
        self.stream = io.BufferedReader(self, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fills the buffer with unpacked bytes, and reports progress."""
        try:
            count = 0 if self.gzip_ended_early else self._plain.readinto1(buffer)
        except EOFError:
            self.gzip_ended_early, count = True, 0
        except (gzip.BadGzipFile, zlib.error) as error:
            raise Refusal(f"is a damaged gzip file: {error}.") from None
        if self._size:
            self._progress(min(self._file.tell(), self._size), self._size)
        return count

    def close(self) -> None:
        self._file.close()
        super().close()

    def finish(self, kind: str, whole: str, cut: bool) -> None:
        """Refuses a file that was cut off, unless its whole part was asked for."""
        if not (cut or self.gzip_ended_early):
            return
        if not self._partial:
            raise Refusal(
                f"is {kind} that was cut off after {whole}, as a killed simulation or an "
                "interrupted copy leaves it. To read that much, pass --partial (partial=True)."
            )
        self.notes.append(f"The file was cut off after {whole}.")
