"""From a study to its campaigns, and from their runs to claims.json and the report."""

import contextlib
import functools
import math
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import tomli
import tomli_w

from netduel import registry
from netduel.analysis.record import FORMAT, read_json
from netduel.analysis.report import sections_for, write_report
from netduel.analysis.runs import collect
from netduel.analysis.sections import NothingToDraw, Plot, Section, Table
from netduel.analysis.stats import Estimate
from netduel.analysis.tables import to_markdown
from netduel.experiments.campaign.file import read_text
from netduel.experiments.campaign.folder import check_redo
from netduel.experiments.campaign.inputs import beside
from netduel.experiments.campaign.runner import Campaign
from netduel.interface import UserError
from netduel.staging import refuse_occupied, write_json
from netduel.studies.claims import Finding, MissingRuns, Results, Study

MARKER = "study.json"
CAVEAT = (
    "A verdict is about our reconstruction of the paper on ns-3, not about the authors' own "
    "simulation. 'fitted' marks a figure that our parameters were chosen to match."
)
PREVIEW = "This is a preview, with fewer seeds and shorter runs. Do not cite its verdicts."


def campaigns_of(name: str, quick: bool) -> dict[str, Campaign]:
    changes = registry.study(name).quick
    campaigns = {}
    for file in sorted(Path(__file__).with_name(name).glob("campaigns/*.toml")):
        text = read_text(file)
        if quick and file.stem in changes:
            text = tomli_w.dumps(tomli.loads(text) | changes[file.stem])
        if not quick or file.stem in changes:
            campaigns[file.stem] = Campaign(text, beside(file))
    return campaigns


def prepare(name: str, out: Path, quick: bool, redo: Collection[str]) -> dict[str, Campaign]:
    """The checked campaigns. `out` must be empty, or hold this same study."""
    campaigns = campaigns_of(name, quick)
    check_redo(redo, (label for campaign in campaigns.values() for label in campaign.file.labels))
    if not (out / MARKER).exists():
        refuse_occupied(out)
        out.mkdir(parents=True, exist_ok=True)
        write_json(out / MARKER, {"format": FORMAT, "study": name, "quick": quick})
    held = read_json(out / MARKER)
    if (held["study"], held["quick"]) != (name, quick):
        size = "preview" if held["quick"] else "full run"
        raise UserError(f"{out} holds a {size} of the {held['study']} study. Choose another --out.")
    return campaigns


def judge(study: Study, results: Results) -> list[dict[str, Any]]:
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
    table = claims_table(claims)
    return to_markdown(table.columns, table.to_numpy())


def conclude(
    study: Study, out: Path, campaigns: list[str], quick: bool, progress: Callable[..., None]
) -> tuple[list[dict[str, Any]], Path]:
    runs = collect([out / name for name in campaigns])
    results = Results(runs)
    claims = judge(study, results)
    write_json(out / "claims.json", claims)

    def draw(how: Callable[[Results, Any], None], axes: Any) -> None:
        try:
            how(results, axes)
        except MissingRuns:
            raise NothingToDraw from None

    opening = Section(
        "Claims",
        [*([PREVIEW] if quick else []), study.citation, CAVEAT],
        [Table("claims", "Measured values are means with 95% intervals.", claims_table(claims))],
        [
            Plot(figure.name, figure.caption, functools.partial(draw, figure.draw), figure.panels)
            for figure in study.figures
        ],
    )
    title = study.title + (" (preview)" if quick else "")
    parts = [opening, *sections_for(runs, by_campaign=True)]
    return claims, write_report(parts, out, progress, title)
