"""From a study to its campaigns, and from their runs to claims.json and the report."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import tomli
import tomli_w

from netduel.analysis.report.formats import to_markdown
from netduel.analysis.report.page import write_report
from netduel.analysis.report.parts import NothingToDraw, Plot, Section, Table
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.analysis.stats import Estimate
from netduel.experiments.display import show_as_today
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.campaign_file import read_text
from netduel.external.paths import beside
from netduel.interface import UserError
from netduel.store.files import CLAIMS
from netduel.store.staging import write_json
from netduel.studies import catalogue
from netduel.studies.claims import Finding, MissingRuns, Results, Study

CAVEAT = (
    "A verdict is about our reconstruction of the paper on ns-3, not about the authors' own "
    "simulation. 'fitted' marks a figure that our parameters were chosen to match."
)
PREVIEW = "This is a preview, with fewer seeds and shorter runs. Do not cite its verdicts."


def campaigns_of(name: str, quick: bool, data: Path | None = None) -> dict[str, Campaign]:
    """`data` is the folder with the files of the study's data part."""
    study, campaigns = catalogue.study(name), {}
    sources = {f: read_text(f) for f in sorted((catalogue.FOLDER / name).glob("campaigns/*.toml"))}
    if data:
        if not study.data_part:
            raise UserError(f"The study of {name} reads no data. Leave --data out.")
        sources[data / study.data_part.name] = study.data_part.campaign(data)
    for file, text in sources.items():
        if quick and file.stem in study.quick:
            text = tomli_w.dumps({**tomli.loads(text), **study.quick[file.stem]})
        if not quick or file.stem in study.quick:
            campaigns[file.stem] = Campaign(text, beside(file))
            # A claim takes an agent's runs together, so a study has one version of the code.
            jobs = campaigns[file.stem].jobs
            jobs[:] = [dataclasses.replace(job, pool=name) for job in jobs]
    return campaigns


def skipped(study: Study, campaigns: Collection[str]) -> list[str]:
    """The note for a study that lacks its data, if it does."""
    if (part := study.data_part) and part.name not in campaigns:
        return [f"The part on {part.needs} was skipped. To run it, name their folder with --data."]
    return []


def judge(study: Study, results: Results) -> list[dict[str, Any]]:
    """The entries of claims.json. A claim whose runs are missing is inconclusive."""
    claims = []
    for claim in study.claims:
        finding = Finding("inconclusive")
        with contextlib.suppress(MissingRuns):
            finding = claim.judge(results)
        found = finding.estimate or Estimate(math.nan, math.nan, math.nan, 0)
        numbers = {"measured": found.mean, "low": found.low, "high": found.high}
        claims.append(
            {"id": claim.id, "claim": claim.claim, "paper": claim.paper}
            | {key: float(v) if math.isfinite(v) else None for key, v in numbers.items()}
            | {"seeds": found.n, "verdict": finding.verdict}
            | ({"bound": found.bound} if found.bound else {})
        )
    return claims


def claims_table(claims: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """The entries of claims.json as a table of text."""

    def row(claim: dict[str, Any]) -> dict[str, str]:
        mean, low, high = (
            math.nan if claim[k] is None else claim[k] for k in ("measured", "low", "high")
        )
        estimate = Estimate(mean, low, high, claim["seeds"], claim.get("bound", ""))
        exact = low == high == mean
        return {
            "id": claim["id"],
            "claim": claim["claim"],
            "paper": "" if claim["paper"] is None else str(claim["paper"]),
            "measured": f"{mean:.4g}" if exact else str(estimate) if claim["seeds"] else "",
            "seeds": str(claim["seeds"] or ""),
            "verdict": claim["verdict"],
        }

    return pd.DataFrame(map(row, claims))


def claims_markdown(claims: Sequence[dict[str, Any]]) -> str:
    """The entries of claims.json as a Markdown table."""
    table = claims_table(claims)
    return to_markdown(table.columns, table.to_numpy())


def conclude(
    study: Study, out: Path, campaigns: list[str], quick: bool, progress: Callable[..., None]
) -> tuple[list[dict[str, Any]], Path]:
    """Judges the finished campaigns in `out`, and returns the claims and the report's path."""
    found = collect([out / name for name in campaigns])
    show_as_today(found.runs)
    results = Results(found.runs)
    claims = judge(study, results)
    write_json(out / CLAIMS, claims)

    def draw(how: Callable[[Results, Any], None], axes: Any) -> None:
        try:
            how(results, axes)
        except MissingRuns:
            raise NothingToDraw from None

    opening = Section(
        "Claims",
        [*([PREVIEW] if quick else []), study.citation, CAVEAT, *skipped(study, campaigns)],
        [Table("claims", "Measured values are means with 95% intervals.", claims_table(claims))],
        [
            Plot(figure.name, figure.caption, functools.partial(draw, figure.draw), figure.panels)
            for figure in study.figures
        ],
    )
    for table in study.tables:
        with contextlib.suppress(MissingRuns):
            opening.details.append(Table(table.name, table.caption, table.make(results)))
    title = study.title + (" (preview)" if quick else "")
    if study.data_part:  # it has a row for each file, and the study's own table sums those up
        found.runs[:] = [run for run in found.runs if run.campaign != study.data_part.name]
    parts = [opening, *sections_for(found, by_campaign=True)]
    return claims, write_report(parts, out, progress, title)
