"""The folder of a campaign or a duel: its lock, its manifest, and the runs that it sets aside."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from netduel.interface import UserError
from netduel.store.checkpoint import Checkpoint
from netduel.store.files import (
    CAMPAIGN_FILE,
    CHECKPOINT,
    FORMAT,
    INPUTS,
    MANIFEST,
    SET_ASIDE,
    legible,
    read_versioned,
)
from netduel.store.record import is_finished
from netduel.store.staging import PARTIAL, locked, refuse_occupied, replace_file, write_json

_LOCK = ".lock"


@dataclass(frozen=True)
class Manifest:
    """The content of a campaign's campaign.json."""

    runs: list[str]
    """The folders of the results. Other runs, such as tuning's, only serve those."""
    inputs: dict[str, str]
    """Where the copy lies of each path that the campaign's file names."""
    tuning: list[dict[str, Any]]
    versions: dict[str, str]
    duel: bool = False
    working_folder: str | None = None
    """Where the copies lie of the files that were opened by relative paths."""
    supporting: list[str] = field(default_factory=list)
    """The top folders of the runs that only serve the results."""


def read_manifest(folder: Path) -> Manifest | None:
    """The folder's manifest, or None if the folder is not a campaign's."""
    if not (folder / MANIFEST).is_file():
        return None
    content = read_versioned(folder / MANIFEST)
    if content["format"] == 1:
        content["supporting"] = ["training", "attacks", "finals", "tuning"]
    try:
        runs = content["runs"]
        content["runs"] = [
            n if n == legible(n) or (folder / n).exists() else legible(n) for n in runs
        ]
        return Manifest(**{f.name: content[f.name] for f in fields(Manifest) if f.name in content})
    except (TypeError, KeyError):
        raise UserError(f"{folder / MANIFEST} is damaged.") from None


def write_manifest(folder: Path, manifest: Manifest, text: str) -> None:
    """Writes the manifest, and a copy of the campaign's file from `text`."""
    replace_file(folder / CAMPAIGN_FILE, text.encode())
    write_json(folder / MANIFEST, {"format": FORMAT, **asdict(manifest)})


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Holds the folder for one campaign. It must be empty, or a campaign's already."""
    if not (folder / _LOCK).exists() and not (folder / MANIFEST).exists():
        refuse_occupied(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _LOCK, f"Another campaign is running in {folder}."):
        yield


def make_names_legible(folder: Path) -> None:
    """Renames the folders whose names have escapes where `folder_name` now gives letters."""
    for path in sorted(folder.rglob("*%*"), reverse=True):
        is_ours = path.relative_to(folder).parts[0] not in (INPUTS, SET_ASIDE)
        if is_ours and path.is_dir() and not (new := path.with_name(legible(path.name))).exists():
            path.rename(new)


def remove_unfinished(folder: Path) -> None:
    """Removes half-written files, and the checkpoints that cannot continue a run."""
    for path in list(folder.rglob(PARTIAL + "*")):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
    for path in list(folder.rglob("*seed-*" + CHECKPOINT)):
        checkpoint = Checkpoint(path.with_suffix(""))
        if not checkpoint.exists() or is_finished(path.with_suffix("")):
            checkpoint.remove()


def set_aside(folder: Path, runs: Sequence[str]) -> None:
    """Moves runs out of the results, together with the files that explain them.

    An unfinished run is no result, and its checkpoint is removed.
    """
    for run in runs:
        Checkpoint(folder / run).remove()
    if not (runs := [run for run in runs if is_finished(folder / run)]):
        return
    (folder / SET_ASIDE).mkdir(exist_ok=True)
    aside = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder / SET_ASIDE))
    shutil.copy(folder / CAMPAIGN_FILE, aside)
    if (folder / INPUTS).exists():
        shutil.copytree(folder / INPUTS, aside / INPUTS, symlinks=True)
    for run in runs:
        (aside / run).parent.mkdir(parents=True, exist_ok=True)
        (folder / run).rename(aside / run)
