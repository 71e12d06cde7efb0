"""What a report says about a duel, from what duel.json holds."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis import canvas, figures, looks, stats
from netduel.analysis.marks import marked
from netduel.analysis.names import capitalised
from netduel.analysis.report.formats import as_text, to_markdown
from netduel.analysis.report.parts import Plot, Section, Table

Row = Mapping[str, Any]
NOTES = [
    "A learned attacker bounds the worst case from one side only. A gap proves a weakness, but a "
    "small gap means only that these attackers found none.",
    "a/b is the agent a, trained against b while b stood still. a+b is a, trained while b learned "
    "too. A frozen defender neither learns nor explores. An online defender goes on learning while "
    "it is attacked. The worst attacker is chosen first, and then scored on new random streams.",
]
PREVIEW = "This is a preview, with fewer seeds and shorter runs. Do not cite it."
_MEANS = "Means with 95% t intervals."


class DuelReport:
    """The tables and figures of one duel's results."""

    def __init__(self, results: Row) -> None:
        self._results, self._score = results, results["score"]
        self._defenders, self._known = results["defenders"], results["reference"]
        self._limits = stats.limits_of(self._score["range"])

    def _title(self, label: str) -> str:
        return re.sub(r"[^/+]+", lambda name: self._results["titles"].get(name[0], name[0]), label)

    def _name(self, row: Row) -> str:
        return marked(self._title(row["defender"]), row["upper_bound"], row["given"])

    def _mean(self, cell: Row | None) -> stats.Estimate | str:
        return stats.estimate(cell["seeds"], limits=self._limits) if cell else ""

    def _difference(self, cell: Row | None) -> stats.Estimate | str:
        return stats.estimate_difference(cell["seeds"], limits=self._limits) if cell else ""

    def verdicts(self) -> pd.DataFrame:
        """Each defender's worst case in both ways, and the verdict on the way it is deployed."""
        known = {self._known["name"]: f"{self._known['value']:.3g}"} if self._known else {}
        return pd.DataFrame(
            {"defender": self._name(row), "seeds": len(row["worst"]["seeds"])}
            | {"deployed": row["deployed"], "worst, frozen": self._mean(row["worst"])}
            | {"worst, online": self._mean(row["online"] and row["online"]["worst"])}
            | self._beside((row["online"] if row["deployed"] == "online" else row)["worst"])
            | known
            | {"lead": self._difference(row["lead"])}
            | {"verdict": "the safe rule" if self._is_safe(row) else row["verdict"] or ""}
            for row in self._defenders
        )

    def _beside(self, cell: Row) -> dict[str, stats.Estimate]:
        return {name: stats.estimate(seeds) for name, seeds in cell.get("beside", {}).items()}

    def _is_safe(self, row: Row) -> bool:
        return row["defender"] == self._results["request"]["safe"]

    def frozen(self) -> pd.DataFrame:
        """Each frozen defender against its scripted attacker, its own, and the worst."""
        return pd.DataFrame(
            {"defender": self._name(row), "seeds": len(row["gap"]["seeds"])}
            | {f"against {part}": self._mean(row[part]) for part in ("scripted", "own", "worst")}
            | {"gap": self._difference(row["gap"])}
            | {"worst attacker": self._title(row["worst"]["attacker"])}
            for row in self._defenders
        )

    def _cells(self, by_defender: Mapping[str, Row]) -> pd.DataFrame:
        return pd.DataFrame(
            {"defender": self._title(defender), "attacker": self._title(attacker)}
            | {"seeds": len(cell["seeds"]), "score": self._mean(cell)}
            | self._beside(cell)
            for defender, cells in by_defender.items()
            for attacker, cell in cells.items()
        )

    def online(self) -> pd.DataFrame:
        """Each defender that goes on learning, against each attacker."""
        pools = {row["defender"]: row["online"]["pool"] for row in self._defenders if row["online"]}
        return self._cells(pools)

    def markdown(self) -> str:
        """The main table, for the docs."""
        table = self.verdicts().rename(columns=capitalised)
        return to_markdown(table.columns, as_text(table))

    def _axis_label(self) -> str:
        better = "lower" if self._score["lower_is_better"] else "higher"
        return canvas.as_text(f"{self._score['label']} ({better} is better)", 50)

    def plot_cross_play(self, ax: Axes) -> None:
        """Draws every defender's mean score against every attacker, as a heat map."""
        rows = self._results["cross_play"].items()
        means = pd.DataFrame({d: {a: cell["mean"] for a, cell in own.items()} for d, own in rows}).T
        names = [[canvas.as_text(self._title(name)) for name in side] for side in means.axes]
        colours = "viridis_r" if self._score["lower_is_better"] else "viridis"
        bar = {"label": self._axis_label(), "pad": 0.02}
        sns.heatmap(
            means, ax=ax, annot=True, fmt=".2f", cmap=colours, cbar_kws=bar, annot_kws={"size": 6}
        )
        if self._known and (scale := ax.collections[0].colorbar):
            scale.ax.axhline(self._known["value"], color="r", lw=1.2, ls="--")
        middles = [[place + 0.5 for place in range(len(side))] for side in names]
        ax.set_yticks(middles[0], names[0], rotation=0)
        ax.set_xticks(middles[1], names[1], rotation=45, ha="right", rotation_mode="anchor")
        ax.set(xlabel="Attacker", ylabel="Defender")
        ax.tick_params(length=0)

    def plot_gaps(self, ax: Axes) -> None:
        """Draws each defender's score against its scripted attacker, and its worst cases."""
        parts = {
            "Scripted attacker": (8, [row["scripted"] for row in self._defenders]),
            "Worst, frozen": (1, [row["worst"] for row in self._defenders]),
            "Worst, online": (2, [(row["online"] or {}).get("worst") for row in self._defenders]),
        }
        styles = {}
        for index, (name, (look, cells)) in enumerate(parts.items()):
            places = [place + 0.25 * (index - 1) for place, cell in enumerate(cells) if cell]
            if found := [
                stats.estimate(cell["seeds"], limits=self._limits) for cell in cells if cell
            ]:
                style: dict[str, Any] = looks.style(look) | {"linestyle": "none"}
                styles[name] = style
                ax.plot([estimate.mean for estimate in found], places, **style)
                figures.draw_estimates(ax, places, found, style["color"], upright=False)
        if self._known:
            line: dict[str, Any] = {"color": "k", "lw": 0.8, "ls": "--"}
            styles[canvas.as_text(self._known["name"].capitalize())] = line
            ax.plot([self._known["value"]] * 2, [-0.6, len(self._defenders) - 0.4], **line)
        figures.label_rows(ax, [canvas.as_text(self._name(row)) for row in self._defenders])
        ax.set_xlabel(self._axis_label())
        figures.keep_to_range(ax, self._limits, upright=False)
        figures.add_legend(ax, styles)

    def section(self) -> Section:
        """The duel's section of a report."""
        request, score, cross_play = (
            self._results["request"],
            self._score,
            self._results["cross_play"],
        )
        notes = [PREVIEW] if request["preview"] else []
        notes += [f"The score is {score['metric']}: {self._axis_label()}.", *NOTES]
        line = f" The dashed line is {self._known['name']}." if self._known else ""
        verdicts = (
            f"{_MEANS} The lead compares a defender's worst case, in the way that it is deployed, "
            "with the worst case of the safe rule, paired by seed. The verdict is level if the "
            "lead's interval holds zero."
        )
        frozen = f"Frozen defenders. {_MEANS} The gap is what a defender loses, paired by seed."
        rows, columns = len(cross_play), len(next(iter(cross_play.values())))
        return Section(
            "Duel",
            notes,
            [Table("verdicts", verdicts, self.verdicts())],
            [
                Plot(
                    "gaps",
                    "Each defender against its scripted attacker and the worst one found." + line,
                    self.plot_gaps,
                    inches=(4.2, 1.3 + 0.28 * rows),
                ),
                Plot(
                    "cross-play",
                    "Every defender against every attacker, both frozen: means over seeds." + line,
                    self.plot_cross_play,
                    inches=(2.6 + 0.3 * columns, max(3.4, 1.7 + 0.24 * rows)),
                ),
            ],
            [
                Table("scores", frozen, self.frozen()),
                Table("online", f"Online defenders against each attacker. {_MEANS}", self.online()),
                Table(
                    "cross-play", f"Cross-play. {_MEANS}", self._cells(cross_play), is_folded=True
                ),
            ],
        )
