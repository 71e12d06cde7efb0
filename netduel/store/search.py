"""Finds the runs in users' folders, and says which ones are not results."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from netduel.interface import UserError
from netduel.store.campaign_folder import Manifest, read_manifest
from netduel.store.checkpoint import Checkpoint
from netduel.store.files import CHECKPOINT, INPUTS, MANIFEST, SET_ASIDE
from netduel.store.identity import with_shared_code
from netduel.store.record import Run, is_finished, run_in
from netduel.store.staging import PARTIAL

OUTSIDE_GRID = "It is not in its campaign's present grid. Name its folder to include it."
SERVES = "These runs tuned, trained or checked the agents, and are not the campaign's results."
WAS_SET_ASIDE = "These runs were set aside, and computed again."
UNFINISHED = "The run has not finished."
BROKEN_LINK = "The link leads nowhere."
HIDDEN = "A hidden folder is not searched. Name it to include its runs."
BY_DESIGN = (SERVES, WAS_SET_ASIDE, HIDDEN)
"""The reasons that can surprise nobody. A report lists these too, but no warning does."""


@dataclass
class Found:
    """The runs in some folders, and what was passed over."""

    runs: list[Run] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by a run's folder or a folder of runs."""


def find_runs(folders: Iterable[str | os.PathLike]) -> Found:
    """All runs in and below the folders. A run that several paths lead to counts once."""
    search = _Search()
    for folder in (Path(folder).expanduser() for folder in folders):
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        if not search.visit(folder):
            raise UserError(f"{folder} holds no finished runs.")
    _share_code(search.runs)
    left_out = {
        k: why for k, why in search.left_out.items() if Path(k).resolve() not in search.runs
    }
    return Found(list(search.runs.values()), left_out)


class _Search:
    def __init__(self) -> None:
        self.runs: dict[Path, Run] = {}
        self.left_out: dict[str, str] = {}
        self._has_runs: dict[Path, bool] = {}

    def visit(self, folder: Path) -> bool:
        """Whether there is a run in or below the folder."""
        real = folder.resolve()
        if real not in self._has_runs:
            self._has_runs[real] = False  # a link may lead back to here
            manifest = read_manifest(folder)
            found = self._campaign(folder, manifest) if manifest else self._plain(folder)
            self._has_runs[real] = found
        return self._has_runs[real]

    def _plain(self, folder: Path) -> bool:
        if run := run_in(folder):
            self.runs.setdefault(folder.resolve(), run)
        found = [run is not None]
        for child in sorted(folder.iterdir()):
            if not child.exists():
                self.left_out[str(child)] = BROKEN_LINK
            elif child.name.endswith(CHECKPOINT) and Checkpoint(child.with_suffix("")).exists():
                self.left_out[str(child)] = UNFINISHED
            elif child.is_dir() and not child.name.startswith("."):
                found.append(self.visit(child))
            elif child.is_dir() and not child.name.startswith(PARTIAL):
                self.left_out[str(child)] = HIDDEN
        return any(found)

    def _campaign(self, folder: Path, manifest: Manifest) -> bool:
        listed = {folder / name for name in manifest.runs}
        runs = [run for name in manifest.runs if (run := run_in(folder / name))]
        for run in runs:
            run.campaign, run.campaign_folder = folder.resolve().name, folder
            self.runs[Path(run.name).resolve()] = run
        for place, children, _ in os.walk(folder):
            here = Path(place)
            children[:] = sorted(c for c in children if not c.startswith(PARTIAL) and c != INPUTS)
            if here not in listed and is_finished(here):
                top = here.relative_to(folder).parts[0]
                if top == SET_ASIDE or top in manifest.supporting:
                    self.left_out[str(folder / top)] = WAS_SET_ASIDE if top == SET_ASIDE else SERVES
                else:
                    self.left_out[str(here)] = OUTSIDE_GRID
        return bool(runs)


def _share_code(runs: dict[Path, Run]) -> None:
    """Also for a part of a campaign, and for links to its runs."""
    by_campaign: dict[Path, list[Run]] = defaultdict(list)
    for real, run in runs.items():
        home = next((folder for folder in real.parents if (folder / MANIFEST).is_file()), None)
        if home and real.relative_to(home).parts[0] != SET_ASIDE:
            by_campaign[home].append(run)
    for own in by_campaign.values():
        for run, spec in zip(own, with_shared_code([run.spec for run in own]), strict=True):
            run.spec = spec
