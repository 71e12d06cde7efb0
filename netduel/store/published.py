"""The results that ship with the package: each study's claims and runs, and its duel."""

import gzip
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from netduel.interface import UserError
from netduel.store.files import DUEL, FORMAT
from netduel.store.record import Run, from_record, to_record
from netduel.store.steps import read_curves

STUDIES = Path(__file__).parents[1] / "studies"
_STUDY, _DUEL = "results.json.gz", f"{DUEL}.gz"


def published_claims(study: str) -> list[dict[str, Any]]:
    """The claims of a published study, each with its verdict."""
    return _read(study, _STUDY)["claims"]


def has_published_runs(study: str) -> bool:
    """Whether the study's results ship with the package."""
    return (STUDIES / study / _STUDY).is_file()


def has_published_duel(study: str) -> bool:
    """Whether the results of the study's duel ship with the package."""
    return (STUDIES / study / _DUEL).is_file()


def published_duel(study: str) -> dict[str, Any]:
    """The content of the published duel.json."""
    return _read(study, _DUEL)


def published_runs(study: str) -> list[Run]:
    """The runs of a published study, with their curves but without their steps."""
    runs = []
    for entry in _read(study, _STUDY)["runs"]:
        runs.append(run := from_record(entry["record"], f"published/{entry['name']}"))
        run.campaign, run.curves = entry["campaign"], entry["curves"]
    return runs


def _read(study: str, name: str) -> dict[str, Any]:
    if not (file := STUDIES / study / name).is_file():
        raise UserError(f"No published results ship for '{study}'.")
    return json.loads(gzip.decompress(file.read_bytes()))


def publish_duel(target: Path, results: dict[str, Any]) -> None:
    """Writes a duel's results into `target`, the study's folder in a checkout."""
    _write(target / _DUEL, results)


def publish_study(target: Path, claims: list[Any], runs: Sequence[Run], folder: Path) -> None:
    """Writes the claims, and the runs that lie in `folder`, into the study's folder `target`."""
    entries = [_entry(run, folder) for run in runs]
    _write(target / _STUDY, {"format": FORMAT, "claims": claims, "runs": entries})


def _entry(run: Run, folder: Path) -> dict[str, Any]:
    def rounded(values: Iterable[float]) -> list[float | None]:
        return [None if math.isnan(value) else float(f"{value:.5g}") for value in values]

    curves, text = read_curves(run), json.dumps(to_record(run))
    for path in run.spec.files:  # keep this machine's paths out
        text = text.replace(json.dumps(path), json.dumps(Path(path).name))
    series = {name: rounded(values) for name, values in curves["series"].items()}
    return {
        "name": str(Path(run.name).relative_to(folder)),
        "campaign": run.campaign,
        "record": json.loads(text),
        "curves": curves | {"clock": rounded(curves["clock"]), "series": series},
    }


def _write(file: Path, content: dict[str, Any]) -> None:
    file.write_bytes(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0))
