"""netduel new"""

import re
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel import registry
from netduel.interface import UserError

_TEMPLATES = Path(__file__).parents[1] / "templates"
_LINK = "one 802.15.4 link that hops between channels to dodge a\njammer"
_CELL = "a Wi-Fi network with UDP traffic, which chooses its\nchannel and its rate under a jammer"


def new(
    folder: Annotated[Path, Argument(metavar="NAME", help="The folder to write.")],
    python: Annotated[
        bool, Option("--python", help="On ns-3's Python bindings, instead of in C++.")
    ] = False,
    wifi: Annotated[
        bool, Option("--wifi", help="A Wi-Fi network with IP traffic, instead of 802.15.4.")
    ] = False,
) -> None:
    """Start a scenario of your own, from a small one that runs."""
    from netduel.cli.display import print_lines

    write_project(folder, python, wifi)
    path = str(folder) if "/" in str(folder) or not folder.name else f"./{folder}"
    print_lines(
        [
            f"Wrote {folder}, whose README.md says what is in it. Try:",
            f"  netduel run {shlex.quote(path)} --agent random --out runs/first",
        ]
    )


def write_project(folder: Path, python: bool, wifi: bool = False) -> None:
    """Copies the templates of a new scenario into an empty folder."""
    if python and wifi:
        raise UserError("The Wi-Fi project is in C++. Give either --wifi or --python.")
    name = folder.resolve().name
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name):
        raise UserError(
            f"'{name}' cannot name a scenario. Use up to 100 ASCII letters, digits, - and _."
        )
    if name in registry.SCENARIOS:
        raise UserError(f"netduel has a scenario named {name}. Choose another name.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    # A later part's files replace an earlier one's.
    for part in ("for-both", "in-python" if python else "in-cpp", *["wifi"] * wifi):
        for template in filter(Path.is_file, (_TEMPLATES / part).iterdir()):
            text = template.read_text(encoding="utf-8").replace("my_scenario", name)
            text = text.replace('"CMakeLists.txt"', '"main.py"') if python else text
            text = text.replace(_LINK, _CELL) if wifi else text
            (folder / template.name).write_text(text, encoding="utf-8")
