"""Computes a campaign afresh from what its folder keeps, and compares."""

from pathlib import Path

from netduel.analysis.record import MANIFEST, RESULT, differences, flatten, read_json, read_record
from netduel.experiments import run_folder
from netduel.experiments.campaign.file import read_text
from netduel.experiments.campaign.plan import FILE
from netduel.experiments.campaign.runner import Campaign
from netduel.experiments.duel.runner import Duel
from netduel.interface import UserError


def find_campaigns(source: Path) -> list[Path]:
    """A campaign's folder, or those of a study."""
    found = [source / MANIFEST] if (source / MANIFEST).exists() else source.glob(f"*/{MANIFEST}")
    if not (folders := sorted(path.parent for path in found)):
        raise UserError(f"{source} holds no campaign. For one run, use 'netduel evaluate'.")
    return folders


def kept_campaign(source: Path) -> Campaign | Duel:
    manifest = read_json(source / MANIFEST)
    inputs, kind = manifest["inputs"], Duel if manifest.get("duel") else Campaign
    text = read_text(source / FILE)
    return kind(text, lambda written: (source / inputs.get(written, written)).resolve())


def _finished(source: Path) -> list[str]:
    return [run for run in read_json(source / MANIFEST)["runs"] if (source / run / RESULT).exists()]


def refuse_other_versions(source: Path) -> None:
    installed = run_folder.versions()
    for run in _finished(source):
        used = read_record(source / run)["versions"]
        pins = [
            f"{name}=={used[name]}" for name in differences(used, installed) if name != "python"
        ]
        if pins:
            raise UserError(
                f"{source / run} was computed under other versions. Install {' '.join(pins)} "
                f"on Python {used['python']}, or pass --any-version."
            )


def compare(source: Path, out: Path) -> tuple[int, dict[str, str]]:
    """How many runs were compared, and the first difference of each that differs."""
    runs, found = _finished(source), {}
    for run in runs:
        if not (out / run / RESULT).exists():
            found[run] = "it did not finish this time"
            continue
        old, new = (flatten(read_record(folder / run)["metrics"]) for folder in (source, out))
        for name, (before, after) in differences(old, new).items():
            found.setdefault(run, f"{name} was {before}, now {after}")
    return len(runs), found
