"""LEACH's rivals under the three energy accounts, and LEACH under attack."""

import pandas as pd

from netduel.analysis import stats
from netduel.analysis.names import Names, capitalised
from netduel.ns3_scenarios.leach.metrics import DEATHS
from netduel.studies.claims import (
    Claim,
    Finding,
    Results,
    Rule,
    Tabulation,
    above,
    cross_table,
    ratio_of,
)
from netduel.studies.leach.figures import ACCOUNTS

FIRST, HALF, _ = DEATHS


def _rivals(results: Results) -> pd.DataFrame:
    return pd.concat([results.select("rivals"), results.select("rivals-deec")])


def _lifetimes(results: Results) -> pd.DataFrame:
    names, medians = (
        Names.of(results.rows),
        _rivals(results).groupby(["agent", "energy"], observed=True)[[*DEATHS]].median(),
    )
    cells = medians.apply(lambda row: ", ".join(f"{value:.0f}" for value in row), axis=1).unstack()
    table = cells[[*ACCOUNTS]].rename(columns=ACCOUNTS)
    return table.set_axis([*map(names.title, table.index)]).reset_index(names="Protocol")


def _attacks(results: Results) -> pd.DataFrame:
    rows, names = results.select("attacks"), Names.of(results.rows)
    attacks = rows.attack.fillna("no attack").map(capitalised).rename("Attack")
    return cross_table(rows, "delivery_ratio", attacks, rows.agent.map(names.title))


def _later(agent: str, other: str, account: str, factor: float = 1) -> Rule:
    def judge(results: Results) -> Finding:
        rows = _rivals(results)
        ours, theirs = (rows[(rows.agent == a) & (rows.energy == account)] for a in (agent, other))
        return above(ratio_of(ours, theirs, FIRST), factor)

    return judge


def _chain_outlives(results: Results) -> Finding:
    chain, clusters = (results.select("chain", agent=name) for name in ("pegasis", "leach"))
    return above(ratio_of(chain, clusters, HALF), 1.5)


def _recovered(results: Results) -> Finding:
    calm, hit, ours = (
        results.select("attacks", agent=agent, attack=attack).set_index("seed").delivery_ratio
        for agent, attack in (("leach", None), ("leach", "black-hole"), ("robust", "black-hole"))
    )
    return above(stats.estimate((ours - hit) / (calm - hit)), 0.5)


_RANKINGS = (("sep", "leach", "1.26 (recalled)"), ("deec", "sep", "1.15 (recalled)"))
CLAIMS = [
    *(
        Claim(
            f"R{number}{letter}",
            f"Under the account `{account}`, the first node lives longer with {agent.upper()} than "
            f"with {other.upper()} (ratio).",
            paper if account == "first-order-paper" else None,
            _later(agent, other, account),
        )
        for number, (agent, other, paper) in enumerate(_RANKINGS, 1)
        for letter, account in zip("abc", ACCOUNTS, strict=True)
    ),
    Claim(
        "R3",
        "In the field `y2000`, half of PEGASIS's nodes live over 1.5 times as long as LEACH's.",
        "2.0 (second-hand)",
        _chain_outlives,
    ),
    Claim(
        "X4",
        "`robust` recovers over half of the readings that LEACH loses to black holes.",
        None,
        _recovered,
    ),
]
TABLES = [
    Tabulation("rivals", "The median first, half and last death, by energy account.", _lifetimes),
    Tabulation("attacks", "The share of readings delivered in the first 100 rounds.", _attacks),
]
