"""Short stand-ins for the contents of files and values."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any


def digest_of(path: Path | str) -> str | None:
    """The SHA-256 of a file, or None if there is no such file."""
    path = Path(path)
    if not path.is_file():
        return None
    status = path.stat()
    return _digest(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@functools.cache
def _digest(path: Path, *_version: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def digest_of_value(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def after_change(before: str, now: str | None) -> str:
    """Stands for a file that a run has read in both states, and so equals neither."""
    return before if now == before else digest_of_value([before, now])
