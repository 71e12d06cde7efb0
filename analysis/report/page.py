"""Writes a report: one self-contained page, and its figures and tables as files."""

import base64
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from netduel.analysis import canvas
from netduel.analysis.report.formats import as_text, to_csv
from netduel.analysis.report.latex import to_latex
from netduel.analysis.report.parts import NothingToDraw, Plot, Section, Table
from netduel.interface import UserError
from netduel.store.files import REPORT

FIGURES, TABLES = "figures", "tables"
_LEDGER = ".report-files"


def write_report(
    parts: Sequence[Section],
    out: Path,
    progress: Callable[[str, float, float], None] = lambda stage, done, total: None,
    title: str = "netduel report",
) -> Path:
    """Writes the sections as report.html in `out`, with their figures and tables as files."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=out) as staging:
        files = _Files(Path(staging), progress, sum(len(part.plots) for part in parts))
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
        )
        page = environment.get_template("page.html.jinja").render(
            title=title,
            sections=parts,
            save_table=files.save_table,
            save_plot=files.save_plot,
            from_here=lambda path: os.path.relpath(path.resolve(), out.resolve()),
        )
        (files.folder / REPORT).write_text(page, encoding="utf-8")
        _replace_report(files.folder, out)
    return out / REPORT


class _Files:
    def __init__(self, folder: Path, progress: Callable[..., None], plots: int) -> None:
        self.folder, self._progress, self._plots, self._drawn = folder, progress, plots, 0
        for name in (FIGURES, TABLES):
            (folder / name).mkdir()

    def _stem(self, kind: str, name: str, suffix: str) -> str:
        plain = re.sub(r"[^\w=]+", "-", name).strip("-")
        stem = f"{kind}/{plain.encode()[:150].decode(errors='ignore')}"
        while (self.folder / f"{stem}{suffix}").exists():
            stem += "_"
        return stem

    def save_table(self, table: Table) -> dict[str, Any]:
        stem = self._stem(TABLES, table.name, ".csv")
        (self.folder / f"{stem}.csv").write_bytes(to_csv(table.frame))
        if rows := as_text(table.for_people):
            (self.folder / f"{stem}.tex").write_text(to_latex(table), encoding="utf-8")
        return {"stem": stem, "headers": [*table.for_people.columns], "rows": rows}

    def save_plot(self, plot: Plot) -> dict[str, Any] | None:
        self._drawn += 1
        self._progress("figures", self._drawn, self._plots)
        stem = self._stem(FIGURES, plot.name, ".png")
        with canvas.paper_style():
            figure, axes = canvas.new_figure(plot.panels)
            if plot.inches:
                figure.set_size_inches(plot.inches)
            try:
                plot.draw(axes)
            except NothingToDraw:
                return None
            canvas.save(figure, self.folder / stem)
        picture = base64.b64encode((self.folder / f"{stem}.png").read_bytes()).decode()
        return {"stem": stem, "png": picture, "width": round(130 * figure.get_figwidth())}


def _replace_report(staging: Path, out: Path) -> None:
    """Replaces the files of an earlier report, and no others."""
    ledger = out / _LEDGER
    ours = set(ledger.read_text("utf-8").split()) if ledger.exists() else set()
    new = {str(path.relative_to(staging)) for path in staging.rglob("*") if path.is_file()}
    for name in sorted(new - ours):
        if (out / name).exists():
            raise UserError(f"{out / name} exists, and is not from a report. Choose another --out.")
    ledger.write_text("\n".join(sorted(ours | new)), "utf-8")
    for path in [*out.glob(f"{FIGURES}/*"), *out.glob(f"{TABLES}/*")]:
        if str(path.relative_to(out)) in ours:
            path.unlink()
    for name in new:
        (out / name).parent.mkdir(exist_ok=True)
        (staging / name).replace(out / name)
    ledger.write_text("\n".join(sorted(new)), "utf-8")
