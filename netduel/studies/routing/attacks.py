"""Every protocol against every attack that applies to it, as a table and as a figure."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis.names import Names, capitalised
from netduel.studies.claims import MissingRuns, Results, cross_table

CAMPAIGNS = ("attacks-geographic", "attacks-on-demand", "attacks-proactive")


def table(results: Results) -> pd.DataFrame:
    """The delivery ratio, with a row for each protocol. An attack that does not apply is empty."""
    rows, names = results.rows, Names.of(results.rows)
    rows = rows[rows.campaign.isin(CAMPAIGNS) & (rows.phase != "eval")]
    if rows.empty or (rows.status != "ok").any():
        raise MissingRuns
    attacks = rows.attack.fillna("no attack").map(capitalised)
    protocols = rows.agent.map(names.title).rename("Protocol")
    return cross_table(rows, "delivery_ratio", protocols, attacks)


def draw(results: Results, ax: Axes) -> None:
    """Draws the table as a heat map."""
    cells = table(results).set_index("Protocol")
    means = cells.apply(lambda column: [cell.mean if cell else float("nan") for cell in column])
    bar = {"label": "Delivery ratio"}
    sns.heatmap(
        means,
        ax=ax,
        vmin=0,
        vmax=1,
        annot=True,
        fmt=".2f",
        cmap="viridis",
        cbar_kws=bar,
        annot_kws={"size": 6},
    )
    ax.set_xticks(ax.get_xticks(), means.columns, rotation=45, ha="right", rotation_mode="anchor")
    ax.set(ylabel="")
    ax.tick_params(length=0)
    ax.tick_params(axis="y", labelrotation=0)
