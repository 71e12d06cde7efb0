"""Make a full study's folder the published one: python scripts/ship_results.py runs/paper

Writes the package's results file, the figures in docs/papers, and the claims table in the paper's
page, between the lines <!-- claims --> and <!-- /claims -->. A duel's folder goes to the package
and docs/duels.md likewise. docs/leaderboard.md is written anew, also if no folder is named.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from netduel.analysis.report.duel import DuelReport
from netduel.analysis.report.formats import as_text, to_markdown
from netduel.analysis.runs import collect
from netduel.experiments.display import show_as_today
from netduel.experiments.plans.duel_file import compose, parse
from netduel.store import published
from netduel.store.files import CLAIMS, DUEL, read_versioned
from netduel.store.study_folder import study_in
from netduel.studies import catalogue, leaderboard
from netduel.studies.claims import Results
from netduel.studies.reproduction import campaigns_of, claims_markdown

ROOT = Path(__file__).parents[1]


def fill(page: Path, marker: str, table: str) -> None:
    start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    filled = f"{start}\n{table}\n{end}"
    text, found = re.subn(f"(?s){start}.*{end}", lambda _: filled, page.read_text())
    if not found:
        sys.exit(f"{page} has no lines {start} and {end} to put the table between.")
    page.write_text(text)


def ship_duel(folder: Path) -> None:
    results = read_versioned(folder / DUEL)
    name = results["scenario"]["name"]
    if results["request"] != parse(compose(name, catalogue.duels(), False, {})).model_dump(
        mode="json"
    ):
        sys.exit("Only a scenario's own full duel is published.")
    published.publish_duel(ROOT / "netduel" / "studies" / name, results)
    shutil.copyfile(folder / "figures" / "cross-play.png", ROOT / "docs" / f"duel-{name}.png")
    fill(ROOT / "docs" / "duels.md", name, DuelReport(results).markdown())


def ship_study(folder: Path) -> None:
    name, quick = study_in(folder)
    data = catalogue.study(name).data_part
    parts = [*campaigns_of(name, quick=False), *([data.name] if data else [])]
    runs = collect([folder / part for part in parts]).runs
    if quick or any(run.status != "ok" for run in runs):
        sys.exit("Only a full study without failures is published.")
    claims = json.loads((folder / CLAIMS).read_bytes())
    published.publish_study(ROOT / "netduel" / "studies" / name, claims, runs, folder)

    papers = ROOT / "docs" / "papers"
    for figure in catalogue.study(name).figures:
        shutil.copyfile(
            folder / "figures" / f"{figure.name}.png", papers / f"{name}-{figure.name}.png"
        )
    fill(papers / f"{name}.md", "claims", claims_markdown(claims))
    show_as_today(runs)
    for tabulation in catalogue.study(name).tables:
        table = tabulation.make(Results(runs))
        fill(papers / f"{name}.md", tabulation.name, to_markdown(table.columns, as_text(table)))


if __name__ == "__main__":
    for source in map(Path, sys.argv[1:]):
        (ship_duel if (source / DUEL).exists() else ship_study)(source)
    (ROOT / "docs" / "leaderboard.md").write_text(leaderboard.markdown(), encoding="utf-8")
