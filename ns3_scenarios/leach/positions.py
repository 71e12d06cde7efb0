"""Reads a field from a text file with the columns x and y and, optionally, id and energy."""

import csv
import difflib
import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path

from netduel.interface import UserError

MAX_NODES = 1000
MAX_METRES = 1e5
MIN_JOULES, MAX_JOULES = 1e-6, 1e6
_MAX_BYTES = 1_000_000
_COLUMNS = {
    "id": ("id", "node", "nodeid", "moteid"),
    "x": ("x", "xm"),
    "y": ("y", "ym"),
    "energy": ("energy", "energyj", "batteryj"),
}
_NAMES = {spelling: name for name, spellings in _COLUMNS.items() for spelling in spellings}
_MEANT = re.compile(r"^zm?$|energ|batter|joule")
_REMARKS = re.compile(r"(remark|note|comment)s?")
_QUANTITY = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)? ?[^\W\d]{0,3}")
_SUMMARIES = ("total", "sum", "mean", "average")
_WANTED = "the columns x, y (metres) and, optionally, id and energy (joules)"

_Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class Positions:
    """The nodes of a file: their ids, their places and, if it has them, their energies."""

    ids: list[str]
    xy: list[tuple[float, float]]
    energies: list[float] | None
    doubt: str | None = None
    """Why this may not be what the file means."""


def read_positions(path: Path) -> Positions:
    """Reads a field's nodes, in the order of their lines."""
    rows, has_decimal_commas = _rows(path)
    if rows and (_is_header(rows[0][1]) or not any(map(_QUANTITY.fullmatch, rows[0][1]))):
        line, titles = rows.pop(0)
        header = _header(f"{path}, line {line}", titles)
    elif rows:
        titles = header = _missing_header(path, rows)
    if not rows:
        raise UserError(f"{path} holds no nodes. It needs {_WANTED}.")
    lines: dict[str, int] = {}
    xy, energies = [], []
    for line, values in rows:
        where = f"{path}, line {line}"
        cells = _by_column(where, header, values, has_decimal_commas)
        node = " ".join(cells.get("id", str(len(lines))).split())
        if node in lines:
            raise UserError(f"{where}: the id '{node}' is already on line {lines[node]}.")
        if node.lower() in _SUMMARIES:
            raise UserError(_summary(where, node))
        if len(lines) == MAX_NODES:
            raise UserError(f"{where}: a field has at most {MAX_NODES} nodes.")
        lines[node] = line
        x, y = (_number(where, axis, cells[axis], -MAX_METRES, MAX_METRES) for axis in "xy")
        xy.append((x, y))
        if "energy" in cells:
            energies.append(_number(where, "energy", cells["energy"], MIN_JOULES, MAX_JOULES))
    doubt = _unread_numbers(path, titles, header, rows) or _sum_row(path, lines, xy, "id" in header)
    return Positions(list(lines), xy, energies or None, doubt)


def _rows(path: Path) -> tuple[list[_Row], bool]:
    """Also says whether the file is one that spreadsheets with a decimal comma save."""
    numbered = [(n, line) for n, line in enumerate(_text(path).splitlines(), 1) if line.strip()]
    comments = list(itertools.takewhile(lambda own: own[1].lstrip()[0] in "#%", numbered))
    numbered = numbered[len(comments) :]
    for line, text in comments[-1:]:  # NumPy writes the header as a comment
        following = numbered[0][1] if numbered else ""
        if _is_header(re.split(r"\W+", text)) and not _is_header(re.split(r"\W+", following)):
            numbered.insert(0, (line, text.lstrip("#% ")))
    first = numbered[0][1].strip(" ") if numbered else ""
    unquoted = re.sub('"[^"]*"', "", first)
    delimiter = next((sign for sign in ";\t," if sign in unquoted), None)
    rows = []
    for line, text in numbered:
        if delimiter:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = re.findall(r"\S+(?: [(\[]\w+[)\]])?", text)  # a unit stays with its name
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((line, cells))
    return rows, delimiter == ";"


def _is_header(words: list[str]) -> bool:
    return {"x", "y"} <= {_NAMES.get(_spelling(word)) for word in words}


def _text(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise UserError(f"{path} is too large for a field of at most {MAX_NODES} nodes.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or max(map(len, text.splitlines()), default=0) > 10_000:
        raise UserError(f"{path} is not a CSV file in UTF-8. Save it as one.")
    return text


def _spelling(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _header(where: str, titles: list[str]) -> list[str]:
    """Each column's name, or nothing for one that is not read."""
    names = []
    for title in titles:
        spelling = _spelling(title)
        name = _NAMES.get(spelling, "")
        if name and name in names:
            raise UserError(f"{where}: the column {name} is there twice.")
        # Dropping a height or a misspelt energy would change the result without a word.
        if not name and (
            _MEANT.search(spelling) or difflib.get_close_matches(spelling, ["energy"])
        ):
            raise UserError(f"{where}: '{title}' is not a known column. The file needs {_WANTED}.")
        names.append(name)
    for name in ("x", "y"):
        if name not in names:
            raise UserError(f"{where}: there is no column {name}. This line must name {_WANTED}.")
    return names


def _missing_header(path: Path, rows: list[_Row]) -> list[str]:
    width = len(rows[0][1])
    if width == 2:
        return ["x", "y"]
    first = [cells[0] for _, cells in rows]
    counts = all(map(str.isdecimal, first)) and max(map(int, first)) <= 2 * len(rows)
    # With the same last number in every line, the ids could be the x of a row of nodes.
    is_numbered = counts and len(set(first)) == len(rows) and len({c[-1] for _, c in rows}) > 1
    if width == 3 and (is_numbered or not _QUANTITY.fullmatch(first[0])):
        return ["id", "x", "y"]
    raise UserError(
        f"{path} has no header, and its {width} columns could be ids, heights or energies as well "
        f"as positions. Add a first line that names {_WANTED}."
    )


def _by_column(
    where: str, header: list[str], values: list[str], has_decimal_commas: bool
) -> dict[str, str]:
    if len(values) > len(header):
        raise UserError(f"{where} has {len(values)} values for {len(header)} columns.")
    cells = dict(zip(header, values, strict=False))
    for name in filter(None, header):
        if not cells.get(name):
            raise UserError(f"{where}: the value for {name} is missing.")
        if has_decimal_commas and name != "id":
            cells[name] = cells[name].replace(",", ".")
    return cells


def _number(where: str, name: str, text: str, low: float, high: float) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise UserError(f"{where}: {name} must be a number from {low:g} to {high:g}, not '{text}'.")
    return value


def _unread_numbers(
    path: Path, titles: list[str], header: list[str], rows: list[_Row]
) -> str | None:
    for at, title in enumerate(titles):
        values = [cells[at] for _, cells in rows if cells[at:] and cells[at]]
        is_index = at == 0 and not title  # as pandas and R write one
        if header[at] or is_index or _REMARKS.fullmatch(_spelling(title)):
            continue
        if values and 2 * sum(bool(_QUANTITY.fullmatch(own)) for own in values) > len(values):
            return (
                f"{path} has the column '{title}' of numbers, which would not be read. The file "
                f"needs {_WANTED}. Rename that column to one of these, or to remarks."
            )
    return None


def _sum_row(
    path: Path, lines: dict[str, int], xy: list[tuple[float, float]], has_ids: bool
) -> str | None:
    """A spreadsheet's line of totals, in any language, is known by its values."""
    others, totals = len(xy) - 1, [math.fsum(axis) for axis in zip(*xy, strict=True)]
    named = [node for node in lines if not node.isdecimal()]
    for (node, line), point in zip(lines.items(), xy, strict=True):
        stands_out = others >= 2 and named == [node]
        # The fourth corner of a square is also the sum of the other three.
        may_be_sum = stands_out or (others >= 4 and not (has_ids and node.isdecimal()))
        for divisor in [1] * may_be_sum + [others] * stands_out:
            pairs = zip(point, totals, strict=True)
            if any(point) and all(abs((all_ - v) / divisor - v) < 0.006 for v, all_ in pairs):
                return _summary(f"{path}, line {line}", node if has_ids else "this line")
    return None


def _summary(where: str, node: str) -> str:
    return f"{where}: '{node}' looks like a summary of the others, not a node. Remove it."
