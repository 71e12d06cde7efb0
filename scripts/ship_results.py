"""Make a full study's folder the published one: python scripts/ship_results.py runs/paper

Writes the package's results file, the figures in docs/papers, and the claims table in the paper's
page, between the lines <!-- claims --> and <!-- /claims -->. A duel's folder goes to the package
and docs/duels.md likewise.
"""

import gzip
import json
import math
import re
import shutil
import sys
from pathlib import Path

from netduel import registry
from netduel.analysis import duel
from netduel.analysis.record import FORMAT, read_json
from netduel.analysis.runs import collect
from netduel.analysis.stored import SHIPPED
from netduel.experiments.duel.request import compose, parse
from netduel.studies.reproduction import MARKER, campaigns_of, claims_markdown

ROOT = Path(__file__).parents[1]


def rounded(values):
    return [None if math.isnan(value) else float(f"{value:.5g}") for value in values]


def entry(run, folder):
    curves = run.curves()
    series = {name: rounded(values) for name, values in curves["series"].items()}
    config = run.record["config"]
    for key, (path, digest) in config["files"].items():  # keep this machine's paths out
        config["files"][key] = (Path(path).name, digest)
        config["params"] = {
            k: Path(v).name if v == path else v for k, v in config["params"].items()
        }
    return {
        "name": str(run.folder.relative_to(folder)),
        "campaign": run.campaign,
        "record": run.record,
        "curves": curves | {"clock": rounded(curves["clock"]), "series": series},
    }


def fill(page: Path, marker: str, table: str) -> None:
    start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    text = re.sub(f"(?s){start}.*{end}", lambda _: f"{start}\n{table}\n{end}", page.read_text())
    page.write_text(text)


def ship_duel(folder: Path) -> None:
    results = read_json(folder / duel.RESULTS)
    name = results["scenario"]["name"]
    if results["request"] != parse(compose(name, False, {})).model_dump(mode="json"):
        sys.exit("Only a scenario's own full duel is published.")
    packed = gzip.compress(json.dumps(results, separators=(",", ":")).encode(), mtime=0)
    (ROOT / "netduel" / "studies" / name / f"{duel.RESULTS}.gz").write_bytes(packed)
    shutil.copyfile(folder / "figures" / "cross-play.png", ROOT / "docs" / f"duel-{name}.png")
    fill(ROOT / "docs" / "duels.md", name, duel.scores_markdown(results))


def ship_study(folder: Path) -> None:
    held = read_json(folder / MARKER)
    name = held["study"]
    runs = collect([folder / part for part in campaigns_of(name, quick=False)])
    if held["quick"] or any(run.status != "ok" for run in runs):
        sys.exit("Only a full study without failures is published.")
    claims = read_json(folder / "claims.json")
    results = {"format": FORMAT, "claims": claims, "runs": [entry(run, folder) for run in runs]}
    packed = gzip.compress(json.dumps(results, separators=(",", ":")).encode(), mtime=0)
    (ROOT / "netduel" / "studies" / name / SHIPPED).write_bytes(packed)

    papers = ROOT / "docs" / "papers"
    for figure in registry.study(name).figures:
        shutil.copyfile(
            folder / "figures" / f"{figure.name}.png", papers / f"{name}-{figure.name}.png"
        )
    fill(papers / f"{name}.md", "claims", claims_markdown(claims))


if __name__ == "__main__":
    source = Path(sys.argv[1])
    (ship_duel if (source / duel.RESULTS).exists() else ship_study)(source)
