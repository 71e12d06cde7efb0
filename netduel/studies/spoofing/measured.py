"""The detectors on the measured channels of iVANET-PolyU, with each period left out in turn."""

import re
from pathlib import Path

import pandas as pd
import tomli_w

from netduel.interface import UserError
from netduel.studies.claims import DataPart, Finding, Results, exactly

GRIDS = ((1, 2, 3, 4), (5, 6, 7, 8))
"""The locations of one grid lie 20 cm apart."""
CANDIDATES = {
    "fixed": [{"threshold": n / 100} for n in range(2, 10)],
    "ddpg-fast": [
        {"learning_rate": rate, "input_centre": centre}
        for rate in (1e-4, 1e-3)
        for centre in (0.05, 0.1)
    ],
    "robust": [
        {"false_alarm_rate": rate, "remembered": frames}
        for rate in (0.005, 0.01)
        for frames in (100, 500)
    ],
}
_TITLES = {"fixed": "Fixed threshold", "ddpg-fast": "Fast DDPG", "robust": "Robust"}
_FILE = re.compile(r"(d\d\d_p\d\d)_l0([1-8])\.dat")


def _campaign(folder: Path) -> str:
    """Every candidate, on every ordered pair of neighbouring locations in every period."""
    names = {file.name for file in folder.glob("*.dat") if _FILE.fullmatch(file.name)}
    pairs, periods = [], set()
    for alice in sorted(names):
        period, place = _FILE.findall(alice)[0]
        grid = next(grid for grid in GRIDS if int(place) in grid)
        if eves := sorted({f"{period}_l0{n}.dat" for n in grid} & names - {alice}):
            pairs.append({"alice_csi": [alice], "eve_csi": eves})
            periods.add(period)
    if len(periods) < 2:
        raise UserError(
            f"{folder} must hold neighbouring locations from at least two periods, in files with "
            "names such as d02_p02_l01.dat."
        )
    agents = {
        f"{use}-{number}": {"use": use, "set": settings}
        for use, candidates in CANDIDATES.items()
        for number, settings in enumerate(candidates, 1)
    }
    head = {"scenario": "spoofing", "agents": [*agents], "seeds": 1, "set": {"channel": "measured"}}
    return tomli_w.dumps(head | {"sweep": pairs, "agent": agents})


PART = DataPart("measured", "the measured channels of iVANET-PolyU", _campaign)


def _errors(rows: pd.DataFrame) -> pd.Series:
    return rows.false_alarm_rate + rows.miss_rate


def by_period(results: Results) -> pd.DataFrame:
    """False alarms plus misses in each period, with the candidate that was best in the others."""
    rows = results.select(PART.name, phase="eval")
    periods = rows.alice_csi.map(lambda path: Path(path).name[:7])
    means = _errors(rows).groupby([rows.agent.astype(str), periods]).mean().unstack()
    table = {}
    for use in CANDIDATES:
        own = means[means.index.str.rpartition("-").get_level_values(0) == use]
        if not own.empty:
            table[use] = {p: own[p][own.drop(columns=p).mean(axis=1).idxmin()] for p in own}
    return pd.DataFrame(table).T


def table(results: Results) -> pd.DataFrame:
    """Each detector's errors by measured period, beside those in the simulated channel."""
    measured = by_period(results)
    simulated = {
        use: _errors(results.select("steady", agent=agent, phase="eval")).mean()
        for use, agent in zip(CANDIDATES, ("best-fixed", "ddpg-fast", "robust"), strict=True)
    }
    both = measured.add_prefix("Period ").assign(
        Mean=measured.mean(axis=1), Simulated=pd.Series(simulated)
    )
    return both.map("{:.3f}".format).rename(index=_TITLES).reset_index(names="Detector")


def robust_is_below(results: Results, bound: float, relative: bool) -> Finding:
    """In its worst period. With `relative`, its errors count as a share of the threshold's."""
    errors = by_period(results)
    worst = (errors.loc["robust"] / (errors.loc["fixed"] if relative else 1)).max()
    return exactly(worst, errors.shape[1], worst <= bound)
