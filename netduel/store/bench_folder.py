"""The folder of a benchmark entry: bench.json, and a folder for each task."""

from pathlib import Path
from typing import Any

from netduel.interface import UserError
from netduel.store.files import BENCH, FORMAT, read_versioned
from netduel.store.staging import refuse_occupied, write_json


def read_bench(folder: Path) -> dict[str, Any]:
    """The content of the folder's bench.json."""
    entry = read_versioned(folder / BENCH)
    if not all(isinstance(entry.get(key), dict) for key in ("request", "tasks")):
        raise UserError(f"{folder / BENCH} is damaged.")
    return entry


def write_bench(folder: Path, request: dict[str, Any], tasks: dict[str, Any]) -> None:
    """Writes bench.json, with what was asked for and each finished task's score."""
    write_json(folder / BENCH, {"format": FORMAT, "request": request, "tasks": tasks})


def scored_before(folder: Path, request: dict[str, Any]) -> list[str]:
    """The names of the tasks that are scored already.

    The folder must be empty, or hold this same entry.
    """
    if not (folder / BENCH).exists():
        refuse_occupied(folder)
        return []
    entry = read_bench(folder)
    if other := [key for key, value in request.items() if entry["request"].get(key) != value]:
        was = entry["request"].get(other[0])
        raise UserError(f"{folder} holds an entry whose {other[0]} is {was}. Choose another --out.")
    return [*entry["tasks"]]


def claim_for_bench(folder: Path, request: dict[str, Any]) -> None:
    """Marks the folder as this entry's, unless it holds an entry already."""
    if not (folder / BENCH).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_bench(folder, request, {})
