"""Describes a finished data set, for people in README.md and for programs in dataset.json."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import jinja2

from netduel.analysis.datasets.sources import IDENTIFIERS, PARTS, WHOLE, Selection
from netduel.analysis.datasets.tables import LABELS, Tables
from netduel.analysis.report.provenance import provenance
from netduel.store import transitions
from netduel.store.features import NOBODY, NORMAL, about
from netduel.store.files import FORMAT
from netduel.store.staging import write_json

README, DESCRIPTION = "README.md", "dataset.json"
_OF_LABELS = {
    **{name: transitions.DESCRIPTIONS[name] for name in ("phase", "episode")},
    "window": "The window's number in its episode.",
    "start_s": "The simulated time at which the window began.",
    "end_s": "The simulated time at which the window ended.",
    "node": "The node's number.",
    "label": f"The attack that the node made or suffered in this window, or `{NORMAL}`.",
}


def describe(selection: Selection, tables: Tables, command: str) -> dict[str, Any]:
    """The content of dataset.json."""
    seeds, settings = defaultdict(set), Counter[tuple]()
    for source in selection.sources:
        own = source.identifiers()
        seeds[source.part].add(own["seed"])
        settings[own["agent"], own["attacker"], own["setting"], source.phase.name] += 1
    parts = [part for part in (*PARTS, WHOLE) if part in seeds]
    notes = [
        f"The part '{part}' has no row with the label '{label}'."
        for label, counts in sorted(tables.classes.items())
        for part in parts
        if not counts[part]
    ]
    runs = [*{source.run.name: source.run for source in selection.sources}.values()]
    origin = provenance(runs, {})
    return {
        "format": FORMAT,
        "scenario": runs[0].spec.scenario.name,
        "computed_by": sorted({run.versions["netduel"] for run in runs}),
        "notes": [*selection.notes, *notes],
        "seeds": {part: sorted(seeds[part]) for part in parts},
        "rows": {name: {part: own[part] for part in parts} for name, own in tables.rows.items()},
        "classes": {
            label: {part: tables.classes[label][part] for part in parts}
            for label in sorted(tables.classes, key=lambda label: (label != NORMAL, label))
        },
        "columns": {name: _columns(name, schema) for name, schema in tables.schemas.items()},
        "observation_shapes": {name: [*shapes] for name, shapes in tables.shapes.items()},
        "settings": [
            dict(zip(("agent", "attacker", "setting", "phase", "runs"), (*key, count), strict=True))
            for key, count in settings.items()
        ],
        "shared_parameters": selection.shared,
        "campaign_files": origin.listings,
        "commands": {"runs": origin.commands, "data": command},
    }


def _columns(table: str, schema: Any) -> list[dict[str, str]]:
    usual = IDENTIFIERS | (_OF_LABELS if table == LABELS else transitions.DESCRIPTIONS)
    return [
        {"name": f.name} | (about(f) or {"observer": NOBODY, "description": usual[f.name]})
        for f in schema
    ]


def _as_text(value: Any) -> str:
    """So that Markdown shows it as it is, also in a table."""
    return re.sub(r"([\\`*\[\]<>|&~]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))


def _fenced(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}\n{text.strip()}\n{fence}"


def write_readme(folder: Path, description: dict[str, Any]) -> None:
    """Writes a data set's description as README.md and as dataset.json."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": _as_text, "fenced": _fenced}
    own_texts = {*IDENTIFIERS.values(), *_OF_LABELS.values(), *transitions.DESCRIPTIONS.values()}
    text = environment.get_template("README.md.jinja").render(description, own_texts=own_texts)
    (folder / README).write_text(text, encoding="utf-8")
    write_json(folder / DESCRIPTION, description)
