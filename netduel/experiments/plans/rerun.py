"""Makes a campaign's plan again from what its folder keeps, and compares the results."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from netduel.experiments import provenance
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.campaign_file import read_text
from netduel.experiments.plans.duel import Duel
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store.campaign_folder import claimed, read_manifest
from netduel.store.files import CAMPAIGN_FILE, INPUTS, MANIFEST, legible
from netduel.store.identity import contents, differences, flatten, spell
from netduel.store.record import Run, is_finished, read_run
from netduel.store.spec import IN_WORKING_FOLDER, Code


def find_campaigns(source: Path) -> list[Path]:
    """A campaign's folder, or those of a study."""
    found = [source / MANIFEST] if (source / MANIFEST).exists() else source.glob(f"*/{MANIFEST}")
    if not (folders := sorted(path.parent for path in found)):
        raise UserError(f"{source} holds no campaign. For one run, use 'netduel evaluate'.")
    return folders


def _finished(source: Path) -> Iterator[tuple[str, Run]]:
    manifest = read_manifest(source)
    assert manifest
    return ((name, read_run(source / name)) for name in manifest.runs if is_finished(source / name))


def plan_rerun(source: Path, out: Path) -> Campaign | Duel:
    """The stored plan, on copies of its files in `out`, so that it cannot harm the originals.

    If the runs opened files by relative paths, this process moves to where their copies lie.
    """
    manifest, names, given = read_manifest(source), set[str](), dict[str, list[str]]()
    assert manifest
    for _, run in _finished(source):
        names.update(name for code in run.spec.code.values() for name in code.files)
        for agent in run.spec.agents.values():
            given[agent.label] = given[agent.use.rpartition(":")[2]] = agent.given
    if (source / INPUTS).exists():
        with claimed(out):
            shutil.copytree(source / INPUTS, out / INPUTS, symlinks=True)
    if manifest.working_folder and any(name.startswith(IN_WORKING_FOLDER) for name in names):
        (out / manifest.working_folder).mkdir(parents=True, exist_ok=True)
        os.chdir(out / manifest.working_folder)

    def locate(written: str) -> Path:
        return from_here(
            str(out / manifest.inputs[written]) if written in manifest.inputs else written
        )

    kind = Duel if manifest.duel else Campaign
    return kind(read_text(source / CAMPAIGN_FILE), locate, given)


def refuse_other_versions(source: Path) -> None:
    """Refuses if a stored run was computed under other versions of the packages."""
    installed = provenance.versions()
    for _, run in _finished(source):
        used = {k: v for k, v in run.versions.items() if k != "python" and not v.startswith("lib")}
        if pins := [f"{name}=={used[name]}" for name in used if used[name] != installed[name]]:
            raise UserError(
                f"{run.name} was computed under other versions. Install {' '.join(pins)} "
                f"on Python {run.versions['python']}, or pass --any-version."
            )


def compare(source: Path, out: Path) -> tuple[int, dict[str, str], list[str]]:
    """How many runs there were, the first difference of each that differs, and changed code."""
    count, found, changed = 0, dict[str, str](), dict[str, None]()
    for folder, old in _finished(source):
        count += 1
        if not is_finished(out / legible(folder)):
            found[folder] = "it did not finish this time"
            continue
        new = read_run(out / legible(folder))
        stored = flatten(old.metrics)  # a later release may have further metrics
        again = {name: value for name, value in flatten(new.metrics).items() if name in stored}
        for name, (a, b) in differences(stored, again).items():
            found.setdefault(folder, f"{name} was {spell(a)}, now {spell(b)}")
        for part, code in old.spec.code.items():
            # A file that is read by its absolute path has another name beside the copies.
            now = contents(new.spec.code.get(part, Code())).values()
            changed |= {name: None for name, state in contents(code).items() if state not in now}
    return count, found, list(changed)
