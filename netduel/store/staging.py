"""Writes files and folders whole or not at all."""

import contextlib
import errno
import fcntl
import json
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from netduel.interface import UserError

PARTIAL = ".partial-"


def refuse_occupied(out: Path) -> None:
    """Refuses a place for output that is neither missing nor an empty folder."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already holds something. Choose another --out, or remove it.")


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A hidden folder that becomes `out` if the block ends well.

    If `out` is filled by then, the result is kept beside it. So call `refuse_occupied` first.
    """
    out = out.resolve()
    staging = out.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        staging.mkdir(parents=True)
        yield staging
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    try:
        staging.rename(out)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.ENOTDIR):
            raise
        kept = staging.rename(out.with_name(f"{out.name}-{staging.name[-6:]}"))
        raise UserError(f"{out} was filled meanwhile. This result is in {kept}.") from None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file that becomes `path` in one step, so that a kill leaves the old file whole."""
    staging = path.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        yield staging
        staging.replace(path)
    finally:
        staging.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Holds a lock file, or refuses. The kernel frees it with its process, however that ends."""
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"{refusal} Let it end first.") from None
        yield


def replace_file(path: Path, content: bytes) -> None:
    """Gives a file this content in one step."""
    with replacing(path) as staging:
        staging.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    """Writes a value as a JSON file in one step."""
    replace_file(path, (json.dumps(value, indent=2, allow_nan=False) + "\n").encode())
